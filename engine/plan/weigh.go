package plan

import "strings"

// Findings are compared in milliseconds. Where a plan has no times, these rough rates stand in.
const (
	msPerCostUnit = 10
	msPerRowRead  = 0.0005
)

// maxPassedThrough is how many operators in a row a rule looks through, which keeps its work linear.
const maxPassedThrough = 16

// position is an operator's place in its statement, and the milliseconds at stake there.
type position struct {
	parent *Operator
	loop   *Operator // the nearest Nested Loops that runs it for each outer row
	table  *Operator // the first operator at or below it that has an object

	own, subtree float64
	// downstream is the work that its rows cause: in the operators above it, and in the loops that it drives.
	downstream float64
}

// tableReads sums up the operators that read one table.
type tableReads struct {
	first, costliest *Operator
	count, ms        float64
}

func (r tableReads) with(op *Operator) tableReads {
	if r.first == nil {
		r.first, r.costliest = op, op
	}
	if op.own > r.costliest.own {
		r.costliest = op
	}
	r.count, r.ms = r.count+1, r.ms+op.own
	return r
}

// weigh lists the operators, parents first, and gives each its position and share.
func (a *analysis) weigh() {
	a.place(a.Root, nil, nil)
	var ms, cost, rows float64
	timed := false
	for _, op := range a.operators {
		ms, cost, rows = ms+op.ownMS(), cost+op.scaledCost(), rows+op.rowsRead()
		a.parallel = a.parallel || op.Physical == opParallelism
		timed = timed || op.Actual != nil && op.Actual.OwnMS != nil
	}
	measure, sum := (*Operator).rowsRead, rows
	a.Basis, a.total = ByRows, rows*msPerRowRead
	switch {
	case ms > 0:
		measure, sum = (*Operator).ownMS, ms
		a.Basis, a.total = ByTime, ms
	case cost > 0:
		measure, sum = (*Operator).scaledCost, cost
		a.Basis, a.total = ByCost, cost*msPerCostUnit
	}
	a.measured = timed || a.ElapsedMS != nil
	if timed {
		a.total = ms
	} else if a.measured {
		a.total = *a.ElapsedMS
	}
	for _, op := range a.operators {
		op.Share = ratio(measure(op), sum)
		op.own = op.Share * a.total
		if op.readsTable() {
			table := op.Object.String()
			a.reads[table] = a.reads[table].with(op)
		}
	}
	a.accumulate()
	if a.ElapsedMS != nil {
		a.total = max(*a.ElapsedMS, a.Root.subtreeMS)
	}
}

func (a *analysis) place(op, parent, loop *Operator) {
	op.position = position{parent: parent, loop: loop}
	a.operators = append(a.operators, op)
	if op.Object.Table != "" {
		op.table = op
	}
	for i, child := range op.Children {
		if i > 0 && op.Physical == OpNestedLoops {
			loop = op
		}
		a.place(child, op, loop)
		if op.table == nil {
			op.table = child.table
		}
	}
}

func (a *analysis) accumulate() {
	for i := len(a.operators) - 1; i >= 0; i-- {
		op := a.operators[i]
		op.subtree += op.own
		if op.parent != nil {
			op.parent.subtree += op.subtree
		}
	}
	for _, op := range a.operators[1:] {
		op.downstream = op.parent.own
		// A wrong estimate does no harm beyond an operator whose own was right.
		if off := op.parent.misestimate(); op.parent.counted().Actual == nil || off >= 3 || off <= 1.0/3 {
			op.downstream += op.parent.downstream
		}
		if inner := op.parent.inner(); inner != nil && inner != op {
			op.downstream += inner.subtree
		}
	}
}

func ratio(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}

func (op *Operator) ownMS() float64 {
	if op.Actual == nil || op.Actual.OwnMS == nil {
		return 0
	}
	return *op.Actual.OwnMS
}

