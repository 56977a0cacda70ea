package sqlite

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
)

// registerTable gives SQLite a virtual table, which the file's own views and triggers cannot use.
func registerTable[T sqlite3.VTab](c *conn, name, columns string, table T) error {
	//nolint:staticcheck // the method that replaces it needs Go 1.27
	return sqlite3.CreateModule(c.Conn, name, nil, func(db *sqlite3.Conn, _, _, _ string, _ ...string) (T, error) {
		return table, errors.Join(db.DeclareVTab("CREATE TABLE x("+columns+")"), db.VTabConfig(sqlite3.VTAB_DIRECTONLY))
	})
}

// withArgument declares the columns of a table-valued function of one argument: c1, c2, ...
func withArgument(width int) string {
	columns := []string{"argument HIDDEN"}
	for i := range width {
		columns = append(columns, "c"+strconv.Itoa(i+1))
	}
	return strings.Join(columns, ", ")
}

// takeArgument makes that argument the first that a cursor's Filter gets, or refuses a plan that lacks it.
func takeArgument(plan *sqlite3.IndexInfo) error {
	for i, constraint := range plan.Constraint {
		if constraint.Column == 0 && constraint.Op == sqlite3.INDEX_CONSTRAINT_EQ && constraint.Usable {
			plan.ConstraintUsage[i] = sqlite3.IndexConstraintUsage{Omit: true, ArgvIndex: 1}
			return nil
		}
	}
	return sqlite3.CONSTRAINT
}

// packedRows is translate.RowsTable and ManyRowsTable.
type packedRows struct{ expected int64 }

func (r packedRows) BestIndex(plan *sqlite3.IndexInfo) error {
	plan.EstimatedCost, plan.EstimatedRows = 100, r.expected
	return takeArgument(plan)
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
