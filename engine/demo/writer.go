package demo

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// cents is an amount of money.
type cents int

// day is a date, and moment a date with a time. Both count from the start of 2023.
type (
	day    int
	moment int // seconds
)

const secondsPerDay = 24 * 60 * 60

func (m moment) time() time.Time {
	return time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(m) * time.Second)
}

func (d day) time() time.Time { return moment(d * secondsPerDay).time() }

// writer inserts rows. Its first error sticks.
type writer struct {
	db      *sqlite3.Conn
	inserts map[string]*sqlite3.Stmt
	err     error
}

// insert adds a row with a value for each stored column. nil is NULL, and numbers an integer key.
func (w *writer) insert(table string, values ...any) {
	stmt := w.inserts[table]
	if stmt == nil && w.err == nil {
		stmt, _, w.err = w.db.Prepare(`INSERT INTO "` + table + `" VALUES (?` + strings.Repeat(", ?", len(values)-1) + ")")
		w.inserts[table] = stmt
	}
	for i := 0; i < len(values) && w.err == nil; i++ {
		w.err = bind(stmt, i+1, values[i])
	}
	if w.err == nil {
		w.err = stmt.Exec()
	}
}

func bind(stmt *sqlite3.Stmt, place int, value any) error {
	switch v := value.(type) {
	case nil:
		return stmt.BindNull(place)
	case bool:
		return stmt.BindBool(place, v)
	case int:
		return stmt.BindInt(place, v)
	case float64:
		return stmt.BindFloat(place, v)
	case string:
		return stmt.BindText(place, v)
	case cents:
		return stmt.BindFloat(place, float64(v)/100)
	case day:
		return stmt.BindText(place, v.time().Format(time.DateOnly))
	case moment:
		return stmt.BindText(place, v.time().Format(time.DateTime))
	}
	return fmt.Errorf("parameter %d has a type that cannot be stored", place)
}

func (w *writer) close() error {
	for _, stmt := range w.inserts {
		w.err = errors.Join(w.err, stmt.Close())
	}
	return w.err
}