// scaledCost corrects the estimated cost of op by what it really did, for plans that count rows but have no times.
func (op *Operator) scaledCost() float64 {
	if op.counted().Actual == nil || op.EstimatedRows == 0 {
		return op.Cost
	}
	cost, actual, expected := op.Cost, op.rows(), op.EstimatedRows
	if op.readsTable() { // its cost is for the pages, however many rows match
		cost *= op.executions() / max(1, op.EstimatedExecutions)
		return cost + max(0, actual-op.expectedRows())*msPerRowRead/msPerCostUnit
	}
	for _, child := range op.Children {
		actual, expected = actual+child.rows(), expected+child.EstimatedRows
	}
	// Much of a small cost is fixed, so further rows are added at a flat rate.
	return cost*min(1, actual/expected) + max(0, actual-expected)*msPerRowRead/msPerCostUnit
}

// counted returns op or, for a Compute Scalar, which often has no counters, the input whose rows it passes on.
func (op *Operator) counted() *Operator {
	for i := 0; i < maxPassedThrough && op.Actual == nil && op.Physical == opComputeScalar && len(op.Children) == 1; i++ {
		op = op.Children[0]
	}
	return op
}

// rows, executions and rowsRead give the actual figure where there is one, and otherwise the estimate.
func (op *Operator) rows() float64 {
	if op = op.counted(); op.Actual != nil {
		return op.Actual.Rows
	}
	return op.EstimatedRows
}

func (op *Operator) executions() float64 {
	if op = op.counted(); op.Actual == nil {
		return max(1, op.EstimatedExecutions)
	}
	if op.loop == nil {
		return min(1, op.Actual.Executions) // threads share one execution, and each counts it
	}
	return op.Actual.Executions
}

func (op *Operator) rowsRead() float64 {
	switch {
	case op.Actual != nil && op.Actual.RowsRead > 0:
		return op.Actual.RowsRead
	case op.Actual != nil && (op.Actual.OwnMS != nil || op.stoppedEarly): // a server that times operators also counts the rows read
		return op.Actual.Rows
	case op.Actual == nil && op.EstimatedRowsRead > 0:
		return op.EstimatedRowsRead
	case op.isScan():
		return max(op.TableRows*op.executions(), op.rows())
	}
	return op.rows()
}

// discarded is the part of the rows read that the predicate throws away.
func (op *Operator) discarded() float64 {
	return ratio(max(0, op.rowsRead()-op.rows()), op.rowsRead())
}

func (op *Operator) isScan() bool {
	return op.Physical == OpTableScan || strings.HasSuffix(op.Physical, OpIndexScan)
}

func (op *Operator) isSeek() bool { return strings.HasSuffix(op.Physical, OpIndexSeek) }

func (op *Operator) isLookup() bool { return op.Physical == OpKeyLookup || op.Physical == OpRidLookup }

func (op *Operator) readsTable() bool { return op.isScan() || op.isSeek() || op.isLookup() }

func (op *Operator) isEagerIndexSpool() bool {
	return op.Physical == OpIndexSpool && op.Logical == OpEagerSpool
}

// readsSystemTable reports whether op is the inside of a system view, which no user can index or rewrite.
func (op *Operator) readsSystemTable() bool {
	return op.table != nil && op.table.Object.Schema == "sys"
}

// inner returns the input that a Nested Loops runs for each outer row, and nil for other operators.
func (op *Operator) inner() *Operator {
	if op.Physical != OpNestedLoops || len(op.Children) < 2 {
		return nil
	}
	return op.Children[1]
}

// input returns the first input, looking through operators that only pass rows on. It is nil for a leaf.
func (op *Operator) input() *Operator {
	if len(op.Children) == 0 {
		return nil
	}
	return op.Children[0].source()
}

func (op *Operator) source() *Operator {
	for i := 0; i < maxPassedThrough && (op.Physical == opComputeScalar || op.Physical == opParallelism) && len(op.Children) > 0; i++ {
		op = op.Children[0]
	}
	return op
}

// tableName names the first table at or below op.
func (op *Operator) tableName() string {
	if op.table == nil {
		return ""
	}
	return op.table.Object.String()
}
