package plan

import (
	"math"
	"slices"
	"strings"
)

// wrongBy is the factor from which an estimate counts as wrong.
const wrongBy = 10

// expectedRows is the estimate for the executions that took place: a wrong count of those is the outer input's fault.
func (op *Operator) expectedRows() float64 {
	if op.loop == nil {
		return op.EstimatedRows
	}
	return op.EstimatedRows / max(1, op.EstimatedExecutions) * op.executions()
}

// misestimate returns actual rows over expected rows, and 1 where the two cannot be compared or both are few.
func (op *Operator) misestimate() float64 {
	if op = op.counted(); op.Actual == nil || op.EstimatedRows == 0 || op.Actual.Executions == 0 {
		return 1
	}
	actual, expected := max(1, op.Actual.Rows), max(1, op.expectedRows())
	if max(actual, expected) < manyRows {
		return 1
	}
	// The optimizer never expects less than a row, and does not count on a bitmap or on a consumer that stops.
	if actual < expected && (op.stoppedEarly || expected <= op.executions()*1.01 || op.predicate.findTest((*expression).isBitmapProbe) != nil) {
		return 1
	}
	return actual / expected
}

func isWrong(misestimate float64) bool { return misestimate >= wrongBy || misestimate <= 1.0/wrongBy }

// doubt is the time that hangs on the estimate of op being wrong. It is nothing where a run has proved it right.
func (a *analysis) doubt(op *Operator) float64 {
	reach := op.own + op.downstream
	switch off := op.misestimate(); {
	case op.Actual == nil:
		return reach * 0.15
	case off >= wrongBy:
		return reach
	case isWrong(off): // a plan made for many rows does little harm with few
		return op.downstream * 0.15
	}
	return 0
}

// estimate compares the expected rows with the actual ones, where those are known.
func (op *Operator) estimate() string {
	if op.Actual == nil {
		return op.label() + " is expected to return " + counted(op.EstimatedRows, "row")
	}
	return op.label() + " returned " + counted(op.Actual.Rows, "row") + " against an estimate of " + number(op.expectedRows())
}

// addEstimateCause records why the estimate of op cannot be trusted.
func (a *analysis) addEstimateCause(kind Type, op *Operator, why, advice string) *finding {
	a.blamed[op] = true
	return a.add(kind, op, a.doubt(op), "%s: %s. %s", why, op.estimate(), advice)
}

// startsMisestimate reports whether the estimate of op is wrong, and not merely because that of an input is.
func (op *Operator) startsMisestimate() bool {
	off := op.misestimate()
	if op.Actual == nil || !isWrong(off) || op.Physical == opParallelism || strings.HasSuffix(op.Physical, "Spool") {
		return false
	}
	return !slices.ContainsFunc(op.Children, func(child *Operator) bool {
		child = child.counted()
		return off > 1 && child.rows() >= child.expectedRows()*3 || off < 1 && child.rows() <= child.expectedRows()/3
	})
}

func estimateMismatch(a *analysis, op *Operator) {
	if a.blamed[op] || !op.startsMisestimate() || op.misestimate() < 1 && a.doubt(op) < warningMS {
		return
	}
	a.add(EstimateMismatch, op, a.doubt(op)*0.6,
		"%s, for which the steps above it were planned. Update the statistics, simplify the predicate, or put this step into a temporary table.",
		op.estimate()).as(matterOfDegree)
}

// uncertainVariable reports the three ways in which a variable misleads the optimizer.
func uncertainVariable(a *analysis, op *Operator) {
	if !op.readsTable() || len(a.variables) == 0 && !strings.Contains(op.Seek+op.Predicate, "@") {
		return
	}
	var changed, unknown []string
	for _, test := range []*expression{op.seek, op.predicate} {
		test.each(func(x *expression) {
			if x.kind != exprVariable {
				return
			}
			if v := a.variables[x.name]; v.changed {
				changed = append(changed, x.name)
			} else if !v.sniffed {
				unknown = append(unknown, x.name)
			}
		})
	}
	wrong := isWrong(op.misestimate())
	switch {
	case len(changed) > 0 && wrong:
		a.addEstimateCause(ParameterSniffing, op, "The plan was compiled for another value of "+list(distinct(changed)),
			"Add OPTION (RECOMPILE), or an index that serves common and rare values alike.")
	case len(unknown) == 0 || !wrong && op.expectedRows() <= max(1, op.executions()): // a unique key needs no value
	case a.optimizesForUnknown:
		a.addEstimateCause(OptimizeForUnknown, op, "OPTIMIZE FOR UNKNOWN hides the value of "+list(distinct(unknown))+" from the optimizer",
			"Remove the hint, name a typical value in it, or use OPTION (RECOMPILE).")
	default:
		a.addEstimateCause(LocalVariable, op, "The optimizer did not see the value of "+list(distinct(unknown))+", as happens with a local variable",
			"Pass it as a parameter, or add OPTION (RECOMPILE).")
	}
}

