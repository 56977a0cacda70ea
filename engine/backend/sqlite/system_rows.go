package sqlite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/backend/sqlite/system"
	"sqltoai/engine/backend/sqlite/translate"
)

// loadSystems readies the system views that a program reads.
func (c *conn) loadSystems(program *translate.Program) error {
	if len(program.Systems) == 0 {
		return nil
	}
	load := c.catalog.Structure
	if slices.ContainsFunc(program.Systems, system.FollowsData) {
		load = c.catalog.LoadAll
	}
	all, err := load(c.Conn)
	if err != nil {
		return err
	}
	database := system.New(program.Database, all)
	for _, name := range program.Systems {
		c.systems[name] = database.Table(name)
	}
	return nil
}

// systemRows is translate.SystemTable. It looks rows up by any of its columns, since SQLite would join it in nested scans.
type systemRows struct{ conn *conn }

func (s systemRows) Open() (sqlite3.VTabCursor, error) { return &systemCursor{conn: s.conn}, nil }

// BestIndex asks for the name, and then for each value that a column must equal. SQLite still tests those.
func (systemRows) BestIndex(plan *sqlite3.IndexInfo) error {
	if err := takeArgument(plan); err != nil {
		return err
	}
	var sought []string
	for i, constraint := range plan.Constraint {
		collation := plan.Collation(i)
		if constraint.Column > 0 && constraint.Op == sqlite3.INDEX_CONSTRAINT_EQ && constraint.Usable &&
			(collation == "BINARY" || collation == eval.Collation{}.Name()) {
			sought = append(sought, strconv.Itoa(constraint.Column-1))
			plan.ConstraintUsage[i].ArgvIndex = 1 + len(sought)
		}
	}
	plan.IdxStr, plan.EstimatedRows = strings.Join(sought, " "), 10_000
	if len(sought) > 0 {
		plan.EstimatedRows = max(10/int64(len(sought)), 1)
	}
	plan.EstimatedCost = float64(plan.EstimatedRows)
	return nil
}

type systemCursor struct {
	conn      *conn
	table     *system.Table
	found     []int // nil when every row is read
	at, count int
}

func (c *systemCursor) Filter(_ int, sought string, args ...sqlite3.Value) error {
	c.table = c.conn.systems[args[0].Text()]
	c.found, c.at, c.count = nil, 0, c.table.Len()
	if len(args) == 1 {
		return nil
	}
	columns, values := make([]int, len(args)-1), make([]eval.Datum, len(args)-1)
	for i, column := range strings.Fields(sought) {
		columns[i], _ = strconv.Atoi(column)
		values[i] = argument(args[i+1])
	}
	c.found = c.table.Seek(columns, values)
	c.count = len(c.found)
	return nil
}

func (c *systemCursor) Next() error {
	c.at++
	return nil
}

func (c *systemCursor) EOF() bool { return c.at >= c.count }

func (c *systemCursor) row() int {
	if c.found == nil {
		return c.at
	}
	return c.found[c.at]
}

func (c *systemCursor) RowID() (int64, error) { return int64(c.row()), nil }

func (c *systemCursor) Column(ctx sqlite3.Context, n int) error {
	if n > 0 {
		setResult(ctx, c.table.Cell(c.row(), n-1))
	}
	return nil
}
