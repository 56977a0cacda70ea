package plan

import (
	"strings"
)

// parallelCost is the estimated cost from which a server, by default, considers more than one thread.
const parallelCost = 5

func scalarFunctions(a *analysis) {
	const msPerCall = 0.02 // of a function whose own plan is not at hand
	const advice = "Write the logic into the query, or as an inline table-valued function."
	var calls float64
	for _, op := range a.operators {
		calls += op.calls() * float64(len(op.userFunctions))
	}
	if calls == 0 && a.udfMS > 0 {
		a.add(ScalarUdf, nil, a.udfMS, "Scalar functions took %s of %s. %s", duration(a.udfMS), duration(a.total), advice)
	}
	for _, op := range a.operators {
		for _, name := range op.userFunctions {
			stake, took := op.calls()*max(msPerCall, a.routines[name]*msPerCostUnit), ""
			if a.udfMS > 0 {
				stake, took = a.udfMS*ratio(op.calls(), calls), "; such functions took "+duration(a.udfMS)+" of "+duration(a.total)
			} else if a.measured {
				stake = min(stake, a.total)
			}
			a.add(ScalarUdf, op, stake, "The scalar function %s is called row by row, for %s%s. %s", name, op.count(op.calls(), "row"), took, advice).about(name)
		}
	}
}

// calls is how often op evaluates its expressions.
func (op *Operator) calls() float64 {
	switch {
	case len(op.userFunctions) == 0:
		return 0
	case op.Physical == OpFilter && len(op.Children) > 0:
		return op.Children[0].rows()
	case op.isSeek() && op.predicate == nil:
		return op.executions()
	}
	return op.rowsRead()
}

func forcedSerial(a *analysis) {
	if a.serialReason == "" || a.Cost < parallelCost || a.measured && a.total < criticalMS {
		return
	}
	stake, why := a.total*0.25, "Look for a scalar function, a write to a table variable, a cursor or a system table, and move it out of the costly part."
	switch reason := a.serialReason; {
	case reason == "MaxDOPSetToOne":
		stake, why = 0, "MAXDOP is 1, by a hint or a setting."
	case reason == "EstimatedDOPIsOne" || strings.Contains(reason, "Edition"):
		stake, why = 0, "This server has no more to give."
	case strings.Contains(reason, "UserDefinedFunction"):
		why = "Replace the scalar function, which may also be in a computed column or a constraint."
	}
	a.add(ForcedSerial, nil, stake, "The statement has an estimated cost of %s, but must run on one thread (%s). %s", number(a.Cost), a.serialReason, why)
}

func parallelSkew(a *analysis) {
	var worst *Operator
	var stake float64
	for _, op := range a.operators {
		// The input of an eager index spool is always read by one thread, which that finding says.
		spooled := op.parent != nil && op.parent.isEagerIndexSpool()
		if op.workers < 2 || spooled || op.rowsRead() < 10*manyRows || op.busiestShare < max(0.5, 1.8/op.workers) {
			continue
		}
		stake += op.own * (1 - 1/(op.workers*op.busiestShare))
		if worst == nil || op.own > worst.own {
			worst = op
		}
	}
	if worst != nil {
		a.skewed = stake >= a.total*criticalShare
		a.add(ParallelSkew, worst, stake,
			"One of %s handles %s of the %s at %s, while the others wait. Look for a join key with one dominant value, or a loop with very few outer rows.",
			counted(worst.workers, "thread"), percent(worst.busiestShare), counted(worst.rowsRead(), "row"), worst.label())
	}
}

func ineffectiveParallelism(a *analysis) {
	if !a.parallel || a.threads < 2 || a.skewed || a.CPUMS == nil || a.ElapsedMS == nil || *a.ElapsedMS < criticalMS {
		return
	}
	busy := *a.CPUMS / *a.ElapsedMS
	if efficiency := (busy - 1) / (a.threads - 1); efficiency < 0.2 {
		a.add(IneffectiveParallelism, nil, a.total*0.3,
			"With %s the statement used %s of CPU in %s, so on average %.1f were busy. Look for waits, a spool or spill, or a part that runs on one thread.",
			counted(a.threads, "thread"), duration(*a.CPUMS), duration(*a.ElapsedMS), busy)
	}
}

func highCompileCost(a *analysis) {
	const smallSearchKB = 2 << 10
	if a.compileMS < criticalMS && a.compileKB < largeGrant {
		return
	}
	// A cached plan is compiled once, so only a part of the time counts.
	stake, advice := a.compileMS/2, "Use parameters so that the plan is reused, shorten long IN lists, or split the query."
	if a.compileKB < smallSearchKB {
		stake, advice = 0, "With so little memory, the time probably went into building statistics, which happens once."
	}
	a.add(HighCompileCost, nil, stake, "Compiling took %s of CPU and %s of memory. %s", duration(a.compileMS), size(a.compileKB), advice)
}

func optimizerGaveUp(a *analysis) {
	const advice = "so a better plan may exist. Split the query with a temporary table, or remove joins and nested views that it does not need."
	switch a.earlyStop {
	case "TimeOut":
		a.add(OptimizerGaveUp, nil, a.total*0.12, "The optimizer used up its search budget, "+advice)
	case "MemoryLimitExceeded":
		a.add(OptimizerGaveUp, nil, a.total*0.5, "The optimizer ran out of memory, "+advice).atLeast = SeverityWarning
	}
}

// waitKind describes the waits whose names start with prefix.
type waitKind struct {
	prefix string
	// weight is 0 for threads that wait for each other, which every parallel plan has, and for what another rule reports.
	weight    float64
	oneThread bool // the time is not a sum over all threads
	advice    string
}

var waitKinds = [...]waitKind{
	{prefix: "CX"}, {prefix: "HT"}, {prefix: "BMP"}, {prefix: "BPSORT"}, {prefix: "EXECSYNC"}, {prefix: "RESOURCE_SEMAPHORE"},
	{"LCK_", 1, true, "Another transaction blocked it: find that one, or read from a snapshot."},
	{"ASYNC_NETWORK_IO", 0.6, true, "The client was slow to take the rows: return fewer, or read them faster."},
	{"PAGEIOLATCH_", 0.6, false, "Its pages came from disk: read fewer, or measure again with a warm cache."},
	{"IO_COMPLETION", 0.6, false, "That is usually a spill to tempdb."},
	{"SOS_SCHEDULER_YIELD", 0.6, false, "It had to share its CPUs: the server was busy."},
	{"WRITELOG", 1, true, "The transaction log is slow: write less, or in fewer transactions."},
	{"LOG", 0.6, false, "The transaction log is slow or throttled: write less."},
	{"PAGELATCH_", 0.6, false, "Sessions compete for the same pages, often in tempdb."},
	{"", 0.5, false, "The time is lost outside the plan's own work."},
}

func dominantWait(a *analysis) {
	var longest wait
	var longestKind waitKind
	for _, w := range a.waits {
		for _, kind := range &waitKinds {
			if !strings.HasPrefix(w.kind, kind.prefix) {
				continue
			}
			if !kind.oneThread {
				w.ms /= max(1, a.threads)
			}
			if kind.weight > 0 && w.ms > longest.ms {
				longest, longestKind = w, kind
			}
			break
		}
	}
	if longest.ms >= 2*warningMS && longest.ms >= a.total/4 {
		a.add(DominantWait, nil, longest.ms*longestKind.weight, "The statement waited about %s of %s on %s. %s",
			duration(longest.ms), duration(max(a.total, longest.ms)), longest.kind, longestKind.advice)
	}
}
