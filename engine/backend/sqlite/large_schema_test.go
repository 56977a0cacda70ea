package sqlite_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite"
)

// manyTables makes tables T1, T2, ... of 20 columns with a foreign key and an index. CREATE would take time in the
// square of their number, so they share one empty table's pages.
func manyTables(t testing.TB, count int) string {
	columns := ""
	for column := range 18 {
		columns += fmt.Sprintf(", Field%d NVARCHAR(40) NOT NULL", column)
	}
	return makeFile(t, fmt.Sprintf(`CREATE TABLE T0 (Id INTEGER PRIMARY KEY, Parent INT); CREATE INDEX I0 ON T0 (Parent); PRAGMA writable_schema = ON;
		INSERT INTO sqlite_schema SELECT 'table', 'T' || value, 'T' || value, 2,
			'CREATE TABLE T' || value || ' (Id INTEGER PRIMARY KEY, Parent INT REFERENCES T0 (Id)%s)' FROM generate_series(1, %d);
		INSERT INTO sqlite_schema SELECT 'index', 'I' || value, 'T' || value, 3,
			'CREATE INDEX I' || value || ' ON T' || value || ' (Parent)' FROM generate_series(1, %[2]d);`, columns, count))
}

func TestTheLibraryCanBeKeptFromRehashing(t *testing.T) {
	db, err := sqlite3.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if !sqlite.StopRehashing(db) {
		t.Error("this version's allocator has other names. If BenchmarkCatalog is as fast without stopRehashing, remove that")
	}
}

func TestValuesAroundTheResizedBlockStayWhole(t *testing.T) {
	expect(t, openScript(t, numbers), `SELECT COUNT(*) FROM (SELECT n, STRING_AGG(REPLICATE('a', 500), REPLICATE('b', n)) + 'c' AS s
		FROM N, (VALUES (1), (2)) v(x) WHERE n <= 80 GROUP BY n) g WHERE s = REPLICATE('a', 500) + REPLICATE('b', n) + REPLICATE('a', 500) + 'c'`, "(80)")
}

// enlarged adds unused room to a file, which makes it large enough to have its schema counted.
func enlarged(t *testing.T, path string) *sqlite.Backend {
	if err := os.Truncate(path, 64<<20); err != nil {
		t.Fatal(err)
	}
	return openFile(t, path)
}

func TestTooLargeASchemaIsRefusedUnread(t *testing.T) {
	b := enlarged(t, makeFile(t, numbers+`PRAGMA writable_schema = ON;
		INSERT INTO sqlite_schema SELECT 'view', 'V' || value, 'V' || value, 0, 'not even SQL' FROM generate_series(1, 120000)`))
	expect(t, b, "SELECT * FROM N", "0113 more than 120000 tables")
}

func TestACountedSchemaIsThenReadWhole(t *testing.T) {
	for _, setting := range []string{"encoding = 'UTF-8'", "encoding = 'UTF-16be'", "journal_mode = WAL"} {
		b := enlarged(t, makeFile(t, "PRAGMA "+setting+`; CREATE TABLE S (a); CREATE INDEX X ON S (a);
			CREATE TABLE L (Name TEXT PRIMARY KEY, Note TEXT DEFAULT 'longer than any definition that is read for the count');
			CREATE INDEX Y ON L (Note); CREATE VIEW V AS SELECT Name FROM L; INSERT INTO L (Name) VALUES ('é'); ANALYZE`))
		expect(t, b, "SELECT Name, (SELECT COUNT(name) FROM sys.indexes) FROM V WHERE Name = N'É'", "(é|3)")
	}
}

func TestSystemViewsAreJoinedInLinearTime(t *testing.T) {
	const tables = 300
	b := openFile(t, manyTables(t, tables))
	for sql, want := range map[string]string{
		"SELECT COUNT(*) FROM sys.tables t JOIN sys.columns c ON c.object_id = t.object_id":                                      "(6002)",
		"SELECT COUNT(DISTINCT OBJECT_NAME(object_id) + COL_NAME(object_id, column_id)) FROM sys.columns":                        "(6002)",
		"SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES t LEFT JOIN INFORMATION_SCHEMA.COLUMNS c ON c.TABLE_NAME = t.TABLE_NAME": "(6002)",
		"SELECT COUNT(*) FROM sys.tables WHERE OBJECT_ID(LOWER(name)) = object_id":                                               "(301)",
	} {
		expect(t, b, sql, want)
		query, _ := approve(b, sql)
		if steps, err := b.Steps(query); err != nil || steps > 100*20*tables {
			t.Errorf("%s: %d steps, %v", sql, steps, err)
		}
	}
}

func TestSystemViewsFollowTheFile(t *testing.T) {
	path := makeFile(t, numbers+`CREATE TABLE "S.T" (a); CREATE TABLE sqltoai_notes (schema_name, object_name, column_name, description)`)
	b := openFile(t, path)
	for _, step := range [][3]string{
		{"", "(N; S.T)", "(1000)"},
		{"DELETE FROM N WHERE n > 7", "(N; S.T)", "(7)"},
		{"CREATE TABLE Later (a)", "(Later; N; S.T)", "(7)"},
		{"INSERT INTO sqltoai_notes (schema_name) VALUES ('S')", "(Later; N; T)", "(7)"},
	} {
		execute(t, path, step[0])
		expect(t, b, "SELECT name FROM sys.tables ORDER BY name", step[1])
		expect(t, b, "SELECT SUM(rows) FROM sys.partitions", step[2])
	}
}
