package plan

import (
	"slices"
	"strings"

	"sqltoai/engine/tsql"
	"sqltoai/engine/wording"
)

// Index describes an index to create. Names have no brackets. Database and Schema may be empty.
type Index struct {
	Database, Schema, Table       string
	Equality, Inequality, Include []string
}

// CreateStatement returns a runnable CREATE INDEX, with every name bracketed and no column named twice.
func (x Index) CreateStatement() string {
	keys := x.keys()
	table := tsql.Quote(x.Table)
	if x.Schema != "" {
		table = tsql.Quote(x.Schema) + "." + table
		if x.Database != "" && !strings.HasPrefix(x.Table, "#") {
			table = tsql.Quote(x.Database) + "." + table
		}
	}
	statement := "CREATE INDEX " + tsql.Quote(indexName(x.Table, keys)) + " ON " + table + " (" + quoteAll(keys) + ")"
	if include := distinct(keys, x.Include)[len(keys):]; len(include) > 0 {
		statement += " INCLUDE (" + quoteAll(include) + ")"
	}
	return statement + ";"
}

// serves reports whether the keys of x allow every seek that those of other allow.
// The order among the columns that other tests for equality does not matter.
func (x Index) serves(other Index) bool {
	keys, wanted, equal := x.keys(), other.keys(), len(distinct(other.Equality))
	if x.table() != other.table() || len(keys) < len(wanted) {
		return false
	}
	return len(distinct(keys[:equal], wanted[:equal])) == equal && slices.Equal(keys[equal:len(wanted)], wanted[equal:])
}

func (x Index) keys() []string { return distinct(x.Equality, x.Inequality) }

func (x Index) table() Object { return Object{Database: x.Database, Schema: x.Schema, Table: x.Table} }

func indexName(table string, keys []string) string {
	const maxBytes = 128 // the server allows as many UTF-16 units, and no character has more units than bytes
	name := "IX_" + strings.TrimLeft(table, "#@") + "_" + strings.Join(keys, "_")
	return wording.Start(name, maxBytes)
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = tsql.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// distinct joins lists, keeping the first of each name.
func distinct(lists ...[]string) (names []string) {
	seen := map[string]bool{}
	for _, list := range lists {
		for _, name := range list {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}
