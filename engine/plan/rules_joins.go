package plan

import (
	"cmp"
	"strings"
	"unicode"
)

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
	names := repeatedNames(a.words)
	if len(names) == 0 {
		return
	}
	var again float64
	var costliest *Operator
	for _, op := range a.operators {
		// The first read of a table is needed anyway.
		if readers := a.readers[op.Object.String()]; op.readsTable() && !op.isLookup() && readers[0] != op {
			again += op.own
			if costliest == nil || op.own > costliest.own {
				costliest = op
			}
		}
	}
	if costliest != nil {
		a.add(RepeatedCte, costliest, again,
			"The CTE %s is used more than once, and each use runs it again: %s is read %s%s. Put its rows into a temporary table.",
			list(originalCase(a.Text, names)), costliest.Object, counted(float64(len(a.readers[costliest.Object.String()])), "time"), a.spent(again))
	}
}

// originalCase returns upper-case words as text spells them.
func originalCase(text string, names []string) []string {
	spelled := map[string]string{}
	for _, word := range splitWords(text) {
		spelled[strings.ToUpper(word)] = word
	}
	for i, name := range names {
		names[i] = cmp.Or(spelled[name], name)
	}
	return names
}

// repeatedNames returns the CTEs that are read more than once. A recursive one's use of itself does not count.
func repeatedNames(words []string) (names []string) {
	uses := map[string]int{}
	defining, depth := "", 0
	for i := 1; i < len(words); i++ {
		word, before := words[i], words[i-1]
		switch {
		case word == "(":
			depth++
		case word == ")":
			if depth--; depth == 0 && (i+1 == len(words) || words[i+1] != "AS") {
				defining = ""
			}
		case depth == 0 && (before == "WITH" || before == ",") && startsDefinition(words[i+1:]):
			defining, uses[word] = word, 0
		case word != defining && (before == "FROM" || before == "JOIN" || before == "APPLY" || before == ","):
			if n, isCTE := uses[word]; isCTE {
				if uses[word]++; n == 1 {
					names = append(names, word)
				}
			}
		}
	}
	return names
}

// startsDefinition matches "AS (", perhaps after a list of columns.
func startsDefinition(words []string) bool {
	if len(words) > 0 && words[0] == "(" {
		i := 1
		for i < len(words) && words[i] != ")" && words[i] != "(" {
			i++
		}
		words = words[min(i+1, len(words)):]
	}
	return len(words) >= 2 && words[0] == "AS" && words[1] == "("
}

func words(text string) []string { return splitWords(strings.ToUpper(text)) }

// splitWords splits SQL without literals and comments into names, commas and parentheses. A dotted name is one word.
func splitWords(text string) []string {
	text = wordSpacer.Replace(text)
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ';' })
}

var wordSpacer = strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ", "[", "", "]", "", `"`, "")
