package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/schema"
	"sqltoai/engine/backend/sqlite/translate"
	"sqltoai/engine/bind"
	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
	"sqltoai/engine/write"
)

// Write implements backend.Backend, on a connection of its own that is the only one opened for writing.
func (b *Backend) Write(ctx context.Context, approved *write.Approved, outcome *write.Outcome) (err error) {
	batches := make([][]tsql.Statement, len(approved.Batches()))
	for i, text := range approved.Batches() {
		if batches[i], err = tsql.ParseWrite(text); err != nil {
			return write.RolledBack(err)
		}
	}
	file, _ := os.Stat(b.path)
	c, err := connectAs(sqlite3.OPEN_READWRITE, b.path, file, b.lockTimeout)
	if err != nil {
		return write.RolledBack(b.explainWrite(ctx, err))
	}
	defer c.Close() // which rolls back what is not committed
	defer func() {
		if r := recover(); r != nil {
			err = write.RolledBack(b.explainWrite(ctx, fmt.Errorf("%w: %v", errAborted, r)))
		}
	}()
	w := &writer{conn: c, name: b.name, outcome: outcome, named: map[string]*catalog.Schema{}}
	err = w.begin(ctx)
	for i := 0; err == nil && i < len(batches); i++ {
		err = w.batch(approved.Batches()[i], batches[i], approved.Parameters())
	}
	if err = cmp.Or(c.failure, err, ctx.Err()); err != nil {
		return write.RolledBack(b.explainWrite(ctx, err))
	}
	c.SetInterrupt(context.Background())
	switch err = c.Exec("COMMIT"); {
	case err == nil:
		return nil
	case errors.Is(err, sqlite3.IOERR):
		return write.InDoubt(err, "The disk failed")
	}
	return write.RolledBack(b.explainWrite(context.Background(), err))
}

// undoDeadWrite makes the file readable again after a write was killed, which no read-only connection can do.
// SQLite rolls the journal back at the first read, unless its writer is alive. What goes wrong here, the read reports.
func (b *Backend) undoDeadWrite(ctx context.Context) {
	if _, err := os.Stat(b.path + "-journal"); err != nil {
		return
	}
	if c, err := connectAs(sqlite3.OPEN_READWRITE, b.path, nil, b.lockTimeout); err == nil {
		defer c.Close()
		_ = c.run(ctx, func(c *conn) error { return c.Exec("SELECT 1 FROM sqlite_schema LIMIT 1") })
	}
}

func (b *Backend) explainWrite(ctx context.Context, err error) error {
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return coded
	}
	reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	switch code, _ := errors.AsType[sqlite3.ErrorCode](err); {
	case ctx.Err() != nil:
	case code == sqlite3.READONLY || code == sqlite3.FULL || code == sqlite3.CANTOPEN:
		return fault.Wrap(err, fault.CannotConnect, "Cannot write to %s (%v). Check its path, its and its folder's permissions, and the free disk space.", b.path, code)
	case code == sqlite3.BUSY:
		return fault.Wrap(err, fault.Timeout, "Other work is using %s. Try again, or raise lock_timeout_seconds under [query].", b.path)
	case code == sqlite3.CONSTRAINT || code == sqlite3.MISMATCH || code == sqlite3.ERROR && !errors.As(err, new(compileError)):
		return fault.Wrap(err, fault.SQL, "SQLite refused the write: %s.", strings.TrimPrefix(reason, "constraint failed: "))
	}
	return b.explain(ctx, err, false)
}

// authorizeWrite adds to authorizeRead what translated writes need. It allows no other file and no setting.
func authorizeWrite(action sqlite3.AuthorizerActionCode, name, detail, database, trigger string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_INSERT, sqlite3.AUTH_UPDATE, sqlite3.AUTH_DELETE, sqlite3.AUTH_CREATE_TABLE, sqlite3.AUTH_DROP_TABLE,
		sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_DROP_INDEX, sqlite3.AUTH_REINDEX, sqlite3.AUTH_DROP_TRIGGER, sqlite3.AUTH_ANALYZE:
		return sqlite3.AUTH_OK
	}
	return authorizeRead(action, name, detail, database, trigger)
}

// writer is one write's transaction.
type writer struct {
	*conn
	name    string
	outcome *write.Outcome
	named   map[string]*catalog.Schema // until the next DDL
}

