// Package schema reads the catalog of an SQLite file, in SQL Server's terms.
//
// Tables and views are in dbo. A file may hold one more table, which is not listed itself:
//
//	CREATE TABLE sqltoai_notes (schema_name TEXT, object_name TEXT, column_name TEXT, description TEXT)
//
// Each schema that it names exists, and an object called "Schema.Name" then belongs to it. Its rows describe an object
// or, with a column_name, a column. In a file without it a dot is just part of a name.
package schema

import (
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/translate"
	"sqltoai/engine/catalog"
)

const (
	// NotesTable is the name of the table that declares schemas and holds descriptions.
	NotesTable    = "sqltoai_notes"
	defaultSchema = "dbo"
)

// Pragmas lists the pragmas that this package runs. None of them changes anything.
func Pragmas() []string {
	return []string{"table_xinfo", "index_list", "index_xinfo", "foreign_key_list", "encoding"}
}

// LoadAll reads every table and view. Like LoadNamed, it is meant to run in a transaction.
func LoadAll(db *sqlite3.Conn) (*catalog.Schema, error) {
	return load(db, func(string) bool { return true })
}

// LoadNamed reads the tables and views, the system's too, that have this name in any schema.
func LoadNamed(db *sqlite3.Conn, name string) (*catalog.Schema, error) {
	loaded, err := load(db, func(other string) bool { return strings.EqualFold(other, name) })
	if err == nil {
		loaded.Objects = append(loaded.Objects, systemViewsNamed(name)...)
	}
	return loaded, err
}

// reader is the state of one load. Its first error sticks.
type reader struct {
	db        *sqlite3.Conn
	schemas   []string
	notes     map[[2]string]string // by object, as the file names it, and column
	estimates map[string]int64     // of row counts, once they are needed
	err       error
}

// entry is what sqlite_schema says of a table or view.
type entry struct {
	name, sql string
	isView    bool
	indexes   map[string]string // their CREATE statements; empty for those of constraints
	triggers  [][2]string       // name and CREATE statement
}

func load(db *sqlite3.Conn, wanted func(name string) bool) (*catalog.Schema, error) {
	r := &reader{db: db, schemas: []string{defaultSchema}}
	r.readNotes(wanted)
	loaded := &catalog.Schema{DefaultSchema: defaultSchema, Schemas: r.schemas}
	for _, e := range r.entries(wanted) {
		if object := r.object(e); object != nil {
			loaded.Objects = append(loaded.Objects, object)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return loaded, nil
}

// each calls row for each row of a statement. It reports whether the statement was valid for this file.
func (r *reader) each(sql string, row func(*sqlite3.Stmt)) bool {
	if r.err != nil {
		return false
	}
	stmt, _, err := r.db.Prepare(sql)
	if err == nil {
		for stmt.Step() {
			row(stmt)
		}
		err = errors.Join(stmt.Err(), stmt.Close())
	}
	if err != nil && !errors.Is(err, sqlite3.ERROR) && !errors.Is(err, sqlite3.AUTH) {
		r.err = errors.Join(r.err, err)
	}
	return err == nil
}

func (r *reader) pragma(pragma, name string, row func(*sqlite3.Stmt)) bool {
	return r.each("PRAGMA "+pragma+"("+translate.Quote(name)+")", row)
}

func (r *reader) readNotes(wanted func(name string) bool) {
	r.notes = map[[2]string]string{}
	r.each("SELECT schema_name, object_name, column_name, description FROM main."+NotesTable, func(row *sqlite3.Stmt) {
		schema, name := row.ColumnText(0), row.ColumnText(1)
		reserved := schema == "" || strings.EqualFold(schema, "sys") || strings.EqualFold(schema, informationSchema)
		if !reserved && !slices.ContainsFunc(r.schemas, func(known string) bool { return strings.EqualFold(known, schema) }) {
			r.schemas = append(r.schemas, schema)
		}
		if wanted(name) {
			r.notes[[2]string{translate.TableName(schema, name), row.ColumnText(2)}] = row.ColumnText(3)
		}
	})
}

// split undoes translate.TableName.
func (r *reader) split(stored string) (schema, name string) {
	for _, schema := range r.schemas[1:] {
		if rest, ok := strings.CutPrefix(stored, schema); ok && len(rest) > 1 && rest[0] == '.' {
			return schema, rest[1:]
		}
	}
	return defaultSchema, stored
}

func (r *reader) entries(wanted func(name string) bool) []*entry {
	var entries []*entry
	byName := map[string]*entry{}
	r.each("SELECT tbl_name, type, name, sql FROM main.sqlite_schema", func(row *sqlite3.Stmt) {
		stored := row.ColumnText(0)
		if _, name := r.split(stored); !wanted(name) || stored == NotesTable || strings.HasPrefix(stored, "sqlite_") {
			return
		}
		e := byName[asciiUpper(stored)]
		if e == nil {
			e = &entry{}
			byName[asciiUpper(stored)] = e
		}
		switch kind, name, sql := row.ColumnText(1), row.ColumnText(2), row.ColumnText(3); kind {
		case "index":
			if e.indexes == nil {
				e.indexes = map[string]string{}
			}
			e.indexes[name] = sql
		case "trigger":
			e.triggers = append(e.triggers, [2]string{name, sql})
		default:
			e.name, e.sql, e.isView = name, sql, kind == "view"
			entries = append(entries, e)
		}
	})
	return entries
}

// asciiUpper folds a name as SQLite does.
func asciiUpper(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, name)
}

// IndexOrder returns the upper-case collation by which a whole index orders a table's column, if that is the column's
// own and the file is in UTF-8. Otherwise it returns "".
func IndexOrder(db *sqlite3.Conn, table, column string) (string, error) {
	r := &reader{db: db}
	_, own, _, _, _, err := db.TableColumnMetadata("main", table, column)
	if err != nil {
		return "", err
	}
	inUTF8, indexed := false, false
	r.each("PRAGMA encoding", func(row *sqlite3.Stmt) { inUTF8 = row.ColumnText(0) == "UTF-8" })
	r.pragma("index_list", table, func(index *sqlite3.Stmt) {
		r.pragma("index_xinfo", index.ColumnText(1), func(key *sqlite3.Stmt) {
			indexed = indexed || !index.ColumnBool(4) && key.ColumnInt(0) == 0 && key.ColumnText(2) == column && strings.EqualFold(key.ColumnText(4), own)
		})
	})
	if !inUTF8 || !indexed {
		return "", r.err
	}
	return strings.ToUpper(own), r.err
}
