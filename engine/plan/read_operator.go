package plan

import (
	"slices"
	"strings"
	"sync"
)

const (
	opComputeScalar = "Compute Scalar"
	opParallelism   = "Parallelism"
	opFunction      = "Table-valued function"
	opLazySpool     = "Lazy Spool"
)

// operatorFacts is what showplan says of an operator beyond the exported fields.
type operatorFacts struct {
	subtreeCost      float64
	rowsWithoutGoal  float64 // the estimate for one execution, had there been no row goal
	seek, predicate  *expression
	fetched          []string // the columns that a lookup returns
	userFunctions    []string
	withNoStatistics []*expression
	spill            *spill

	columnstore, startup, manyToMany, correlated, noJoinPredicate bool
	definesFromColumns                                            bool // a Compute Scalar that reads a table's column
	rowCountTop                                                   bool // a Top that only enforces SET ROWCOUNT
	rangeFunction                                                 string

	timing
}

// timing is what the per-thread counters say beyond Actual.
type timing struct {
	subtreeMS             float64
	workers, busiestShare float64 // threads, and the part of the rows that the busiest handled
	interleaved           bool    // a function that ran while the plan was compiled
	stoppedEarly          bool    // its consumer did not ask for all its rows
}

type spill struct{ level, pages float64 }

// planContext is what the operators of one QueryPlan share while they are read.
type planContext struct {
	defined        definitions
	exclusiveTimes bool // row mode too leaves the children's time out
}

func readOperator(e *element, plan *planContext) *Operator {
	executions := 1 + e.number("EstimateRebinds") + e.number("EstimateRewinds")
	op := &Operator{
		ID: int(min(e.number("NodeId"), 1e9)), Physical: e.text("PhysicalOp"), Logical: e.text("LogicalOp"),
		EstimatedRows: e.number("EstimateRows") * executions, EstimatedRowsRead: e.number("EstimatedRowsRead") * executions,
		EstimatedExecutions: executions, TableRows: e.number("TableCardinality"),
	}
	op.subtreeCost, op.rowsWithoutGoal = e.number("EstimatedTotalSubtreeCost"), e.number("EstimateRowsWithoutRowGoal")
	for c := range e.children() {
		switch c.name {
		case "Warnings":
			op.readWarnings(c)
		case "OutputList", "RunTimeInformation", "RunTimePartitionSummary", "MemoryFractions", "InternalInfo":
		default:
			op.readDetail(c, plan)
		}
	}
	op.Seek, op.Predicate = op.seek.String(), op.predicate.String()
	op.Cost = op.subtreeCost
	for _, child := range op.Children {
		op.Cost = max(0, op.Cost-child.subtreeCost)
	}
	op.readCounters(e.child("RunTimeInformation"), e.raw("EstimatedExecutionMode"), plan.exclusiveTimes)
	switch {
	case op.isLookup():
		op.fetched = columnNames(e.child("OutputList"))
	case op.isEagerIndexSpool():
		op.SpoolIndex = spoolIndex(op.seek, columnNames(e.child("OutputList")), op.input())
	}
	return op
}

func columnNames(list *element) (names []string) {
	for reference := range list.children() {
		if reference.has("Table") {
			names = append(names, reference.identifier("Column"))
		}
	}
	return names
}

func (op *Operator) readWarnings(warnings *element) {
	op.noJoinPredicate = warnings.flag("NoJoinPredicate")
	op.withNoStatistics = columnsLackingStatistics(warnings)
	for w := range warnings.children() {
		switch w.name {
		case "SpillToTempDb", "SortSpillDetails", "HashSpillDetails", "ExchangeSpillDetails", "SpillOccurred":
			if op.spill == nil {
				op.spill = &spill{}
			}
			op.spill.level = max(op.spill.level, w.number("SpillLevel"))
			op.spill.pages += w.number("WritesToTempDb")
		}
	}
}

// readDetail reads the element that is particular to the operator's kind, such as IndexScan or NestedLoops.
func (op *Operator) readDetail(detail *element, plan *planContext) {
	if detail.name == "IndexScan" && detail.flag("Lookup") && op.Physical != OpRidLookup {
		op.Physical, op.Logical = OpKeyLookup, OpKeyLookup
	}
	op.columnstore = detail.raw("Storage") == "ColumnStore"
	op.startup, op.manyToMany = detail.flag("StartupExpression"), detail.flag("ManyToMany")
	op.rowCountTop = detail.flag("RowCount")
	op.Object = readObject(detail.child("Object"))
	var seeks, tests []*expression
	for c := range detail.children() {
		switch c.name {
		case "Predicate", "ProbeResidual", "BuildResidual", "Residual":
			if test := readExpression(c); test != nil {
				tests = append(tests, test)
			}
		case "SeekPredicates":
			for alternative := range c.children() {
				seeks = appendSeek(seeks, alternative)
			}
		case "SeekPredicate", "SeekPredicateNew":
			seeks = appendSeek(seeks, c)
		case "OuterReferences":
			op.correlated = c.first != nil
		}
	}
	op.seek = joined("OR", seeks)
	detail.walk(func(e *element) bool {
		if e.name == "RelOp" { // an input, or a subquery in an expression
			op.Children = append(op.Children, readOperator(e, plan))
			return false
		}
		op.noteCall(e)
		return true
	})
	op.predicate = plan.defined.expand(joined("AND", tests))
	if op.Physical == opComputeScalar {
		plan.defined.add(detail.child("DefinedValues"))
	}
}

