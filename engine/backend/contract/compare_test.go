package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/fault"
	"sqltoai/engine/tuning"
	"sqltoai/engine/value"
)

func (s *subject) compare(t *testing.T, a, b string, parameters ...[]value.Parameter) (*tuning.Comparison, tuning.Difference, error) {
	t.Helper()
	pair := tuning.Pair{Samples: tuning.MaxSampleRows}
	parameters = append(parameters, nil, nil)
	for side, text := range []string{a, b} {
		var err error
		pair.Queries[side] = s.approve(t, text, parameters[side]...)
		if pair.Columns[side], err = s.Columns(t.Context(), pair.Queries[side]); err != nil {
			return nil, tuning.Difference{}, err
		}
	}
	pair.CountOnly, pair.Hidden = !tuning.Comparable(pair.Columns[0], pair.Columns[1]), make([]bool, len(pair.Columns[0]))
	pair.Hidden[0] = len(a)%2 == 0 // changes only which samples come first
	difference, err := s.Compare(t.Context(), pair)
	return tuning.Compare(pair, difference), difference, err
}

type pairCase struct {
	a, b  string
	equal bool
}

func (s *subject) wantPairs(t *testing.T, cases []pairCase) {
	for _, c := range cases {
		for _, order := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			got, _, err := s.compare(t, order[0], order[1])
			if err != nil || got.IsEqual != c.equal {
				t.Errorf("%q: got %+v, %v", order, got, err)
			}
		}
	}
}

const (
	countTo150 = "WITH n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 150) SELECT i FROM n"
	pivoted    = "SELECT D AS [2], -D AS [1] FROM Digits UNION ALL SELECT 10, -10 ORDER BY "
)

func TestAnyTwoQueriesCanBeCompared(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		s.wantPairs(t, []pairCase{
			{"SELECT D FROM Digits ORDER BY D DESC", "SELECT D FROM Digits -- all", true},
			{";WITH c AS (SELECT D FROM Digits) SELECT c.D FROM c;", "WITH C (x) AS (SELECT D + 0 FROM Digits), e AS (SELECT y.x FROM C y) SELECT * FROM e", true},
			{"WITH c AS (SELECT 1 AS n) SELECT n FROM c", "WITH c AS (SELECT 2 AS n) SELECT n FROM c", false},
			{"WITH Digits AS (SELECT 1 AS D) SELECT D FROM Digits", "SELECT D FROM Digits", false},
			{"WITH Digits AS (SELECT D FROM dbo.Digits WHERE D = 1) SELECT D FROM Digits", "SELECT 1", true},
			{"WITH cmp_a AS (SELECT 1 AS c1), cmp_b AS (SELECT 2 AS c1) SELECT c1 FROM cmp_b", "SELECT 2", true},
			{"DECLARE @n int = 3; SELECT D FROM Digits WHERE D < @n", "DECLARE @n int = 4 SELECT D FROM Digits WHERE D < @n", false},
			{"DECLARE @n int = 3; SET @n += 1; SELECT D FROM Digits WHERE D < @n", "DECLARE @N int = 4; SELECT D FROM Digits WHERE D < @N", true},
			{"SELECT D, D, D + 1, NULL FROM Digits", "SELECT D x, D x, 1 + D, NULL FROM Digits OPTION (MAXDOP 1, RECOMPILE)", true},
			{"(SELECT TOP 3 D FROM Digits) ORDER BY D", "((SELECT TOP 3 D FROM Digits)) ORDER BY D DESC", false},
			{"SELECT TOP 3 D FROM Digits ORDER BY D", "SELECT D FROM Digits ORDER BY 1 OFFSET 0 ROWS FETCH NEXT 3 ROWS ONLY", true},
			{"SELECT TOP 3 D FROM Digits ORDER BY D", "SELECT TOP 3 D FROM Digits ORDER BY D DESC", false},
			{"SELECT DISTINCT TOP (2) D / 2 AS h FROM Digits ORDER BY h", "SELECT 0 UNION SELECT 1 ORDER BY 1", true},
			{"SELECT D FROM Digits UNION ALL SELECT D + 10 FROM Digits ORDER BY D DESC OFFSET 18 ROWS", "SELECT D FROM Digits WHERE D < 2", true},
			{"(SELECT 1 AS n) UNION ALL (SELECT 1) UNION ALL (SELECT 2)", "SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 2", false},
			{pivoted + "[2] OFFSET 10 ROWS", pivoted + "2 OFFSET 10 ROWS", false},
			{pivoted + "[2] OFFSET 10 ROWS", pivoted + "1 OFFSET 10 ROWS", true},
			{"SELECT * FROM Parts", "SELECT * FROM Parts WHERE Id > 0", true},
			{"SELECT Price FROM Parts", "SELECT CAST(Price AS decimal(20,6)) FROM Parts", true},
			{"SELECT CAST(D * 10 AS decimal(9,0)) FROM Digits", "SELECT CAST(D * 10 AS decimal(9,3)) FROM Digits", true},
			{"SELECT CAST(10 AS decimal(9,0))", "SELECT CAST(1 AS decimal(9,1))", false},
			{"SELECT CAST(1 AS decimal(38,0))", "SELECT CAST(1.0000001 AS decimal(38,10))", false},
			{"SELECT D FROM Digits", "SELECT CAST(D AS bigint) FROM Digits", false},
			{"SELECT D FROM Digits", "SELECT CAST(D AS varchar(1)) FROM Digits", false},
			{"SELECT D FROM Digits", "SELECT D, D FROM Digits", false},
			{"SELECT D FROM Digits WHERE D < 0", "SELECT Id FROM Parts WHERE Id < 0", true},
			{"SELECT D FROM Digits WHERE D < 0", "SELECT CAST(NULL AS int)", false},
			{"SELECT 'ab', 'c'", "SELECT 'a', 'bc'", false},
			{countTo150 + " OPTION (MAXRECURSION 200)", "SELECT a.D * 100 + b.D * 10 + c.D FROM Digits a, Digits b, Digits c WHERE a.D * 100 + b.D * 10 + c.D BETWEEN 1 AND 150", true},
		})
	})
}

