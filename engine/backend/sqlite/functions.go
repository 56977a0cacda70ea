package sqlite

import (
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/backend/sqlite/translate"
)

// ours keeps a function from the file's own views and triggers, and lets SQLite compute it once for constants.
const ours = sqlite3.DIRECTONLY | sqlite3.DETERMINISTIC

// register gives SQLite one of a program's functions. Its name spells its types, so one that is there is the same.
func (c *conn) register(name string, function *eval.Function) error {
	if c.functions[name] {
		return nil
	}
	c.functions[name] = true
	flags := ours
	if function.Volatile {
		flags = sqlite3.DIRECTONLY
	}
	b := &bridge{conn: c, Call: eval.Call{Function: function, Args: make([]eval.Datum, len(function.Types))}}
	if function.Start != nil {
		return c.CreateWindowFunction(name, len(b.Args), flags, func() sqlite3.AggregateFunction { return &group{b, function.Start()} })
	}
	return c.CreateFunction(name, len(b.Args), flags, func(ctx sqlite3.Context, args ...sqlite3.Value) {
		b.load(args)
		b.answer(ctx, b.Scalar())
	})
}

// bridge carries arguments and results between SQLite and one function.
type bridge struct {
	eval.Call
	conn *conn
}

// longText is the size, in bytes, from which comparing a text is much cheaper than copying it.
const longText = 256

// load reports whether an aggregate counts this row.
func (b *bridge) load(args []sqlite3.Value) bool {
	for i, arg := range args {
		// A long constant, such as a vector, is copied once and not for each row.
		if last := &b.Args[i]; len(last.S) < longText || last.Kind != eval.TextKind || arg.Type() != sqlite3.TEXT || last.S != string(arg.RawText()) {
			*last = argument(arg)
		}
	}
	return b.TakesNull || len(args) > 0 && !b.Args[0].IsNull()
}

func (b *bridge) answer(ctx sqlite3.Context, d eval.Datum) {
	if !b.failed(ctx) {
		setResult(ctx, d)
	}
}

func (b *bridge) failed(ctx sqlite3.Context) bool {
	if b.Err == nil {
		b.Err = b.conn.GetInterrupt().Err() // SQLite looks only now and then, and one call can take long
	}
	if b.Err == nil {
		return false
	}
	b.conn.fail(ctx, b.Err)
	b.Err = nil
	return true
}

func (c *conn) fail(ctx sqlite3.Context, err error) {
	if c.failure == nil {
		c.failure = err
	}
	ctx.ResultError(err)
}

// group is one group or window frame of an aggregate.
type group struct {
	*bridge
	state eval.Accumulator
}

func (g *group) Step(ctx sqlite3.Context, args ...sqlite3.Value) {
	if g.load(args) {
		g.state.Add(&g.Call)
		g.failed(ctx)
	}
}

func (g *group) Inverse(ctx sqlite3.Context, args ...sqlite3.Value) {
	if g.load(args) {
		g.state.Remove(&g.Call)
		g.failed(ctx)
	}
}

func (g *group) Value(ctx sqlite3.Context) { g.answer(ctx, g.state.Result(&g.Call)) }

// packedRows is translate.RowsTable.
type packedRows struct{}

func registerRows(db *sqlite3.Conn) error {
	//nolint:staticcheck // the method that replaces it needs Go 1.27
	return sqlite3.CreateModule(db, translate.RowsTable, nil, func(db *sqlite3.Conn, _, _, _ string, _ ...string) (packedRows, error) {
		var columns strings.Builder
		for i := range translate.RowsWidth {
			fmt.Fprintf(&columns, ", c%d", i+1)
		}
		if err := db.DeclareVTab("CREATE TABLE x(packed HIDDEN" + columns.String() + ")"); err != nil {
			return packedRows{}, err
		}
		return packedRows{}, db.VTabConfig(sqlite3.VTAB_DIRECTONLY)
	})
}

func (packedRows) BestIndex(plan *sqlite3.IndexInfo) error {
	for i, constraint := range plan.Constraint {
		if constraint.Column == 0 && constraint.Op == sqlite3.INDEX_CONSTRAINT_EQ && constraint.Usable {
			plan.ConstraintUsage[i] = sqlite3.IndexConstraintUsage{Omit: true, ArgvIndex: 1}
			plan.EstimatedCost, plan.EstimatedRows = 100, 10
			return nil
		}
	}
	return sqlite3.CONSTRAINT
}

func (packedRows) Open() (sqlite3.VTabCursor, error) { return &packedCursor{}, nil }

type packedCursor struct {
	table, rest []byte
	row         []eval.Datum
}

func (c *packedCursor) Filter(_ int, _ string, args ...sqlite3.Value) error {
	c.table = args[0].Blob(c.table[:0])
	c.rest = c.table
	return c.Next()
}

func (c *packedCursor) Next() error {
	if c.row = c.row[:0]; len(c.rest) > 0 {
		c.row, c.rest = eval.Unpack(c.rest, c.row)
	}
	return nil
}

func (c *packedCursor) EOF() bool { return len(c.row) == 0 }

func (c *packedCursor) RowID() (int64, error) { return int64(len(c.table) - len(c.rest)), nil }

func (c *packedCursor) Column(ctx sqlite3.Context, n int) error {
	if n == 0 {
		ctx.ResultBlob(c.table)
	} else if n <= len(c.row) {
		setResult(ctx, c.row[n-1])
	}
	return nil
}