// guessedEstimate knows the fixed parts of a table that the optimizer assumes when statistics cannot help.
func guessedEstimate(a *analysis, op *Operator) {
	filters := op.isScan() && op.filtersRows() || op.isSeek()
	if !filters || a.blamed[op] || op.TableRows < manyRows {
		return
	}
	part := op.EstimatedRows / max(1, op.EstimatedExecutions) / op.TableRows
	for _, guess := range [...]float64{0.3, 0.164317, 0.1, 0.09} {
		if math.Abs(part/guess-1) < 0.0001 && (op.Actual == nil || math.Abs(op.misestimate()-1) > 0.5) {
			a.addEstimateCause(GuessedEstimate, op, "The optimizer assumed that "+percent(guess)+" of the table matches, one of its fixed guesses",
				"Compare bare columns with parameters or constants, so that it can use statistics.").stake *= 0.7
		}
	}
}

func noStatistics(a *analysis, op *Operator) {
	columns := op.withNoStatistics
	if op == a.Root {
		columns = slices.Concat(columns, a.columnsWithNoStatistics)
	}
	if len(columns) == 0 {
		return
	}
	var names []string
	for _, column := range columns {
		names = append(names, column.String())
	}
	a.addEstimateCause(NoStatistics, op, "Statistics are missing or stale on "+list(distinct(names)),
		"Create or update them, and turn on AUTO_CREATE_STATISTICS and AUTO_UPDATE_STATISTICS.").about(columns[0].table.String())
}

func rowGoal(a *analysis, op *Operator) {
	withGoal := op.EstimatedRows / max(1, op.EstimatedExecutions)
	if op.rowsWithoutGoal < withGoal*wrongBy || op.rowsWithoutGoal == 0 {
		return
	}
	stake, outcome := op.own*0.3, op.reading()
	switch {
	case op.misestimate() > 1 && op.startsMisestimate():
		a.blamed[op] = true
		stake, outcome = a.doubt(op)*0.7, "returned "+number(op.rows())
	case !op.isWasteful(): // the bet is safe, or was won
		return
	}
	a.add(RowGoal, op, stake,
		"TOP, EXISTS or FAST made the optimizer plan for %s instead of %s from %s, which %s%s. "+
			"If matches are rare or come late, try OPTION (USE HINT ('DISABLE_OPTIMIZER_ROWGOAL')).",
		counted(withGoal, "row"), number(op.rowsWithoutGoal), op.label(), outcome, a.spent(op.own)).as(symptom)
}

func tableVariable(a *analysis, op *Operator) {
	switch {
	case !strings.HasPrefix(op.Object.Table, "@"):
	case op.readsTable():
		a.addEstimateCause(TableVariable, op, "A table variable has no column statistics", "For more than a few hundred rows, use a temporary table.")
	case a.Cost >= parallelCost:
		a.add(TableVariable, op, a.total*0.3,
			"Writing to the table variable %s keeps the whole statement on one thread. Use a temporary table.", op.Object.Table)
	}
}

func tableValuedFunction(a *analysis, op *Operator) {
	if op.Physical != opFunction {
		return
	}
	if op.Object.Schema == "" || op.Object.Schema == "sys" { // built in, such as STRING_SPLIT or OPENJSON
		if op.misestimate() >= wrongBy {
			a.addEstimateCause(TableValuedFunction, op, "The optimizer guesses how many rows a function returns", "Put its rows into a temporary table first.")
		}
		return
	}
	stake := max(op.own, a.doubt(op), a.routines[op.Object.String()]*msPerCostUnit*op.executions())
	if reader := a.reads[op.Object.String()].costliest; reader != nil { // a scan reads what the function has stored
		a.blamed[reader] = true
		stake = max(stake, a.doubt(reader))
	}
	took := ""
	if hidden := a.total - a.Root.subtree; op.interleaved && hidden > stake { // it ran before the operators' clocks started
		stake, took = hidden, " ("+duration(hidden)+" are in no operator)"
	}
	a.blamed[op] = true
	a.add(TableValuedFunction, op, stake,
		"%s is a multi-statement function, called %s: the plan does not show its work%s, and its rows have no statistics. "+
			"Rewrite it as an inline function, or put its rows into a temporary table.", op.Object, op.count(op.executions(), "time"), took)
}
