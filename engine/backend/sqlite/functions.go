package sqlite

import (
	"bytes"
	"errors"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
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

// registerCollations gives SQLite ours, and lets any that only the file's own program knows compare bytes.
func (c *conn) registerCollations() (err error) {
	known := map[string]sqlite3.CollatingFunction{eval.InstantCollation: eval.CompareInstants}
	for _, collation := range eval.Collations() {
		known[collation.Name()] = collation.Compare
	}
	for name, compare := range known {
		err = errors.Join(err, c.CreateCollation(name, compare))
	}
	return errors.Join(err, c.CollationNeeded(func(db *sqlite3.Conn, name string) {
		// For a file in UTF-16, SQLite also asks for those that it has in UTF-8. Unanswered, it uses them.
		if name = strings.ToLower(name); known[name] == nil && name != "nocase" && name != "rtrim" {
			_ = db.CreateCollation(name, bytes.Compare) // SQLite reports one that is still missing
		}
	}))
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
