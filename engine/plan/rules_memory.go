package plan

import "cmp"

const (
	pageKB     = 8
	largeGrant = 100 << 10 // KB
	hugeGrant  = 1 << 20   // KB: enough to make other queries queue
)

func spilled(a *analysis, op *Operator) {
	if op.spill == nil {
		return
	}
	amount := ""
	if op.spill.pages > 0 {
		amount = " " + size(op.spill.pages*pageKB)
	}
	advice := "Sort or hash fewer and narrower rows, or add an index that supplies the order."
	switch {
	case op.Physical == opParallelism:
		advice = "Threads that must keep an order blocked each other: try a hash join in place of a merge join, or a lower MAXDOP."
	case len(op.Children) > 0 && op.Children[0].misestimate() >= 2:
		in := op.Children[0].counted()
		advice = "Its memory was sized for " + counted(in.expectedRows(), "row") + " and " + number(in.rows()) + " came: fix that estimate first."
	}
	stake := op.own
	if !a.measured { // the cost leaves the spill out
		stake = max(stake, op.spill.pages*0.1)
	}
	f := a.add(Spill, op, stake, "%s spilled%s to tempdb%s. %s", op.label(), amount, a.spent(op.own), advice)
	if op.spill.pages*pageKB >= largeGrant || op.spill.level > 2 {
		f.atLeast = SeverityWarning
	}
}

func excessiveGrant(a *analysis) {
	const advice = "Select fewer or narrower columns through sorts and hashes, fix high estimates, or set MAX_GRANT_PERCENT."
	g := a.grant
	switch {
	case g.usedKB != nil && (g.markedExcessive || g.grantedKB >= largeGrant && *g.usedKB < g.grantedKB/10):
		f := a.add(ExcessiveGrant, nil, 0, "The statement reserved %s of memory and used %s; other queries cannot have the rest. %s",
			size(g.grantedKB), size(*g.usedKB), advice)
		if g.grantedKB >= hugeGrant {
			f.atLeast = SeverityWarning
		}
	case g.grantedKB == 0 && g.wantedKB >= hugeGrant:
		a.add(ExcessiveGrant, nil, 0, "The statement will ask for %s of memory. %s", size(g.wantedKB), advice)
	}
}

func grantWait(a *analysis) {
	ms := a.grant.waitSeconds * 1000
	for _, w := range a.waits {
		if w.kind == "RESOURCE_SEMAPHORE" {
			ms = w.ms
		}
	}
	if ms > 0 {
		a.add(GrantWait, nil, ms, "The statement waited %s for memory before it could start. Shrink its grant, or those of the queries that run beside it.", duration(ms))
	}
}

func eagerIndexSpool(a *analysis, op *Operator) {
	if !op.isEagerIndexSpool() {
		return
	}
	from := ""
	if in := op.input(); in != nil && in.rowsRead() > 0 {
		from = " from " + in.count(max(in.rows(), in.TableRows), "row")
		a.explainBelow(in)
	}
	if op.loop != nil && op.subtree >= op.loop.inner().subtree/2 {
		a.explained[op.loop.inner()] = true
	}
	f := a.add(EagerIndexSpool, op, op.subtree,
		"Each run builds a temporary index on %s%s, on one thread, and throws it away%s. Create a permanent one.",
		cmp.Or(op.tableName(), "an intermediate result"), from, a.spent(op.subtree))
	if f.index = op.SpoolIndex; f.index != nil {
		f.MissingIndexStatement = f.index.CreateStatement()
	}
}

func ineffectiveSpool(a *analysis, op *Operator) {
	// A spool above a Segment holds the rows of one group, and is no cache.
	if op.Logical != opLazySpool || op.loop == nil || op.input() == nil || op.input().Physical == "Segment" {
		return
	}
	refills := op.Children[0].executions()
	reuses := max(0, op.executions()-refills)
	if refills >= manyRows && reuses < 5*refills {
		a.add(IneffectiveSpool, op, op.own,
			"%s caches the inner side of a loop, but is refilled %s and reused %s%s. Index the inner table, or try OPTION (NO_PERFORMANCE_SPOOL).",
			op.label(), op.count(refills, "time"), counted(reuses, "time"), a.spent(op.own))
	}
}
