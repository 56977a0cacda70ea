package sqlite_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"sqltoai/engine/backend/sqlite"
	"sqltoai/engine/config"
	"sqltoai/engine/write"
)

func openWritable(t *testing.T, script string) *sqlite.Backend {
	b := sqlite.Open(databaseName, makeFile(t, script), config.Query{LockTimeout: time.Minute})
	b.Writable = true
	t.Cleanup(func() { b.Close() })
	return b
}

func change(ctx context.Context, b *sqlite.Backend, sql string) error {
	approved, err := write.Check(ctx, sql, nil, write.Target{Database: config.Database{Name: databaseName, File: "test", Level: config.ReadWrite}})
	if err != nil {
		return err
	}
	return b.Write(ctx, approved, &write.Outcome{RowLimit: 10})
}

func TestAFailedWriteLeavesNothingForTheNext(t *testing.T) {
	b := openWritable(t, numbers)
	const start = "CREATE TABLE Later (n int); DELETE FROM N WHERE n > 900; SELECT name FROM sys.tables; "
	for _, end := range []string{"SELECT 1 / 0", "SELECT COUNT_BIG(*) FROM N a, N b, N c, N d", "DROP TABLE Absent"} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if err := change(ctx, b, start+end); err == nil {
			t.Errorf("%s did not fail", end)
		}
		cancel()
		expect(t, b, "SELECT COUNT(*) FROM N, sys.tables", "(1000)")
	}
	if err := change(t.Context(), b, start); err != nil {
		t.Fatal(err)
	}
	expect(t, b, "SELECT COUNT(*) FROM N, sys.tables", "(1800)")
}

func TestAWriteLooksUpTheRowsAsTheyWere(t *testing.T) {
	b := openWritable(t, numbers+"CREATE TABLE T (k INT, v INT); INSERT INTO T SELECT n % 10, 1 FROM N WHERE n <= 100")
	err := change(t.Context(), b, `UPDATE T SET v = (SELECT SUM(b.v) FROM T b WHERE b.k = T.k), k = k + 1;
		DELETE FROM T WHERE NOT EXISTS (SELECT 1 FROM T b WHERE b.k + 1 = T.k);
		INSERT INTO T SELECT k + 1, v FROM T a WHERE NOT EXISTS (SELECT 1 FROM T b WHERE b.k = a.k + 1)`)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, b, "SELECT COUNT(*), MIN(k), MAX(k), SUM(v) FROM T", "(100|2|11|1000)")
}

func TestAReaderSeesWholeWrites(t *testing.T) {
	for _, mode := range []string{"DELETE", "WAL"} {
		b := openWritable(t, "PRAGMA journal_mode = "+mode+"; CREATE TABLE T (v INT); INSERT INTO T VALUES (0), (0)")
		var both sync.WaitGroup
		both.Go(func() {
			for range 20 {
				if err := change(t.Context(), b, "UPDATE T SET v = v + 1; INSERT INTO T VALUES (0); UPDATE T SET v = (SELECT MAX(v) FROM T)"); err != nil {
					t.Error(mode, err)
				}
			}
		})
		for range 100 {
			expect(t, b, "SELECT COUNT(*) - MIN(v), COUNT(DISTINCT v) FROM T", "(2|1)")
		}
		both.Wait()
		expect(t, b, "SELECT MIN(v) FROM T", "(20)")
	}
}
