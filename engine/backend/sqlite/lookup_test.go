package sqlite_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestNoTableIsScannedForEachRow(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE Line (No VARCHAR(20), n INT, At DATETIME, Price DECIMAL(9,2));
		INSERT INTO Line SELECT 'Order-' || (n % 500), n, datetime('2020-01-01', (n * 12) || ' hours'), n / 4.0 + 0.001 FROM N`)
	for sql, want := range map[string]string{
		"SELECT COUNT(*), COUNT(l.n) FROM N LEFT JOIN Line l ON CAST(l.At AS date) = DATEADD(day, N.n, '2020-01-01')":                     "(1499|999)",
		"SELECT COUNT(*) FROM Line a JOIN Line b ON b.At = DATEADD(day, 1, a.At) AND YEAR(a.At) = YEAR(b.At)":                             "(996)",
		"SELECT COUNT(*), COUNT(l.n) FROM N LEFT JOIN Line l ON N.n = l.Price":                                                            "(1000|250)",
		"SELECT COUNT(*) FROM Line a LEFT JOIN Line b ON LTRIM(b.No) = UPPER(a.No) AND a.n > b.n":                                         "(1000)",
		"SELECT COUNT(*) FROM Line a WHERE EXISTS (SELECT 1 FROM Line b WHERE b.Price = a.Price * 2)":                                     "(500)",
		"SELECT COUNT(x.At) FROM Line a OUTER APPLY (SELECT TOP 1 At FROM Line b WHERE b.No = a.No ORDER BY At DESC) x":                   "(1000)",
		"SELECT COUNT(*) FROM N WHERE NOT EXISTS (SELECT 1 FROM Line l WHERE l.No = CONCAT('ORDER-', N.n, ' '))":                          "(501)",
		"SELECT COUNT(*) FROM N WHERE EXISTS (SELECT 1 FROM Line l WHERE N.n * 2 = l.n AND l.n > N.n + 100)":                              "(400)",
		"SELECT SUM(c) FROM (SELECT (SELECT COUNT(*) FROM Line b WHERE b.No = a.No AND b.n <= a.n) c FROM Line a) d":                      "(1500)",
		"SELECT MIN(x.n) FROM Line a CROSS APPLY (SELECT TOP 1 n FROM Line b WHERE b.No = a.No ORDER BY n DESC) x":                        "(501)",
		"WITH s AS (SELECT No, MAX(n) m FROM Line GROUP BY No) SELECT COUNT(*) FROM Line a WHERE n = (SELECT m FROM s WHERE s.No = a.No)": "(500)",
	} {
		expect(t, b, sql, want)
		query, _ := approve(b, sql)
		if steps, err := b.Steps(query); err != nil || steps > 200_000 {
			t.Errorf("%s took %d steps: %v", sql, steps, err)
		}
	}
}

func TestAJoinConvertsOnlyTheRowsThatItKeeps(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE Code (c TEXT, n INT, d DATE);
		INSERT INTO Code SELECT n, n, '2020-01-01' FROM N WHERE n <= 60; INSERT INTO Code VALUES ('x', 0, 'soon')`)
	expect(t, b, "SELECT COUNT(*) FROM N JOIN Code c ON YEAR(c.d) = N.n + 2000 WHERE TRY_CAST(c.d AS date) IS NOT NULL", "(60)")
	for _, key := range []string{"c.c", "CAST(c.c AS int)", "c.n * c.n / c.n"} {
		expect(t, b, "SELECT COUNT(c.n) FROM N LEFT JOIN Code c ON c.n > 0 AND "+key+" = N.n", "(60)")
	}
}

