package translate

import (
	"slices"
	"strconv"
	"strings"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/catalog"
	"sqltoai/engine/tsql"
)

// shape is what the surroundings want of a query, whose columns are always named c1, c2, ...
type shape struct {
	columns []catalog.Column // their types, if not its own
	final   bool             // its rows go to the user
	single  *bool            // is set when it cannot have more than one row
	extra   func() string    // prints one more column, after the rest of the SELECT
}

func (p *printer) query(q *tsql.Query, want shape) string {
	switch {
	case p.err != nil:
		return ""
	case q.For == nil:
		return p.rows(q, want)
	case !want.final && joinsText(q.For, false):
		return p.joinedText(q, true)
	}
	return p.refuse(q.For, "FOR %s", q.For.Kind)
}

// rows prints a query without its FOR clause.
func (p *printer) rows(q *tsql.Query, want shape) string {
	with := p.with(q.With)
	if s, ok := q.Body.(*tsql.Select); ok {
		return p.spend(q, with+p.selectBlock(s, q, want))
	}
	sql := p.arm(q.Body, shape{columns: want.columns})
	if len(q.OrderBy) == 0 {
		return p.spend(q, with+sql)
	}
	keys := make([]string, len(q.OrderBy))
	for i, item := range q.OrderBy {
		column, _ := p.bound.SortColumn(item)
		keys[i] = directed(p.outputKey(q.Body, column, true), item)
	}
	return p.spend(q, with+"SELECT * FROM ("+sql+")"+clause(" ORDER BY ", keys)+p.limit(nil, q))
}

// outputKey prints a body's column as a key, for a SELECT around it.
func (p *printer) outputKey(body tsql.Body, column int, ordered bool) string {
	c := p.comparisonOf(ordered, p.itemsAt(body, column)...)
	c.Type = p.bound.Output(body)[column].Type
	return p.keyOf(operand{columnName(column), c.Type}, c)
}

// arm prints a body so that a set operator may follow it.
func (p *printer) arm(body tsql.Body, want shape) string {
	switch body := body.(type) {
	case *tsql.SetOperation:
		return p.setOperation(body, want.columns)
	case *tsql.Select:
		if body.Top == nil && !hasGroupingSets(body) {
			return p.selectBlock(body, &tsql.Query{}, want)
		}
		return "SELECT * FROM (" + p.selectBlock(body, &tsql.Query{}, want) + ")"
	}
	return "SELECT * FROM (" + p.query(body.(*tsql.Query), want) + ")"
}

func hasGroupingSets(s *tsql.Select) bool {
	return s.GroupWith != "" || slices.ContainsFunc(s.GroupBy, func(e tsql.Expr) bool {
		_, ok := e.(*tsql.Grouping)
		return ok
	})
}

func (p *printer) setOperation(op *tsql.SetOperation, columns []catalog.Column) string {
	if columns == nil {
		columns = p.bound.Output(op)
	}
	arms, want := []string(nil), shape{columns: columns}
	for _, body := range chainOf(op, op.Op) {
		sql := p.arm(body, want)
		if _, nested := body.(*tsql.SetOperation); nested {
			sql = "SELECT * FROM (" + sql + ")"
		}
		arms = append(arms, sql)
	}
	// SQLite's stack holds only so many arms of one compound. The LIMIT keeps it from joining the bundles again.
	const bundle = 50
	for len(arms) > bundle && op.Op != "EXCEPT" && op.Op != "INTERSECT" {
		var bundles []string
		for some := range slices.Chunk(arms, bundle) {
			bundles = append(bundles, "SELECT * FROM ("+strings.Join(some, " UNION ALL ")+" LIMIT -1)")
		}
		arms = bundles
	}
	if op.Op != "UNION ALL" { // the leftmost collation counts
		keys := make([]string, len(columns))
		for i := range keys {
			keys[i] = columnName(i) + comparison{Type: columns[i].Type, collation: p.outputCollation(op, i)}.collate() + " AS " + columnName(i)
		}
		arms[0] = "SELECT " + strings.Join(keys, ", ") + " FROM (" + arms[0] + ")"
	}
	return strings.Join(arms, " "+op.Op+" ")
}

// chainOf returns the bodies that one operator joins, from left to right.
func chainOf(body tsql.Body, operator string) []tsql.Body {
	if op, ok := body.(*tsql.SetOperation); ok && op.Op == operator {
		return append(chainOf(op.Left, operator), op.Right)
	}
	return []tsql.Body{body}
}