func TestWhatOnlyAServerHasCanBeCompared(t *testing.T) {
	liveSubject(t).wantPairs(t, []pairCase{
		{"SELECT CAST('<a>x</a>' AS xml)", "SELECT CAST('<a>X</a>' AS xml)", false},
		{"SELECT CAST('<a>x</a>' AS xml), CAST('t' AS text), CAST(N't' AS ntext)", "SELECT CAST('<a>x</a>' AS xml), CAST('t' AS text), CAST(N't' AS ntext)", true},
		{"SELECT CAST('t' AS text)", "SELECT CAST('t ' AS text)", false},
		{"SELECT CAST(1 AS sql_variant)", "SELECT CAST(CAST(1 AS bigint) AS sql_variant)", false},
		{"SELECT CAST(CAST('a' AS varchar(2)) AS sql_variant)", "SELECT CAST(CAST('A' AS varchar(2)) AS sql_variant)", false},
		{"SELECT CAST(D AS sql_variant) FROM Digits", "SELECT CAST(D + 0 AS sql_variant) FROM Digits", true},
		{"SELECT D FROM Digits ORDER BY D FOR JSON PATH", "SELECT D + 0 AS D FROM Digits ORDER BY D FOR JSON PATH", true},
		{"SELECT D FROM Digits ORDER BY D FOR JSON PATH", "SELECT D FROM Digits ORDER BY D DESC FOR JSON PATH", false},
	})
}

func TestEachSideKeepsItsParameters(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		const text = "SELECT D FROM Digits WHERE D < @p"
		three, five := []value.Parameter{typed(t, "int", value.OfInt(3))}, []value.Parameter{typed(t, "int", value.OfInt(5))}
		_, difference, err := s.compare(t, text, text, three, five)
		same(t, "the difference", []any{difference.Rows, difference.Surplus, err}, "[[3 5] [0 2] <nil>]")
	})
}

func TestAQueryThatFailsAloneIsEqualToNone(t *testing.T) {
	onBoth(t, func(t *testing.T, s *subject) {
		if _, _, err := s.compare(t, "SELECT D FROM Digits", "SELECT 1 / D FROM Digits"); !fault.Is(err, fault.SQL) {
			t.Errorf("a division by zero gave %v", err)
		}
		if s != embedded { // where the binder would refuse it first
			if _, _, err := s.compare(t, "SELECT D FROM Digits", "SELECT D FROM Digits ORDER BY Nope"); err == nil {
				t.Error("a wrong ORDER BY went unnoticed")
			}
		} else if _, _, err := s.compare(t, countTo150, countTo150+" OPTION (MAXRECURSION 0)"); err == nil {
			t.Error("one query's MAXRECURSION served the other")
		}
	})
}

