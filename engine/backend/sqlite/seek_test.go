package sqlite_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/value"
)

func TestKeysUseIndexes(t *testing.T) {
	b := openScript(t, `CREATE TABLE Head (No VARCHAR(20) PRIMARY KEY, Mail TEXT COLLATE NOCASE UNIQUE, Id INT UNIQUE, Day DATE);
		CREATE INDEX ByDay ON Head (Day);
		CREATE TABLE Line (No VARCHAR(20), n INT, PRIMARY KEY (No, n)) WITHOUT ROWID;
		WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 5000)
		INSERT INTO Head SELECT 'Order-' || n, 'Ünï' || n || '@example.com', n, date('2000-01-01', n || ' days') FROM c;
		INSERT INTO Line SELECT No, 1 FROM Head;`)
	for sql, want := range map[string]string{
		"SELECT Id FROM Head WHERE No = 'ORDER-777 '":                                           "(777)",
		"SELECT Id FROM Head WHERE Mail = N'üNÏ777@EXAMPLE.com'":                                "(777)",
		"DECLARE @n varchar(20) = 'order-777'; SELECT Id FROM Head WHERE @n = No":               "(777)",
		"SELECT Id FROM Head WHERE No IN ('order-777', 'order-0')":                              "(777)",
		"SELECT Id FROM Head WHERE No LIKE 'order-777%'":                                        "(777)",
		"SELECT COUNT(*) FROM Head WHERE Day >= '20050101' AND Day < '2005-01-04'":              "(3)",
		"SELECT l.No FROM Head h JOIN Line l ON l.No = h.No WHERE h.Id = 777":                   "(Order-777)",
		"SELECT h.Id FROM Line l LEFT JOIN Head h ON l.No = h.No WHERE l.No = 'order-777'":      "(777)",
		"SELECT (SELECT COUNT(*) FROM Line l WHERE l.No = h.No) FROM Head h WHERE h.Id = '777'": "(1)",
	} {
		expect(t, b, sql, want)
		query, _ := approve(b, sql)
		if steps, err := b.Steps(query); err != nil || steps > 500 {
			t.Errorf("%s took %d steps: %v", sql, steps, err)
		}
	}
}

func TestIndexesChangeNoResult(t *testing.T) {
	word := rapid.StringOfN(rapid.SampledFrom([]rune("aAbkKKéÉ1 !\t")), 0, 3, -1)
	var rows []string
	for seed := range 200 {
		rows = append(rows, "('"+word.Example(seed)+"')")
	}
	script := "CREATE TABLE Plain (k TEXT); INSERT INTO Plain VALUES (NULL), (x'61'), " + strings.Join(rows, ", ") + ";"
	collations := []string{"BINARY", "NOCASE", "RTRIM"}
	for _, name := range collations {
		script += fmt.Sprintf("CREATE TABLE T%s (k TEXT COLLATE %[1]s); CREATE INDEX I%[1]s ON T%[1]s (k DESC); INSERT INTO T%[1]s SELECT k FROM Plain;", name)
	}
	for _, encoding := range []string{"UTF-8", "UTF-16le"} {
		b := openScript(t, "PRAGMA encoding = '"+encoding+"';"+script)
		same := func(t interface{ Errorf(string, ...any) }, sql string, key string) {
			count := func(table string) string {
				return spelled(run(context.Background(), b, strings.ReplaceAll(sql, "?", table), value.TextParameter("k", key)))
			}
			want := count("Plain")
			for _, name := range collations {
				if got := count("T" + name); got != want || got[0] != '(' {
					t.Errorf("%s with %q on %s, %s: got %s, want %s", sql, key, name, encoding, got, want)
				}
			}
		}
		same(t, "SELECT COUNT(*) FROM ? a JOIN ? b ON a.k = b.k", "")
		same(t, "SELECT SUM(n) FROM Plain a CROSS APPLY (SELECT COUNT(*) n FROM ? b WHERE b.k = a.k) c", "")
		rapid.Check(t, func(t *rapid.T) {
			key := word.Draw(t, "key")
			same(t, "SELECT (SELECT COUNT(*) FROM ? WHERE k = @k), (SELECT COUNT(*) FROM ? WHERE NOT k = @k), (SELECT COUNT(*) FROM ? WHERE k LIKE N'"+key+"%')", key)
		})
	}
}