func (p *printer) outputCollation(body tsql.Body, column int) eval.Collation {
	if !p.collates {
		return eval.Collation{}
	}
	return p.collationOf(p.itemsAt(body, column)...)
}

func (p *printer) with(ctes []*tsql.CTE) string {
	if len(ctes) == 0 {
		return ""
	}
	if p.ctes == nil {
		p.ctes = map[*tsql.CTE]string{}
	}
	parts := make([]string, len(ctes))
	for i, cte := range ctes {
		if p.ctes[cte] == "" {
			p.ctes[cte] = "w" + strconv.Itoa(len(p.ctes)+1)
		}
		if p.bound.Recursive(cte) {
			parts[i] = p.ctes[cte] + " AS (" + p.recursion(cte) + ")"
		} else {
			parts[i] = p.ctes[cte] + " AS (" + p.query(cte.Query, shape{}) + ")"
		}
	}
	return "WITH RECURSIVE " + strings.Join(parts, ", ") + " "
}

// recursion prints the arms of a recursive CTE with one more column, which counts the levels and ends a runaway.
func (p *printer) recursion(cte *tsql.CTE) string {
	outer, outerSelf := p.recursing, p.self
	defer func() { p.recursing, p.self = outer, outerSelf }()
	p.recursing = cte
	level := func() string {
		if p.self == nil {
			return "0 AS level"
		}
		return p.call("deeper", eval.AnyInteger, operand{aliasOf(p.self) + ".level", eval.AnyInteger}, integer(p.maxRecursion)).SQL
	}
	var anchors, steps []string
	columns := p.bound.Output(cte.Query)
	for _, body := range unionArms(cte.Query) {
		p.self = nil
		s, plain := body.(*tsql.Select)
		if plain = plain && s.Top == nil && !s.Distinct && len(s.GroupBy) == 0; !plain {
			anchors = append(anchors, "SELECT *, 0 AS level FROM ("+p.arm(body, shape{columns: columns})+")")
			if p.self != nil {
				p.fail(body, "The recursive part of a CTE must follow UNION ALL, and have no TOP, DISTINCT or GROUP BY.")
			}
		} else if sql := p.arm(body, shape{columns: columns, extra: level}); p.self == nil {
			anchors = append(anchors, sql)
		} else {
			steps = append(steps, sql)
			p.checkRecursiveTypes(body, columns)
		}
	}
	return strings.Join(append(anchors, steps...), " UNION ALL ")
}

// checkRecursiveTypes fails where a step would read the rows of the step before it as the anchor's type, which they lack.
func (p *printer) checkRecursiveTypes(step tsql.Body, columns []catalog.Column) {
	for i, anchor := range p.self.Columns {
		from, to := anchor.Type, columns[i].Type
		_, fromScale := from.Digits()
		_, toScale := to.Digits()
		if from != to && (from.Family() != to.Family() || !sameForm(from, to) || fromScale != toScale) {
			p.fail(step, "Types don't match between the anchor and the recursive part in column %s. Cast both to %s.", tsql.Quote(anchor.Name), to)
		}
	}
}

// unionArms returns the bodies that UNION ALL joins, out of their parentheses.
func unionArms(body tsql.Body) []tsql.Body {
	switch b := body.(type) {
	case *tsql.Query:
		if len(b.OrderBy) == 0 && len(b.With) == 0 && b.For == nil {
			return unionArms(b.Body)
		}
	case *tsql.SetOperation:
		if b.Op == "UNION ALL" {
			return append(unionArms(b.Left), unionArms(b.Right)...)
		}
	}
	return []tsql.Body{body}
}

// rowCount prints the number of a TOP, OFFSET or FETCH.
func (p *printer) rowCount(e tsql.Expr) string {
	x := p.operand(e)
	if _, err := strconv.ParseUint(x.SQL, 10, 63); err == nil {
		return x.SQL
	}
	return p.call("rows", eval.AnyInteger, x).SQL
}

func (p *printer) limit(top *tsql.Top, q *tsql.Query) string {
	switch {
	case top != nil && q.Offset != nil:
		return p.fail(top, "TOP and OFFSET cannot be used in the same query.")
	case top != nil:
		return " LIMIT " + p.rowCount(top.Count)
	case q.Fetch != nil:
		return " LIMIT " + p.rowCount(q.Fetch) + " OFFSET " + p.rowCount(q.Offset)
	case q.Offset != nil:
		return " LIMIT -1 OFFSET " + p.rowCount(q.Offset)
	}
	return ""
}
