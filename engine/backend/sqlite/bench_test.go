package sqlite_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite"
	"sqltoai/engine/catalog"
	"sqltoai/engine/demo"
	"sqltoai/engine/value"
)

type discard struct{}

func (discard) Begin([]value.Column) error { return nil }
func (discard) Row([]value.Value) error    { return nil }

// BenchmarkQuery runs each query on the demo, from the bound tree to the values, and its twin on the bare library.
func BenchmarkQuery(b *testing.B) {
	path := filepath.Join(b.TempDir(), "demo.sqlite")
	if err := demo.Ensure(path); err != nil {
		b.Fatal(err)
	}
	cases := []struct{ name, sql string }{
		{"1 row", "SELECT * FROM Sales.Orders WHERE OrderId <= 1"},
		{"100 rows", "SELECT * FROM Sales.Orders WHERE OrderId <= 100"},
		{"1000 rows", "SELECT * FROM Sales.Orders WHERE OrderId <= 1000"},
		{"text key", "SELECT * FROM Sales.Orders WHERE OrderNo = 'SO-102000'"},
		{"text join", "SELECT SUM(l.Amount) FROM Sales.Invoices i JOIN Sales.InvoiceLines l ON l.InvoiceNo = i.InvoiceNo"},
		{"large join", "SELECT SUM(m.CostAmount * i.WeightKg) FROM Inventory.StockMovements m JOIN Inventory.Items i ON i.ItemNo = m.ItemNo"},
		{"group by text", "SELECT ItemNo, SUM(CostAmount) FROM Inventory.StockMovements GROUP BY ItemNo"},
		{"dates", "SELECT MAX(PostedAt) FROM Inventory.StockMovements WHERE Quantity <> 0"},
	}
	for _, c := range cases {
		b.Run(c.name+"/backend", func(b *testing.B) {
			db := openFile(b, path)
			query, err := approve(db, c.sql)
			for b.Loop() {
				if err != nil {
					b.Fatal(err)
				}
				err = db.Query(b.Context(), query, discard{})
			}
		})
		b.Run(c.name+"/bare", func(b *testing.B) {
			words := strings.Fields(c.sql)
			for i, word := range words {
				if strings.HasPrefix(word, "Sales.") || strings.HasPrefix(word, "Inventory.") {
					words[i] = "[" + word + "]"
				}
			}
			benchmarkBare(b, path, strings.Join(words, " "))
		})
	}
}

func benchmarkBare(b *testing.B, path, sql string) {
	db, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READONLY)
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	for b.Loop() {
		stmt, _, err := db.Prepare(sql)
		if err != nil {
			b.Fatal(err)
		}
		for row := make([]any, stmt.ColumnCount()); stmt.Step() && err == nil; {
			err = stmt.Columns(row...)
		}
		stmt.Close()
	}
}

// BenchmarkCatalog reads a file of 5,000 tables, each with 20 columns, a foreign key and an index.
func BenchmarkCatalog(b *testing.B) {
	path := manyTables(b, 5000)
	for name, load := range map[string]func(db *sqlite.Backend) (*catalog.Schema, error){
		"named": func(db *sqlite.Backend) (*catalog.Schema, error) { return db.LoadNamed(b.Context(), "t2500") },
		"all":   func(db *sqlite.Backend) (*catalog.Schema, error) { return db.LoadAll(b.Context()) },
	} {
		for _, state := range []string{"cold", "warm"} {
			b.Run(name+"/"+state, func(b *testing.B) {
				db := openFile(b, path)
				if state == "cold" {
					db.Close() // it keeps no connection from now on
				}
				loaded, err := load(db)
				for b.Loop() {
					if err != nil || len(loaded.Objects) == 0 {
						b.Fatal(loaded, err)
					}
					loaded, err = load(db)
				}
			})
		}
	}
}

// BenchmarkSystemViews queries the same file.
func BenchmarkSystemViews(b *testing.B) {
	db := openFile(b, manyTables(b, 5000))
	for name, sql := range map[string]string{
		"tables": "SELECT name FROM sys.tables",
		"join":   "SELECT t.name, TYPE_NAME(c.user_type_id) FROM sys.tables t JOIN sys.columns c ON c.object_id = t.object_id WHERE c.name = 'Parent'",
	} {
		b.Run(name, func(b *testing.B) {
			query, err := approve(db, sql)
			if err == nil {
				_, err = db.LoadAll(b.Context())
			}
			for b.Loop() {
				if err != nil {
					b.Fatal(err)
				}
				err = db.Query(b.Context(), query, discard{})
			}
		})
	}
}
