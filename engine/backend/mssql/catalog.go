package mssql

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// maxNameLength is the length of sysname, in characters.
const maxNameLength = 128

const informationSchema = "INFORMATION_SCHEMA"

// The server's own objects have negative ids.
var (
	everythingSQL = sync.OnceValue(func() string { return catalogBatch(allObjects, "> 0") })
	namedSQL      = sync.OnceValue(func() string { return catalogBatch(namedObjects, "IN (SELECT id FROM @scope)") })
)

// LoadAll reads every user object, in one round trip.
func (b *Backend) LoadAll(ctx context.Context) (*catalog.Schema, error) {
	return b.load(ctx, request{sql: everythingSQL()}, true)
}

// LoadNamed reads the objects that have this name, system views and functions too, in one round trip.
func (b *Backend) LoadNamed(ctx context.Context, name string) (*catalog.Schema, error) {
	return b.LoadSeveral(ctx, []string{name})
}

// LoadSeveral is LoadNamed for several names, still in one round trip.
func (b *Backend) LoadSeveral(ctx context.Context, names []string) (*catalog.Schema, error) {
	var parameters []value.Parameter
	var list []string
	for i, name := range names {
		if utf8.RuneCountInString(name) > maxNameLength {
			name = "" // no object has either
		}
		parameters = append(parameters, value.TextParameter("name"+strconv.Itoa(i), name))
		list = append(list, "@"+parameters[i].Name)
	}
	sql := strings.ReplaceAll(namedSQL(), "{names}", strings.Join(list, ", "))
	schema, err := b.load(ctx, request{sql: sql, parameters: parameters}, false)
	for i := 0; err == nil && i < len(names); i++ {
		err = b.addStandardView(ctx, schema, strings.ToUpper(names[i]))
	}
	return schema, err
}

// addStandardView asks a view of INFORMATION_SCHEMA for its columns, where the server's catalog does not list it.
func (b *Backend) addStandardView(ctx context.Context, schema *catalog.Schema, name string) error {
	const standardViews = `CHECK_CONSTRAINTS COLUMNS COLUMN_DOMAIN_USAGE COLUMN_PRIVILEGES CONSTRAINT_COLUMN_USAGE CONSTRAINT_TABLE_USAGE
		DOMAINS DOMAIN_CONSTRAINTS KEY_COLUMN_USAGE PARAMETERS REFERENTIAL_CONSTRAINTS ROUTINES ROUTINE_COLUMNS SCHEMATA SEQUENCES
		TABLES TABLE_CONSTRAINTS TABLE_PRIVILEGES VIEWS VIEW_COLUMN_USAGE VIEW_TABLE_USAGE`
	if !slices.Contains(strings.Fields(standardViews), name) ||
		slices.ContainsFunc(schema.Objects, func(o *catalog.Object) bool {
			return strings.EqualFold(o.Schema, informationSchema) && strings.EqualFold(o.Name, name)
		}) {
		return nil
	}
	var shape value.Table
	if err := b.read(ctx, request{sql: "SELECT TOP 0 * FROM " + informationSchema + "." + name}, &shape); len(errorNumbers(err)) > 0 {
		return nil // the server has no such view
	} else if err != nil {
		return err
	}
	view := &catalog.Object{Schema: informationSchema, Name: name, Kind: catalog.View, System: true, RowCount: -1}
	for _, column := range shape.Columns {
		view.Columns = append(view.Columns, catalog.Column{Name: column.Name, Type: column.Type, Nullable: true})
	}
	schema.Objects = append(schema.Objects, view)
	return nil
}

// load keeps what the server answers when it denies an optional part, since a denial ends only its own statement.
// Any other failure fails the load: a label that is missing by chance would leave a column unmasked.
func (b *Backend) load(ctx context.Context, req request, everything bool) (*catalog.Schema, error) {
	l := newLoader(everything)
	err := b.pool.send(ctx, req, listener{sink: l})
	numbers := errorNumbers(err)
	if slices.Contains(numbers, errInvalidColumn) {
		return nil, fault.Wrap(err, fault.Unsupported, "The server's catalog lacks columns that sqltoai reads. It needs SQL Server 2016 or later, or Azure SQL.")
	}
	if err != nil && (len(numbers) == 0 || slices.ContainsFunc(numbers, isNoDenial)) {
		return nil, err
	}
	for _, part := range catalogParts() {
		if part.optional == "" && !l.answered[part.name] {
			if err == nil {
				err = fault.New(fault.SQL, "The server sent no %s when asked for its catalog.", part.name)
			}
			return nil, err
		}
	}
	return l.finish(), nil
}

func isNoDenial(number int32) bool { return number != errObjectDenied && number != errColumnDenied }

// catalogBatch joins the parts, with scope as the test that picks the objects' ids.
func catalogBatch(objects, scope string) string {
	var batch strings.Builder
	filled := strings.NewReplacer("{scope}", scope, "<<", "CAST(", ">>", " AS nvarchar(128))")
	for _, part := range catalogParts() {
		sql := part.sql
		if part.name == "objects" {
			sql = objects
		}
		batch.WriteString(filled.Replace(sql) + ";\n")
	}
	return batch.String()
}
