package plan

import "cmp"

func noJoinPredicate(a *analysis, op *Operator) {
	if !op.noJoinPredicate {
		return
	}
	inner := op.inner()
	if inner != nil && (op.correlated || op.Children[0].rows() <= op.executions() || inner.rows() <= inner.executions()) {
		a.add(NoJoinPredicate, op, 0,
			"The server marks this join as having no predicate. That is harmless here: one side has a single row, or the condition is applied further down.")
		return
	}
	stake := op.own + op.downstream
	if inner != nil {
		stake += inner.subtree
	}
	a.add(NoJoinPredicate, op, stake,
		"A join without a predicate pairs every row with every other and gives %s%s. Check for a missing ON condition.",
		op.count(op.rows(), "row"), a.spent(stake)).as(cause)
}

func hotNestedLoops(a *analysis, op *Operator) {
	const manyExecutions, manyRepeatedRows = 100_000, 1_000_000
	inner := op.inner()
	if inner == nil || inner.source().isLookup() || a.explained[inner] {
		return
	}
	rescans := inner.executions() >= 10 && inner.source().rowsRead() >= manyRepeatedRows && !inner.source().isSeek()
	if inner.executions() < manyExecutions && !rescans {
		return
	}
	advice := "For so many rows a hash or merge join is usually cheaper: filter the outer side earlier, or rewrite the subquery as a join."
	if outer := op.Children[0].counted(); outer.misestimate() >= wrongBy {
		advice = "The optimizer expected " + counted(outer.expectedRows(), "outer row") + ": fix that estimate first."
	} else if inner.table != nil && inner.table.isScan() {
		advice = "Index the join columns of " + inner.tableName() + "."
	}
	a.add(HotNestedLoops, op, (op.own+inner.subtree)*0.55, "Nested Loops runs its inner side, on %s, %s%s. %s",
		cmp.Or(inner.tableName(), "an intermediate result"), inner.count(inner.executions(), "time"), a.spent(op.own+inner.subtree), advice).
		about(inner.tableName()).as(symptom)
}

func manyToManyMerge(a *analysis, op *Operator) {
	if !op.manyToMany {
		return
	}
	stake, rows := op.own, op.rows()
	for _, child := range op.Children {
		rows = max(rows, child.rows())
		if in := child.source(); in.Physical == OpSort { // there only for the merge
			stake += in.own
		}
	}
	if rows >= manyRows {
		a.add(ManyToManyMerge, op, stake,
			"A many-to-many Merge Join on %s needs sorted inputs and replays duplicates from tempdb%s. "+
				"Make one side unique, with a unique index or by grouping first, or allow a hash join.",
			cmp.Or(op.Predicate, "keys that are not unique"), a.spent(stake)).as(matterOfDegree)
	}
}

// repeatedCTEs reads the names from the text, since a plan keeps no trace of them, and the cost from the tables read twice.
func repeatedCTEs(a *analysis) {
	names := repeatedNames(a.tokens)
	if len(names) == 0 {
		return
	}
	var again float64
	var costliest *Operator
	for _, op := range a.operators {
		// The first read of a table is needed anyway.
		if op.readsTable() && !op.isLookup() && a.reads[op.Object.String()].first != op {
			again += op.own
			if costliest == nil || op.own > costliest.own {
				costliest = op
			}
		}
	}
	if costliest != nil {
		a.add(RepeatedCte, costliest, again,
			"The CTE %s is used more than once, and each use runs it again: %s is read %s%s. Put its rows into a temporary table.",
			list(names), costliest.Object, counted(a.reads[costliest.Object.String()].count, "time"), a.spent(again))
	}
}
