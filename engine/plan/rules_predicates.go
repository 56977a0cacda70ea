package plan

import (
	"cmp"
	"slices"
	"strings"
)

// The functions with which the server works out a seek's range at run time.
const (
	rangeOfMismatchedTypes = "GetRangeWithMismatchedTypes"
	rangeThroughConvert    = "GetRangeThroughConvert"
)

// lostSeek returns the operator that reads too much because of the predicate of op, and the time that this wastes.
// It is nil where no seek was to be had, or none would have read less.
func (op *Operator) lostSeek() (reader *Operator, ms float64) {
	switch {
	case op.readsSystemTable():
	case op.isScan(), op.isSeek() && op.discarded() >= 0.5:
		return op, op.waste()
	case op.Physical == OpFilter && op.input() != nil && op.input().isScan():
		return op.input(), op.subtree * max(0, 1-ratio(op.rows(), op.input().rows()))
	case op.inner() != nil && op.inner().table != nil && op.inner().table.isScan():
		return op.inner().table, op.own + op.inner().subtree
	}
	return nil, 0
}

// addLostSeek records a predicate that stops a seek.
func (a *analysis) addLostSeek(kind Type, op *Operator, what, advice string) *finding {
	reader, ms := op.lostSeek()
	if ms >= reader.own/4 {
		a.explained[reader] = true
	}
	effect := reader.label() + " " + reader.reading()
	if inner := op.inner(); inner != nil {
		effect = "the join tests " + inner.count(inner.rows(), "row") + " of " + reader.Object.String()
	}
	return a.add(kind, op, ms, "%s, so %s%s. %s", what, effect, a.spent(max(ms, reader.own)), advice).
		about(reader.Object.String()).as(cause)
}

func (x *expression) convertsColumn() bool {
	return x.kind == exprConvert && len(x.args) > 0 && x.args[0].isColumn()
}

func implicitConversions(a *analysis) {
	marked, placed := map[string]bool{}, map[string]bool{}
	for _, c := range a.conversions {
		marked[c.column] = true
	}
	for _, op := range a.operators {
		// Widening a number or a date is harmless. A change to Unicode or sql_variant is not, marked or not.
		convert := op.predicate.findOperand(func(x, _ *expression) bool {
			return x.convertsColumn() && x.implicit &&
				(marked[x.args[0].name] || op.isScan() && slices.Contains([]string{"nvarchar", "nchar", "sql_variant"}, x.name))
		})
		if convert != nil {
			placed[convert.args[0].name] = true
			a.addConversion(op, convert)
		}
	}
	a.addMarkedConversions(slices.DeleteFunc(slices.Clone(a.conversions), func(c conversion) bool { return placed[c.column] }))
}

func (a *analysis) addConversion(op *Operator, convert *expression) {
	column := convert.args[0]
	what := "The column " + column.String() + " is converted to " + convert.name + " in every row"
	dbType, advice := conversionAdvice(convert.name)
	againstColumn := op.predicate.findOperand(func(x, other *expression) bool { return x == convert && other.find((*expression).isColumn) != nil })
	if againstColumn != nil {
		dbType, advice = "", "Give the two columns the same type, or cast the one from the smaller table."
	}
	if reader, _ := op.lostSeek(); reader != nil && column.isOf(reader.Object) {
		a.addLostSeek(ImplicitConversion, op, what, advice).DBType = dbType
		return
	}
	a.add(ImplicitConversion, op, max(op.own/2, a.doubt(op)), "%s at %s, which can prevent a seek and spoil the estimate. %s", what, op.label(), advice).
		about(column.table.String()).DBType = dbType
}

// conversionAdvice works back from the type that a column is converted to. The plan does not give the column's own.
func conversionAdvice(toType string) (dbType, advice string) {
	switch toType {
	case "nvarchar", "nchar":
		return "AnsiString", "Pass the value as varchar: dbType AnsiString, or a literal without N."
	case "int", "bigint", "smallint", "tinyint":
		return "AnsiString", "If the column holds text, pass the value as text: dbType AnsiString (String for nvarchar), or a quoted literal."
	}
	return "", "Pass the value with the column's own type as its dbType, or cast the value instead."
}