// nearValues lists, for each type, values that GROUP BY or a conversion would take for each other.
var nearValues = map[string][]string{
	"nvarchar(10)":     {"N'a'", "N'A'", "N'a '", "N'á'", "N'a\u0301'", "N'a\u200b'", "N''", "N' '", "N'ß'", "N'ss'", "N'螺'", "N'丝'", "N'😀'", "N'😁'"},
	"varchar(10)":      {"'a'", "'A'", "'a '", "' a'", "''", "'NULL'"},
	"varbinary(4)":     {"0x", "0x00", "0x0000", "0x01", "0x0100", "0x0001"},
	"int":              {"0", "1", "-1", "10"},
	"bit":              {"0", "1"},
	"decimal(10,2)":    {"0", "0.01", "1.5", "1.50", "10", "100", "-1.5"},
	"float":            {"0e0", "0.3e0", "0.30000000000000004e0", "1e300"},
	"datetime2(3)":     {"'2024-03-01'", "'2024-03-01T00:00:00'", "'2024-03-01T00:00:00.001'"},
	"datetimeoffset":   {"'2024-03-01T10:00:00+00:00'", "'2024-03-01T11:00:00+01:00'", "'2024-03-01T10:00:00+01:00'"},
	"uniqueidentifier": {"'00112233-4455-6677-8899-AABBCCDDEEFF'", "'00112233-4455-6677-8899-aabbccddeeff'", "'00112233-4455-6677-8899-AABBCCDDEEF0'"},
}

func TestComparingAgreesWithComparingInMemory(t *testing.T) {
	var types []string
	for name := range nearValues {
		types = append(types, name)
	}
	slices.Sort(types)
	onBoth(t, func(t *testing.T, s *subject) {
		rapid.Check(t, func(r *rapid.T) {
			columns := rapid.SliceOfN(rapid.SampledFrom(types), 1, 12).Draw(r, "columns")
			cell := func(r *rapid.T, column int) string {
				return "CAST(" + rapid.SampledFrom(append(nearValues[columns[column]], "NULL")).Draw(r, "cell") + " AS " + columns[column] + ")"
			}
			var first []string
			for i := range columns {
				first = append(first, cell(r, i))
			}
			row := rapid.Custom(func(inner *rapid.T) string { // rows differ in one cell, or any difference would do
				cells, i := slices.Clone(first), rapid.IntRange(0, min(len(columns)-1, 1)).Draw(inner, "column")
				cells[i] = cell(inner, i)
				return "SELECT " + strings.Join(cells, ", ")
			})
			rowsA := rapid.SliceOfN(row, 1, 6).Draw(r, "a")
			rowsB := rapid.Permutation(rowsA).Draw(r, "b")
			switch rapid.IntRange(0, 3).Draw(r, "change") {
			case 0:
				rowsB[0] = row.Draw(r, "other")
			case 1:
				rowsB[0] = rowsB[len(rowsB)-1]
			case 2:
				rowsB = append(rowsB, rapid.SliceOfN(row, 1, 3).Draw(r, "more")...)
			}
			a, b := strings.Join(rowsA, " UNION ALL "), strings.Join(rowsB, " UNION ALL ")
			x, y := s.query(t, a).Rows, s.query(t, b).Rows
			want := [2][]string{without(x, y), without(y, x)}
			got, d, err := s.compare(t, a, b)
			if err != nil || got.IsEqual != (len(want[0])+len(want[1]) == 0) || d.Rows != [2]int64{int64(len(x)), int64(len(y))} {
				r.Fatalf("got %+v, %v; the surplus is %q", got, err, want)
			}
			for side := range want {
				if samples := without(d.Samples[side], nil); !slices.Equal(samples, want[side]) || d.Surplus[side] != int64(len(want[side])) {
					r.Fatalf("side %d: got %d, %q; want %q", side, d.Surplus[side], samples, want[side])
				}
			}
		})
	})
}

// without returns the rows of a that b has not as often, spelled and sorted.
func without(a, b [][]value.Value) (rest []string) {
	counts := map[string]int{}
	for _, row := range b {
		counts[fmt.Sprintf("%#v", row)]++
	}
	for _, row := range a {
		key := fmt.Sprintf("%#v", row)
		if counts[key]--; counts[key] < 0 {
			rest = append(rest, key)
		}
	}
	slices.Sort(rest)
	return rest
}
