package schema

import (
	"slices"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/catalog"
)

// Cache keeps the last whole catalog that was read from one file. Connections that see only committed changes may share it.
type Cache struct{ last atomic.Pointer[versioned] }

type versioned struct {
	*catalog.Schema
	version int64 // SQLite's count of the changes to the schema
}

// LoadAll reads every table and view. Like all loads, it is meant to run in a transaction.
func (c *Cache) LoadAll(db *sqlite3.Conn) (*catalog.Schema, error) {
	r := newReader(db, func(string) bool { return true })
	version := r.version()
	all, err := r.load()
	if err == nil {
		c.last.Store(&versioned{all, version})
	}
	return all, err
}

// Structure is LoadAll for a caller to whom old row counts and descriptions do not matter. It reads only if the schema has changed.
func (c *Cache) Structure(db *sqlite3.Conn) (*catalog.Schema, error) {
	r := newReader(db, func(string) bool { return false })
	if last := c.last.Load(); last != nil && last.version == r.version() && slices.Equal(last.Schemas, r.schemas) {
		return last.Schema, r.err
	}
	return c.LoadAll(db)
}

func (r *reader) version() (version int64) {
	r.each("PRAGMA schema_version", func(row *sqlite3.Stmt) { version = row.ColumnInt64(0) })
	return version
}