func TestAKeyFailsOnlyWhereItsConditionWould(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE Code (ok INT, s TEXT, n INT, d DATE);
		INSERT INTO Code SELECT 1, n, n, date('2020-01-01', n || ' days') FROM N WHERE n <= 60; INSERT INTO Code VALUES (0, 'x', -2000000000, 'soon');
		CREATE TABLE Clean (ok INT, s TEXT, n INT, d DATE); INSERT INTO Clean SELECT * FROM Code WHERE ok`)
	for _, key := range []string{
		"%s.d", "YEAR(%s.d) * 1000 + DATEPART(dayofyear, %[1]s.d)", "%s.n * 2", "CAST(%s.n AS tinyint)", "LEFT(%s.s, %[1]s.n + 1)",
		"CONCAT(CAST(%s.s AS int), '')", "DATEFROMPARTS(%s.n, 1, 1)", "JSON_VALUE('{\"a\":' + %s.s + '}', '$.a')",
	} {
		link := fmt.Sprintf(key, "a") + " = " + fmt.Sprintf(key, "b")
		for _, form := range []string{
			"SELECT COUNT(*) FROM Code a JOIN Code b ON %s WHERE a.ok = 1 AND b.ok = 1",
			"SELECT COUNT(b.n) FROM Code a LEFT JOIN Code b ON a.ok = 1 AND b.ok = 1 AND %s",
			"SELECT COUNT(b.n) FROM Code a LEFT JOIN Clean b ON a.ok = 1 AND %s",
			"DECLARE @ok int = 1; DECLARE @n int = (SELECT COUNT(*) FROM Code a WHERE EXISTS (SELECT 1 FROM Code b WHERE a.ok = @ok AND b.ok = @ok AND %s)); SELECT @n",
		} {
			expect(t, b, fmt.Sprintf(form, link), "(60)")
		}
	}
	expect(t, b, "SELECT COUNT(*) FROM Clean a JOIN Code b ON a.d = b.d", "0102 TRY_CAST")
}

func TestATableWithAColumnNamedTrueIsJoined(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE Quiz (n INT, "True" INT); INSERT INTO Quiz SELECT n, 2 FROM N WHERE n <= 60`)
	expect(t, b, "SELECT SUM(q.[True]) FROM N LEFT JOIN Quiz q ON q.n + 1 = N.n", "(120)")
}

func TestRowsThatAnIndexPicksAreNotCopied(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE Few (n INT); INSERT INTO Few VALUES (7), (8);
		CREATE TABLE Many (Id INTEGER PRIMARY KEY, n INT); INSERT INTO Many SELECT n, n FROM N`)
	const sql = "SELECT f.n FROM Few f JOIN Many m ON m.n + 1 = f.n + 2 WHERE m.Id = 8"
	expect(t, b, sql, "(7)")
	query, _ := approve(b, sql)
	if steps, err := b.Steps(query); err != nil || steps > 200 {
		t.Errorf("took %d steps: %v", steps, err)
	}
}

func TestComputedKeysChangeNoResult(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE T (i INT, s TEXT, p DECIMAL(9,2), f REAL, d DATE, at DATETIME, z DATETIMEOFFSET);
		INSERT INTO T SELECT nullif(n % 7, 3), substr('aAb 1', n % 5 + 1, n % 3), nullif(n % 9, 2) / 2.0 + 0.001, n % 5 / 2.0,
			iif(n % 2, '2020-01-0' || (n % 4 + 1), 20200101 + n % 3), '2020-01-0' || (n % 3 + 1) || iif(n % 5, ' 00:00', 'T12:00:00'),
			'2020-01-01 0' || (n % 3) || ':00+0' || (n % 2) || ':00' FROM N WHERE n <= 55`)
	families := rapid.SampledFrom([][]string{
		{"%s.i", "%s.p", "%s.f", "%s.i + 1", "%s.p * 2", "DAY(%s.d)", "CAST(%s.p AS decimal(38,20)) * 1.0"},
		{"%s.s", "UPPER(%s.s)", "LTRIM(%s.s) + ' '", "CONCAT(%s.i, '')", "%s.s + '' COLLATE Latin1_General_CS_AS"},
		{"%s.d", "%s.at", "%s.z", "CAST(%s.at AS date)", "DATEADD(day, 1, %s.d)"},
	})
	forms := rapid.SampledFrom([]string{
		"SELECT COUNT(*), SUM(a.i * b.f) FROM T a JOIN T b ON %s", "SELECT COUNT(*), SUM(b.p) FROM T a LEFT JOIN T b ON %s AND b.f > 0",
		"SELECT COUNT(*) FROM T a WHERE NOT EXISTS (SELECT 1 FROM T b WHERE %s AND b.i > a.i)",
	})
	rapid.Check(t, func(r *rapid.T) {
		keys, form := rapid.SampledFrom(families.Draw(r, "family")), forms.Draw(r, "form")
		left, right := fmt.Sprintf(keys.Draw(r, "left"), "a"), fmt.Sprintf(keys.Draw(r, "right"), "b")
		got := spelled(run(t.Context(), b, fmt.Sprintf(form, left+" = "+right)))
		if want := spelled(run(t.Context(), b, fmt.Sprintf(form, "NOT "+left+" <> "+right))); got != want || got[0] != '(' {
			r.Errorf("got %s, want %s", got, want)
		}
	})
}