// addMarkedConversions reports, as one finding, the server's marks that are in no operator's comparison.
func (a *analysis) addMarkedConversions(marks []conversion) {
	if len(marks) == 0 {
		return
	}
	var names []string
	for _, c := range marks {
		if c.column != "" {
			names = append(names, c.column+" to "+c.toType)
		}
	}
	what := cmp.Or(list(distinct(names)), "an expression")
	i := slices.IndexFunc(marks, func(c conversion) bool { return c.stopsSeek })
	if i < 0 {
		a.add(ImplicitConversion, nil, 0, "The server warns that converting %s may affect its estimates. That matters only in a filter or a join.", what)
		return
	}
	dbType, advice := conversionAdvice(marks[i].toType)
	if marks[i].explicit {
		dbType, advice = "", "Convert the value that it is compared with instead."
	}
	a.add(ImplicitConversion, nil, a.total*0.2, "The server warns that converting %s may prevent a seek. %s", what, advice).DBType = dbType
}

func typeMismatchSeek(a *analysis, op *Operator) {
	if op.rangeFunction == "" {
		return
	}
	seek, join := op, op
	for steps := 0; !seek.isSeek(); steps++ { // the range is computed on the outer side of a loop, a few operators down
		if join = join.parent; join == nil || steps == 8 {
			return
		}
		if inner := join.inner(); inner != nil && inner.table != nil {
			seek = inner.table
		}
	}
	advice := "Pass the value with the column's own type as its dbType."
	if op.rangeFunction == rangeThroughConvert {
		advice = "Pass the value with the column's own type (dbType AnsiString for varchar), and do not cast the column."
	}
	a.add(TypeMismatchSeek, seek, join.subtree*0.5,
		"%s compares %s with a value of another type, so its range is worked out at run time; it %s%s. %s",
		seek.label(), cmp.Or(list(seek.seek.columnsOf(seek.Object)), "its key"), seek.reading(), a.spent(join.subtree), advice)
}

func nonSargablePredicate(a *analysis, op *Operator) {
	if op.predicate == nil {
		return
	}
	reader, _ := op.lostSeek()
	if reader == nil {
		return
	}
	ofTable := func(x *expression) bool { return x.isOf(reader.Object) }
	wrapped := op.predicate.findOperand(func(x, other *expression) bool {
		byServer := x.implicit && x.convertsColumn() // which ImplicitConversion judges
		return x.isCalculation() && !byServer && x.find(ofTable) != nil && other.find(ofTable) == nil
	})
	if wrapped != nil {
		a.addLostSeek(NonSargablePredicate, op, "No index can seek on "+wrapped.String(), unwrapAdvice(wrapped))
		return
	}
	if optional := op.predicate.findTest(isOptionalFilter); optional != nil {
		a.addLostSeek(NonSargablePredicate, op, "One plan must serve both cases of "+optional.String(),
			"Add OPTION (RECOMPILE), or leave the unused filters out of the query.")
	}
}

// isOptionalFilter matches "column = @p OR @p IS NULL".
func isOptionalFilter(x *expression) bool {
	return x.isOr() && slices.ContainsFunc(x.args, func(test *expression) bool {
		tested := test.nullTested()
		return tested != nil && tested.kind == exprVariable
	})
}

func unwrapAdvice(x *expression) string {
	switch strings.ToLower(x.name) {
	case "datepart", "datediff", "dateadd", "date":
		return "Compare the bare column with a range of dates: column >= start AND column < end."
	case "isnull", "case":
		return "Test the bare column, with OR column IS NULL if NULL must match."
	case "upper", "lower":
		return "Drop the function: under a case-insensitive collation it changes nothing."
	case "substring", "left":
		return "For a prefix, use LIKE with a trailing wildcard; otherwise index a computed column."
	}
	return "Move the calculation to the other side of the comparison, or index a computed column."
}

