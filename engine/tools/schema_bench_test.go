package tools

import (
	"strings"
	"testing"

	"sqltoai/engine"
	"sqltoai/engine/catalog/catalogtest"
	"sqltoai/engine/config"
	"sqltoai/engine/enginetest"
)

// BenchmarkSchemaTools calls the tools on a SQLite file of 5,000 tables and 100,000 columns without foreign keys.
func BenchmarkSchemaTools(b *testing.B) {
	tables := catalogtest.Generate(5000, false).Objects
	var script strings.Builder
	for _, table := range tables {
		script.WriteString("CREATE TABLE " + table.Name + " (" + table.Columns[0].Name + " INTEGER PRIMARY KEY")
		for _, column := range table.Columns[1:] {
			script.WriteString(", " + column.Name + " " + column.Type.String())
		}
		script.WriteString(");")
	}
	e := enginetest.SQLite(b, config.Anonymized, "BEGIN;"+script.String()+"COMMIT;", "")
	b.Run("open and load", func(b *testing.B) {
		for b.Loop() {
			fresh := engine.Open(e.Config())
			if _, err := fresh.Catalog(b.Context(), ""); err != nil {
				b.Fatal(err)
			}
			_ = fresh.Close()
		}
	})
	name := func(i int) string { return tables[i*7919%len(tables)].Name }
	for tool, arguments := range map[string]func(int) []string{
		"sql_search_columns":     func(int) []string { return []string{"search_term", catalogtest.RareColumn} },
		"sql_search_objects":     func(int) []string { return []string{"search_term", "sales invoice"} },
		"sql_get_schema":         func(i int) []string { return []string{"object_name", name(i)} },
		"sql_find_relationships": func(i int) []string { return []string{"from", name(i), "to", name(i + 1)} },
	} {
		b.Run(tool, func(b *testing.B) {
			answerOf(b, e, 0, "sql_list_schemas")
			answerOf(b, e, 0, tool, arguments(0)...)
			for i := 0; b.Loop(); i++ {
				if _, data := answerOf(b, e, 32<<10, tool, arguments(i)...); strings.HasPrefix(data, "[SQL-AI") {
					b.Fatal(data)
				}
			}
		})
	}
}
