package contract

import (
	"context"
	"errors"
	"sync"
	"testing"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// manyRows gives 100,000 rows, and endless ten billion.
const (
	manyRows = "SELECT a.D FROM Digits a, Digits b, Digits c, Digits d, Digits e"
	endless  = manyRows + ", Digits f, Digits g, Digits h, Digits i, Digits j"
)

func TestRows(t *testing.T) {
	cases := map[string]string{
		"SELECT Title, Sku, Price, Stock, Active, Made, Seen, Weight FROM Parts ORDER BY Id": "" +
			"Schraube 螺丝 😀|Größe|1.50|9007199254740993|true|2024-03-01|2024-03-01T10:00:00.123|0.25;" +
			"|NULL|NULL|NULL|NULL|NULL|NULL|NULL;" +
			"Nut|N-1|-0.05|0|false|0001-01-01|1753-01-01T00:00:00|-1e+300",
		"SELECT 0x3132, CAST(12.5 AS money)":                                       "0x3132|12.5000",
		"SELECT 1 AS id, 2 AS id, 3, 4":                                            "1|2|3|4",
		"SELECT Id FROM dbo.Parts WHERE Title = N'NUT' -- a comment at the end":    "3",
		`SELECT "Id" FROM Parts WHERE Id = 1;`:                                     "1",
		"SELECT Sku + 'x' FROM Parts WHERE Id = 2":                                 "NULL",
		"SELECT [No_ 1] FROM [Odd Name$1]":                                         "7",
		"SELECT TOP 1 Id FROM Cheap ORDER BY Id DESC":                              "3",
		"DECLARE @n int = 2 SELECT COUNT(*) FROM Parts WHERE Id <= @n":             "2",
		"WITH c AS (SELECT D FROM Digits) SELECT SUM(D), AVG(D) FROM c":            "45|4",
		"SELECT m.Title FROM Parts p JOIN Makers m ON m.Code = p.Maker AND Id = 1": "Müller",
	}
	onBoth(t, func(t *testing.T, s *subject) {
		for text, want := range cases {
			if got := spell(s.query(t, text).Rows); got != want {
				t.Errorf("%s\n got %s\nwant %s", text, got, want)
			}
		}
	})
}

func TestAnEmptyResultHasItsColumns(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		table := s.query(t, "SELECT Id, Title AS Label, Sku, Price, Active, Made, Seen, Weight, Photo FROM Parts WHERE Id < 0")
		var columns []string
		for _, column := range table.Columns {
			columns = append(columns, column.Name+" "+column.Type.String()+",")
		}
		same(t, "columns", columns, "[Id int, Label nvarchar(40), Sku varchar(20), Price decimal(10,2), Active bit, "+
			"Made date, Seen datetime, Weight float, Photo varbinary(8),]")
		same(t, "rows", len(table.Rows), "0")
	})
}

func TestParametersFindTheirRows(t *testing.T) {
	cases := []struct {
		column, declaration string
		value               value.Value
		want                string
	}{
		{"Id", "int", value.OfInt(3), "3"},
		{"Stock", "bigint", value.OfInt(9007199254740993), "1"},
		{"Title", "nvarchar(4000)", value.OfText("Schraube 螺丝 😀"), "1"},
		{"Title", "nvarchar(4000)", value.OfText(""), "2"},
		{"Title", "nvarchar(4000)", value.OfText("x' OR 1=1 --"), ""},
		{"Sku", "varchar(20)", value.OfText("Größe"), "1"},
		{"Sku", "varchar(20)", value.Value{}, ""},
		{"Price", "decimal(10,2)", value.OfSpelling("-0.05"), "3"},
		{"Active", "bit", value.OfBool(true), "1"},
		{"Made", "date", value.OfSpelling("2024-03-01"), "1"},
		{"Seen", "datetime", value.OfSpelling("2024-03-01T10:00:00.123"), "1"},
		{"Weight", "float", value.OfFloat(0.25), "1"},
	}
	onBoth(t, func(t *testing.T, s *subject) {
		for _, c := range cases {
			table := s.query(t, "SELECT Id FROM Parts WHERE "+c.column+" = @p", typed(t, c.declaration, c.value))
			same(t, c.declaration+" "+c.value.String(), spell(table.Rows), c.want)
		}
	})
}

func TestAParameterMayHaveAnyName(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		var parameters []value.Parameter
		for _, name := range []string{"p2", "p1", "p3", "stmt", "statement", "params", "größe"} {
			parameters = append(parameters, value.TextParameter(name, name))
		}
		table := s.query(t, "SELECT @p1, @p2, @p3, @stmt, @statement, @params, @größe", parameters...)
		same(t, "row", spell(table.Rows), "p1|p2|p3|stmt|statement|params|größe")
	})
}

func TestARowLimitStopsTheQuery(t *testing.T) {
	queries := []string{
		"SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3",
		"/* note */ WITH c AS (SELECT Id FROM Parts) SELECT Id, Id + 1 FROM c ORDER BY 1 OPTION (RECOMPILE)",
		endless,
	}
	onBoth(t, func(t *testing.T, s *subject) {
		for _, text := range queries {
			table := &value.Table{Limit: 2}
			if err := s.Query(t.Context(), s.approve(t, text), table); err != nil || len(table.Rows) != 2 || !table.Truncated {
				t.Errorf("%s: %d rows, truncated %v, %v", text, len(table.Rows), table.Truncated, err)
			}
			same(t, "the next query", spell(s.query(t, "SELECT 7").Rows), "7")
		}
	})
}

// eachRow is a sink that calls a function for each row.
type eachRow func() error

func (eachRow) Begin([]value.Column) error { return nil }
func (f eachRow) Row([]value.Value) error  { return f() }

func TestACancelStopsTheQuery(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		query := s.approve(t, endless)
		for _, moment := range []string{"at the first row", "before the start"} {
			if err := s.Query(ctx, query, eachRow(func() error { cancel(); return nil })); !fault.Is(err, fault.Timeout) {
				t.Errorf("cancelled %s: %v", moment, err)
			}
			same(t, "the next query", spell(s.query(t, "SELECT 7").Rows), "7")
		}
	})
}

func TestASinksErrorComesBack(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		full := fault.New(fault.OverLimit, "full")
		if err := s.Query(t.Context(), s.approve(t, manyRows), eachRow(func() error { return full })); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnErrorAfterRowsFailsTheQuery(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		err := s.Query(t.Context(), s.approve(t, "SELECT 10 / (5 - D) FROM Digits"), new(value.Table))
		if !fault.Is(err, fault.SQL) {
			t.Errorf("got %v", err)
		}
		same(t, "the next query", spell(s.query(t, "SELECT 7").Rows), "7")
	})
}

func TestConcurrentQueriesKeepTheirOwnRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		var running sync.WaitGroup
		for n := range int64(12) {
			query := s.approve(t, "SELECT MIN(D) + @p FROM Digits", typed(t, "int", value.OfInt(n)))
			running.Go(func() {
				var table value.Table
				if err := s.Query(t.Context(), query, &table); err != nil || spell(table.Rows) != value.OfInt(n).String() {
					t.Errorf("query %d: %s, %v", n, spell(table.Rows), err)
				}
			})
		}
		running.Wait()
	})
}
