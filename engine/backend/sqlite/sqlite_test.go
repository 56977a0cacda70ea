package sqlite_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

const numbers = `CREATE TABLE N (n INTEGER PRIMARY KEY);
	WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 1000) INSERT INTO N SELECT n FROM c;`

func TestConnectionsOnlyRead(t *testing.T) {
	path := makeFile(t, numbers)
	b := openFile(t, path)
	other := filepath.Join(filepath.Dir(path), "other.sqlite")
	for _, sql := range []string{
		"DELETE FROM N", "INSERT INTO N VALUES (0)", "DROP TABLE N", "CREATE TEMP TABLE x (a)", "PRAGMA query_only = 0",
		"PRAGMA user_version = 1", "ATTACH '" + other + "' AS o", "VACUUM INTO '" + other + "'", "ANALYZE", "SELECT 1; SELECT 2", "",
	} {
		if b.Raw(sql) == nil {
			t.Errorf("%q ran", sql)
		}
	}
	if _, err := os.Stat(other); err == nil {
		t.Error("another file was made")
	}
	expect(t, b, "SELECT COUNT(*) FROM N", "(1000)")
}

func TestUnusableFiles(t *testing.T) {
	dir := t.TempDir()
	missing, text, empty := filepath.Join(dir, "missing"), filepath.Join(dir, "text"), filepath.Join(dir, "file:a?mode=rwc#%41")
	if os.PathSeparator != '/' {
		empty = filepath.Join(dir, "a#%41")
	}
	if err := errors.Join(os.WriteFile(text, []byte(strings.Repeat("name,age\n", 99)), 0o600), os.WriteFile(empty, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	expect(t, openFile(t, missing), "SELECT * FROM N", "0105 no readable file")
	expect(t, openFile(t, dir), "SELECT * FROM N", "0105 no readable file")
	expect(t, openFile(t, text), "SELECT * FROM N", "0105 not an SQLite database")
	expect(t, openFile(t, empty), "SELECT COUNT(*) FROM sys.tables", "(0)")
	if _, err := os.Stat(missing); err == nil {
		t.Error("the missing file was made")
	}
}

func TestSeesOtherWriters(t *testing.T) {
	for mode, duringWrite := range map[string]string{"WAL": "(1000)", "DELETE": "0106 Another program is writing"} {
		path := makeFile(t, "PRAGMA journal_mode = "+mode+";"+numbers)
		b := openFile(t, path)
		expect(t, b, "SELECT COUNT(*) FROM N", "(1000)")
		writer, err := sqlite3.Open(path)
		if err == nil {
			err = writer.Exec("BEGIN EXCLUSIVE; DELETE FROM N WHERE n > 5")
		}
		if err != nil {
			t.Fatal(err)
		}
		expect(t, b, "SELECT COUNT(*) FROM N", duringWrite)
		if err := errors.Join(writer.Exec("COMMIT"), writer.Close()); err != nil {
			t.Fatal(err)
		}
		expect(t, b, "SELECT COUNT(*) FROM N", "(5)")
	}
}

func TestFollowsAReplacedFile(t *testing.T) {
	path := makeFile(t, numbers)
	b := openFile(t, path)
	expect(t, b, "SELECT COUNT(*) FROM N", "(1000)")
	if err := os.Rename(makeFile(t, "CREATE TABLE N (n)"), path); err != nil {
		t.Skip("an open file cannot be replaced here:", err)
	}
	expect(t, b, "SELECT COUNT(*) FROM N", "(0)")
}

func TestFollowsAFileThatIsCopiedOver(t *testing.T) {
	path := makeFile(t, "CREATE TABLE Before (n); INSERT INTO Before VALUES (1)")
	copied, err := os.ReadFile(makeFile(t, "CREATE TABLE Later (n); INSERT INTO Later VALUES (2)"))
	if err = errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute))); err != nil {
		t.Fatal(err)
	}
	b := openFile(t, path)
	expect(t, b, "SELECT name, n FROM sys.tables, Before", "(Before|1)")
	if err := os.WriteFile(path, copied, 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, b, "SELECT name, n FROM sys.tables, Later", "(Later|2)")
}

func TestCancelAndRowLimit(t *testing.T) {
	b := openScript(t, numbers)
	for _, endless := range []string{
		"SELECT COUNT_BIG(*) FROM N a, N b, N c, N d",
		"WITH c AS (SELECT 1 n UNION ALL SELECT n FROM c) SELECT COUNT(*) FROM c OPTION (MAXRECURSION 0)",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := run(ctx, b, endless); !fault.Is(err, fault.Timeout) {
			t.Errorf("%s: %v", endless, err)
		}
		cancel()
	}
	query, err := approve(b, "SELECT a.n FROM N a, N b, N c, N d")
	if err != nil {
		t.Fatal(err)
	}
	table := &value.Table{Limit: 3}
	if err := b.Query(t.Context(), query, table); err != nil || len(table.Rows) != 3 || !table.Truncated {
		t.Errorf("got %v, %v", table, err)
	}
}