func (w *writer) begin(ctx context.Context) error {
	w.SetInterrupt(ctx)
	_, err := w.Config(sqlite3.DBCONFIG_ENABLE_FKEY, true)
	return errors.Join(err, w.SetAuthorizer(authorizeWrite), w.Exec("BEGIN IMMEDIATE"))
}

// Resolve implements bind.Resolver with the schema as this transaction has it.
func (w *writer) Resolve(name tsql.Name, at bind.Place) (_ string, _ *catalog.Object, err error) {
	if w.named[name.Object] == nil {
		if w.named[name.Object], err = schema.LoadNamed(w.Conn, name.Object); err != nil {
			return "", nil, err
		}
	}
	if name.Database == "" || strings.EqualFold(name.Database, w.name) {
		if object := catalog.New(w.named[name.Object]).Find(name.Schema, name.Object); object != nil {
			return w.name, object, nil
		}
	}
	return "", nil, fault.New(fault.NotFound, "There is no object %s in %s. sql_list_tables and sql_search_objects find names.", name, at.Database)
}

func (w *writer) batch(text string, statements []tsql.Statement, parameters []value.Parameter) error {
	t := &translate.Writer{Text: text, Database: w.name, Parameters: slices.Clone(parameters), Resolver: w}
	for _, statement := range statements {
		err := w.statement(t, statement)
		if w.forgetIndexes(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) statement(t *translate.Writer, statement tsql.Statement) error {
	switch s := statement.(type) {
	case *tsql.Insert:
		return w.change(t.Insert(s))
	case *tsql.Change:
		return w.change(t.Change(s))
	case *tsql.Query:
		program, err := t.Query(s)
		if err != nil {
			return err
		}
		return w.execute(program, w.outcome)
	case *tsql.Print:
		text, err := w.scalar(t.Query(s.Text))
		if err == nil {
			w.outcome.Message(text.Value.String())
		}
		return err
	case *tsql.Assignment:
		return w.assign(t, s)
	}
	return w.definition(t, statement)
}

// assign makes a variable a parameter of the statements that follow.
func (w *writer) assign(t *translate.Writer, a *tsql.Assignment) error {
	variable, err := w.scalar(t.Query(tsql.QueryOf(&tsql.Variable{Span: a.Span, Name: a.Name}), a))
	variable.Name = a.Name
	t.Parameters = append(slices.DeleteFunc(t.Parameters, func(p value.Parameter) bool { return strings.EqualFold(p.Name, a.Name) }), variable)
	return err
}

func (w *writer) scalar(program *translate.Program, err error) (value.Parameter, error) {
	var table value.Table
	if err == nil {
		err = w.execute(program, &table)
	}
	if err != nil {
		return value.Parameter{}, err
	}
	return value.Parameter{Type: table.Columns[0].Type, Value: table.Rows[0][0]}, nil
}

func (w *writer) execute(program *translate.Program, sink value.Sink) error {
	stmt, err := w.start(program)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if len(program.Columns) == 0 {
		return stmt.Exec()
	}
	return stream(stmt, program.Columns, sink)
}

func (w *writer) change(program *translate.Program, err error) error {
	if err == nil {
		err = w.execute(program, w.outcome)
	}
	if err == nil {
		w.outcome.Count(w.Changes())
	}
	return err
}

func (w *writer) definition(t *translate.Writer, statement tsql.Statement) error {
	switch s := statement.(type) {
	case *tsql.CreateTable:
		named, err := schema.LoadNamed(w.Conn, s.Name.Object)
		if err != nil {
			return err
		}
		return w.define(t.CreateTable(s, named.Schemas))
	case *tsql.CreateIndex:
		if err := w.define(t.CreateIndex(s)); err != nil {
			return err
		}
		return w.define("ANALYZE main."+translate.Quote(s.Name), nil) // SQL Server too makes statistics with an index
	case *tsql.Drop:
		for _, name := range s.Tables {
			all, err := schema.LoadAll(w.Conn)
			if err == nil {
				err = w.define(t.Drop(s, name, all))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) define(sql string, err error) error {
	if clear(w.named); err != nil || sql == "" {
		return err
	}
	stmt, err := w.prepare(sql)
	if refused, ok := errors.AsType[compileError](err); ok {
		return refused.error // such as a name that is taken, which is no limit of the translation
	}
	defer stmt.Close()
	return stmt.Exec()
}