func leadingWildcard(a *analysis, op *Operator) {
	like := op.predicate.findTest(func(x *expression) bool {
		return x.kind == exprCompare && x.name == "LIKE" && len(x.args) >= 2 && a.startsWithWildcard(x.args[1])
	})
	if like == nil {
		return
	}
	if reader, _ := op.lostSeek(); reader != nil {
		a.addLostSeek(LeadingWildcard, op, "The LIKE pattern for "+like.args[0].String()+" starts with a wildcard",
			"Anchor the pattern at its start, narrow the rows with another indexed filter, or use a full-text index.")
	}
}

func (a *analysis) startsWithWildcard(pattern *expression) bool {
	for (pattern.kind == exprConvert || pattern.kind == exprArithmetic || pattern.name == "concat") && len(pattern.args) > 0 {
		pattern = pattern.args[0]
	}
	return pattern.wildcard || pattern.kind == exprVariable && a.variables[pattern.name].wildcard
}

func orInJoin(a *analysis, op *Operator) {
	join := op.loop
	switch {
	case op.Physical == "Merge Interval" && join != nil && op.mergesOuterValues():
	case op.inner() != nil && !op.isNotIn() && op.predicate.findTest(joinsWithOr) != nil:
		join = op
	case op.isScan() && join != nil && !join.isAntiJoin() && op.predicate.findTest(joinsWithOr) != nil:
	default:
		return
	}
	inner := join.inner()
	a.explainBelow(inner)
	a.add(OrInJoin, join, join.own+inner.subtree,
		"An OR in the join to %s rules out hash and merge joins, so its inner side runs %s%s. Write one query for each condition, and combine them with UNION.",
		cmp.Or(inner.tableName(), "the inner input"), inner.count(inner.executions(), "time"), a.spent(join.own+inner.subtree)).about(inner.tableName()).as(cause)
}

// mergesOuterValues tells the ranges of an OR over another table's columns from those of a list of variables.
func (op *Operator) mergesOuterValues() bool {
	for range 4 { // Merge Interval, Sort, Compute Scalar, Concatenation
		if op.Physical == "Concatenation" {
			return slices.ContainsFunc(op.Children, func(c *Operator) bool { return c.definesFromColumns })
		}
		if len(op.Children) == 0 {
			break
		}
		op = op.Children[0]
	}
	return false
}

func joinsWithOr(x *expression) bool {
	return x.isOr() && slices.ContainsFunc(x.args, func(test *expression) bool {
		if test.kind != exprCompare || len(test.args) != 2 {
			return false
		}
		left, right := test.args[0].find((*expression).isColumn), test.args[1].find((*expression).isColumn)
		return left != nil && right != nil && !left.isOf(right.table)
	})
}

func (op *Operator) isAntiJoin() bool { return strings.HasSuffix(op.Logical, "Anti Semi Join") }

func (op *Operator) testsForNull() bool {
	isNullTest := func(x *expression) bool {
		return x.nullTested() != nil || x.kind == exprCompare && x.name == "=" && len(x.args) == 2 && x.args[1].kind == exprNull
	}
	return op.predicate.findTest(isNullTest) != nil || op.seek.findTest(isNullTest) != nil
}

// isNotIn matches the extra anti joins with which the server gives NOT IN its meaning for NULL.
func (op *Operator) isNotIn() bool {
	if op.inner() == nil || !op.isAntiJoin() {
		return false
	}
	inner := op.inner().source()
	if op.testsForNull() || inner.table == nil {
		return op.testsForNull()
	}
	table := inner.table
	return table.testsForNull() && (inner.Physical == "Row Count Spool" || table.predicate.findTest(joinsWithOr) != nil)
}

func notInNullable(a *analysis, op *Operator) {
	if !op.isNotIn() {
		return
	}
	inner := op.inner()
	a.explainBelow(inner)
	a.add(NotInNullable, op, op.own+inner.subtree,
		"NOT IN over a nullable column makes the server check %s for NULL, %s%s. "+
			"Use NOT EXISTS, or declare both columns NOT NULL. The results differ if either holds a NULL.",
		cmp.Or(inner.tableName(), "the subquery"), inner.count(inner.executions(), "time"), a.spent(op.own+inner.subtree)).about(inner.tableName()).as(cause)
}