func TestConcurrentQueries(t *testing.T) {
	b := openScript(t, numbers)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			expect(t, b, "SELECT SUM(n * 0.5) FROM N", "(250250.0)")
			expect(t, b, "SELECT 1 / (n - 500) FROM N", "0102 Divide by zero")
		})
	}
	all.Wait()
}

func TestLargeQueries(t *testing.T) {
	b := openScript(t, numbers)
	for sql, want := range map[string]string{
		"SELECT COUNT(*) FROM N WHERE n = 0" + strings.Repeat(" OR n = 7", 3000):                     "(1)",
		"SELECT COUNT(*) FROM N WHERE n IN (0" + strings.Repeat(", 7", 20000) + ")":                  "(1)",
		"SELECT COUNT(*) FROM (SELECT 1 n" + strings.Repeat(" UNION ALL SELECT 2", 900) + ") u":      "(901)",
		"SELECT COUNT(*) FROM (SELECT 'a' n" + strings.Repeat(" UNION SELECT 'A'", 900) + ") u":      "(1)",
		"SELECT COUNT(*) FROM (VALUES (1.5)" + strings.Repeat(", ('2')", 2000) + ") v(n)":            "(2001)",
		"SELECT 1" + strings.Repeat(" + 1", 200):                                                     "(201)",
		"SELECT LEN(CONCAT('a'" + strings.Repeat(", 1", 250) + "))":                                  "(251)",
		"SELECT " + strings.Repeat("(SELECT ", 40) + "1" + strings.Repeat(")", 40):                   "(1)",
		"SELECT " + strings.Repeat("NULLIF(", 60) + "1" + strings.Repeat(", 2)", 60):                 "0113 too large",
		"SELECT LEN(REPLICATE(CAST('ab' AS varchar(max)), 2000000000))":                              "0113 64 MiB",
		"SELECT COUNT(*) FROM GENERATE_SERIES(1, 2000000000)":                                        "0113 64 MiB",
		"SELECT COUNT(*) FROM N WHERE REPLICATE('a', 300) LIKE '" + strings.Repeat("%a", 99) + "%b'": "(0)",
	} {
		expect(t, b, sql, want)
	}
}

func TestParametersAndColumns(t *testing.T) {
	parameters, err := value.ParseParameters([]byte(`{"i": 7, "d": 1.50, "s": "it's", "day": "2024-02-29", "nothing": null, "yes": true,
		"id": "6f9619ff-8b86-d011-b42d-00c04fc964ff", "data": {"value": "0x0A", "dbType": "varbinary(4)"}}`))
	if err != nil {
		t.Fatal(err)
	}
	b := openScript(t, numbers)
	expect(t, b, "SELECT n, @d * n, @s, DATEADD(year, 1, @day), @nothing, @yes, @id, @data FROM N WHERE n = @i",
		"(7|10.50|it's|2025-02-28|NULL|true|6F9619FF-8B86-D011-B42D-00C04FC964FF|0x0A)", parameters...)

	table, err := run(t.Context(), b, "SELECT n AS [a b], n, 1.5 * n, NULL FROM N WHERE n < 0")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, column := range table.Columns {
		got = append(got, column.Name+":"+column.Type.String())
	}
	if want := "a b:int n:int :decimal(13,1) :int"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestNamesStayTheBinders(t *testing.T) {
	b := openScript(t, `CREATE TABLE t1 (c1 TEXT, level TEXT, "a""b]" INT, rowid TEXT); INSERT INTO t1 VALUES ('z', 'p', 1, 'r'), ('a', 'q', 2, 's');
		CREATE TABLE w1 (c1 INT); INSERT INTO w1 VALUES (5);
		CREATE TABLE "CRONUS A.G.$Sales [Line]" ("No_ É" INT, "No_ é" INT); INSERT INTO "CRONUS A.G.$Sales [Line]" VALUES (1, 2);`)
	expect(t, b, `SELECT [a"b]]], rowid FROM t1 ORDER BY 1`, "(1|r; 2|s)")
	expect(t, b, `SELECT [a"b]]] AS level FROM t1 ORDER BY c1`, "(2; 1)")
	expect(t, b, `WITH x AS (SELECT 1 AS c1) SELECT w1.c1, x.c1 FROM w1, x`, "(5|1)")
	expect(t, b, `SELECT (SELECT 1 AS level FROM w1 WHERE level = 'p') FROM t1 ORDER BY c1`, "(NULL; 1)")
	expect(t, b, `SELECT * FROM dbo.[CRONUS A.G.$Sales [Line]]]`, "(1|2)")
}
