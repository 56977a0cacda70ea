package sqlite

import (
	"errors"
	"os"
	"reflect"
	"runtime"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// maxSchemaEntries is how many tables, indexes, views and triggers a file may have. SQLite finds each in one of 128
// lists, so far more would take minutes to open.
const maxSchemaEntries = 120_000

var errTooManyEntries = errors.New("too many entries in the schema")

// checkSchemaSize counts the entries of a new connection's schema without loading them: their definitions are too
// long for a limit that it sets, and writable_schema makes SQLite pass over such errors. The first read reports any other.
func checkSchemaSize(db *sqlite3.Conn, path string) error {
	const (
		smallestPage = 512 // bytes; each table and index has one
		tooShort     = 80  // bytes; enough for SQLite's own definition of sqlite_schema
	)
	if file, err := os.Stat(path); err != nil || file.Size() < maxSchemaEntries*smallestPage {
		return nil
	}
	if err := db.Exec("PRAGMA writable_schema = ON"); err != nil {
		return err
	}
	longest, entries := db.Limit(sqlite3.LIMIT_SQL_LENGTH, tooShort), 0
	if count, _, err := db.Prepare("SELECT count(*) FROM sqlite_schema"); err == nil {
		if count.Step() {
			entries = count.ColumnInt(0)
		}
		count.Close()
	}
	if db.Limit(sqlite3.LIMIT_SQL_LENGTH, longest); entries > maxSchemaEntries {
		return errTooManyEntries
	}
	return db.Exec("PRAGMA writable_schema = RESET")
}

// SQLite stops growing a hash table at 1,024 bytes, and knows that it has by finding room for exactly 128 buckets.
// The library's allocator rounds that block up to 1,036 bytes, which is room for 129. So SQLite rebuilds the table at
// each insert, and reads a schema in the square of its size: 0.4 s for 5,000 tables, and a minute for 50,000.
const (
	roundedBlock  = 1036 // bytes
	reportedBlock = 1028 // room for 128 buckets
)

// stopRehashing makes a connection's allocator call that one size of block a little smaller than it is, and serve
// the few requests that then would not fit from the next size. It reports whether it found the allocator's two methods.
// They are the library's internals: a version that renames them works as it did without this, and a test says so.
func stopRehashing(db *sqlite3.Conn) (stopped bool) {
	install := func(env *sqlite3.ExtEnv) noExtension {
		table := *env.X__indirect_function_table()
		sizeAt, roundAt := findMethod(table, "._sqlite3MemSize-fm"), findMethod(table, "._malloc_good_size_")
		if sizeAt < 0 || roundAt < 0 {
			return noExtension{}
		}
		size, round := table[sizeAt].(sizeMethod), table[roundAt].(sizeMethod)
		table[sizeAt] = func(block int32) int32 {
			if bytes := size(block); bytes != roundedBlock {
				return bytes
			}
			return reportedBlock
		}
		table[roundAt] = func(bytes int32) int32 {
			if bytes > reportedBlock {
				bytes = max(bytes, roundedBlock+1)
			}
			return round(bytes)
		}
		stopped = true
		return noExtension{}
	}
	//nolint:staticcheck // the method that replaces it needs Go 1.27
	return sqlite3.ExtensionInit(db, install, func() (_, _, _, _ int64) { return }) == nil && stopped
}

type sizeMethod = func(int32) int32

func findMethod(table []any, suffix string) int {
	for i, entry := range table {
		if method, ok := entry.(sizeMethod); ok && strings.HasSuffix(runtime.FuncForPC(reflect.ValueOf(method).Pointer()).Name(), suffix) {
			return i
		}
	}
	return -1
}

type noExtension struct{}

//nolint:revive // the library's name for an extension's entry point
func (noExtension) Xsqlite3_extension_init(_, _, _ int32) int32 { return 0 }