// noteCall records the parts of the operator's expressions that matter wherever they stand.
func (op *Operator) noteCall(e *element) {
	switch e.name {
	case "UserDefinedFunction":
		if name := routineName(e, "FunctionName"); len(op.userFunctions) < maxListed && !slices.Contains(op.userFunctions, name) {
			op.userFunctions = append(op.userFunctions, name)
		}
	case "Intrinsic":
		if name := e.raw("FunctionName"); name == rangeOfMismatchedTypes || name == rangeThroughConvert {
			op.rangeFunction = strings.Clone(name)
		}
	case "Identifier":
		op.definesFromColumns = op.definesFromColumns || op.Physical == opComputeScalar && e.child("ColumnReference").has("Table")
	}
}

// definitions holds the values that Compute Scalars define, so that a predicate on Expr1002 can say what it tests.
type definitions map[string]func() *expression

func (d definitions) add(values *element) {
	const maxElements = 100 // the rules visit a definition at each use
	for value := range values.children() {
		elements := 0
		value.walk(func(*element) bool { elements++; return elements <= maxElements })
		if elements <= maxElements && value.child("ScalarOperator") != nil {
			d[value.child("ColumnReference").raw("Column")] = sync.OnceValue(func() *expression { return readExpression(value) })
		}
	}
}

// expand replaces the computed values in x by their definitions, one level deep.
func (d definitions) expand(x *expression) *expression {
	if x == nil {
		return nil
	}
	if definition := d[x.name]; definition != nil && x.kind == exprComputed {
		return definition()
	}
	for i, arg := range x.args {
		x.args[i] = d.expand(arg)
	}
	return x
}

// appendSeek adds one way into an index, as the comparisons of its keys.
func appendSeek(seeks []*expression, seek *element) []*expression {
	var tests []*expression
	seek.walk(func(e *element) bool {
		if e.name != "Prefix" && e.name != "StartRange" && e.name != "EndRange" {
			return e.name != "RelOp"
		}
		columns := readColumns(e.child("RangeColumns"))
		for value := range e.child("RangeExpressions").children() {
			if len(columns) > 0 {
				args := []*expression{columns[0], readScalar(value)}
				tests = append(tests, &expression{kind: exprCompare, name: operatorSymbol(e.raw("ScanType")), args: args})
				columns = columns[1:]
			}
		}
		return false
	})
	if len(tests) == 0 {
		return seeks
	}
	return append(seeks, joined("AND", tests))
}

// spoolIndex returns the index that a spool builds, if it is one on plain columns of the table that feeds it.
func spoolIndex(seek *expression, output []string, source *Operator) *Index {
	if seek == nil || source == nil || !source.readsTable() {
		return nil
	}
	table := source.Object
	index := &Index{Database: table.Database, Schema: table.Schema, Table: table.Table, Include: output}
	computedKey := seek.findTest(func(test *expression) bool {
		switch {
		case test.kind != exprCompare:
		case !test.args[0].isOf(table):
			return true
		case test.name == "=":
			index.Equality = append(index.Equality, test.args[0].name)
		default:
			index.Inequality = append(index.Inequality, test.args[0].name)
		}
		return false
	})
	if computedKey != nil {
		return nil
	}
	return index
}

// readCounters sums the threads' counters. Threads run side by side, so the elapsed time is that of the slowest.
func (op *Operator) readCounters(threads *element, mode string, exclusiveTimes bool) {
	for _, child := range op.Children {
		op.subtreeMS += child.subtreeMS
	}
	if threads == nil || threads.first == nil {
		return
	}
	op.Actual = &Actual{}
	var elapsed, cpu, ends, busiest float64
	timed := false
	for t := range threads.children() {
		rows, read := t.number("ActualRows"), t.number("ActualRowsRead")
		op.Actual.Rows += rows
		op.Actual.RowsRead += read
		op.Actual.Executions += t.number("ActualExecutions")
		op.Actual.LogicalReads += t.number("ActualLogicalReads") + t.number("ActualLobLogicalReads")
		ends += t.number("ActualEndOfScans")
		cpu += t.number("ActualCPUms")
		busiest = max(busiest, rows, read)
		op.interleaved = op.interleaved || t.flag("IsInterleavedExecuted")
		timed = timed || t.has("ActualElapsedms")
		// Beside workers, thread 0 only coordinates, and its clock runs for the whole statement.
		if t.number("Thread") > 0 || threads.first.next == nil {
			op.workers++
			elapsed = max(elapsed, t.number("ActualElapsedms"))
			if t.has("ActualExecutionMode") {
				mode = t.raw("ActualExecutionMode")
			}
		}
	}
	op.busiestShare = ratio(busiest, max(op.Actual.Rows, op.Actual.RowsRead))
	op.stoppedEarly = mode != "Batch" && ends < op.Actual.Executions
	if timed {
		op.setOwnTime(elapsed, cpu, exclusiveTimes || mode == "Batch")
	}
}

// setOwnTime separates the operator's time from its children's: row mode counts theirs in, batch mode does not.
func (op *Operator) setOwnTime(elapsed, cpu float64, exclusive bool) {
	if exclusive {
		op.Actual.OwnMS = &elapsed
		op.subtreeMS += elapsed
		return
	}
	own := max(0, elapsed-op.subtreeMS)
	if op.Physical == opParallelism && op.spill == nil {
		// An exchange's clock also runs while it waits for its consumers, so only its CPU time is its own.
		own = min(own, ratio(cpu, op.workers))
	}
	op.Actual.OwnMS = &own
	op.subtreeMS = max(op.subtreeMS, elapsed)
}
