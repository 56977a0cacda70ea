package privacy

import (
	"slices"
	"strings"

	"sqltoai/engine/bind"
	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// query checks a query and returns the classes of its columns.
func (c *checker) query(q *tsql.Query) []class {
	for _, cte := range q.With {
		c.cte(cte)
	}
	classes := c.body(q.Body)
	for _, item := range q.OrderBy {
		if index, ok := c.bound.SortColumn(item); ok {
			c.sort(item, classes[index])
		} else {
			c.sort(item, c.expr(item.Expr))
			c.sortUnnamed(q, item, classes)
		}
	}
	c.uses(q.Offset, q.Fetch)
	if q.For != nil {
		return []class{c.derive(q.For, c.bound.Output(q)[0].Type, packs, classes...)}
	}
	return classes
}

// sortUnnamed checks the items without an alias that a sort key could mean. Babelfish names such an item after its
// function, or after a column or alias inside it, and ORDER BY finds that name first.
func (c *checker) sortUnnamed(q *tsql.Query, item *tsql.OrderItem, classes []class) {
	key, isColumn := item.Expr.(*tsql.ColumnRef)
	if !isColumn || len(key.Parts) > 1 || c.site != nil {
		return
	}
	ref := c.bound.Ref(key)
	isStored := ref.Source != nil && ref.Source.Object != nil && ref.Column().Name == ref.Source.Object.Columns[ref.Index].Name
	for i, selected := range c.bound.Items(tsql.FirstSelect(q)) {
		if selected.Name == "" && classes[i].form == mixed && classes[i].masked && (!isStored || c.mayTakeName(selected.Expr, key.Parts[0])) {
			panic(fault.Abort{Err: c.errorAt(item, "%s could also mean %s, which cannot be sorted by. Give that column an alias.", c.quote(key), c.quote(selected.Expr))})
		}
	}
}

// mayTakeName reports whether an expression could be named after a part of it that has this name.
func (c *checker) mayTakeName(e tsql.Expr, name string) bool {
	if call, isCall := e.(*tsql.Call); isCall && call.Name[0] != "IIF" || c.concatenates(e) {
		return false
	}
	return slices.ContainsFunc(tsql.CodeTokens(c.bound.Script.Text[e.Bounds().Start:e.Bounds().End]),
		func(token tsql.Token) bool { return strings.EqualFold(token.Value(), name) })
}

// cte checks a CTE. A recursive one is checked again until no column's class grows.
func (c *checker) cte(cte *tsql.CTE) {
	if !c.bound.Recursive(cte) {
		c.ctes[cte] = asColumns(c.query(cte.Query))
		return
	}
	c.ctes[cte] = asColumns(c.body(tsql.FirstSelect(cte.Query)))
	for {
		before := c.ctes[cte]
		c.ctes[cte] = asColumns(c.query(cte.Query))
		if slices.EqualFunc(before, c.ctes[cte], func(a, b class) bool {
			return a.form == b.form && a.known == b.known && a.hyphenated == b.hyphenated && a.masked == b.masked && a.runs == b.runs && a.typ == b.typ && len(a.origins) == len(b.origins)
		}) {
			return
		}
	}
}

// asColumn returns the class that a value has once it is read from a source or subquery. A constant is then no
// longer written in place: a list of them is a dictionary.
func asColumn(c class) class {
	switch {
	case c.untyped():
		c.typ = value.Type{Base: value.Int}
	case c.form == constant && !c.blank():
		return class{typ: c.typ, doubt: c.doubt}
	}
	return c
}

func asColumns(classes []class) []class {
	columns := make([]class, len(classes))
	for i, c := range classes {
		columns[i] = asColumn(c)
	}
	return columns
}

func (c *checker) body(body tsql.Body) []class {
	switch body := body.(type) {
	case *tsql.Select:
		return c.selectBlock(body)
	case *tsql.SetOperation:
		return c.combine(body, body.Op, c.body(body.Left), c.body(body.Right))
	}
	return c.query(body.(*tsql.Query))
}

// combine checks a set operation: a choice between its sides, which EXCEPT and INTERSECT also compare.
func (c *checker) combine(node tsql.Node, op string, left, right []class) []class {
	c.step(len(left))
	classes := make([]class, len(left))
	for i := range classes {
		if op == "EXCEPT" || op == "INTERSECT" {
			c.compareRows(node, left[i], right[i])
			c.group(node, left[i])
		}
		classes[i] = c.choose(node, bind.Common(left[i].typ, right[i].typ), left[i], right[i])
		if op == "UNION" {
			c.group(node, classes[i])
		}
	}
	return classes
}

// compareRows checks one column of rows that are compared as wholes. Equal values show as equal pseudonyms
// anyway, so values that may be returned may be matched with each other.
func (c *checker) compareRows(node tsql.Node, left, right class) {
	if left.hidden() && right.hidden() {
		return // choose refuses those that must not meet
	}
	c.compare(node, "=", left, right)
}

func (c *checker) selectBlock(s *tsql.Select) []class {
	for _, source := range s.From {
		c.source(source)
	}
	if s.Top != nil {
		c.uses(s.Top.Count)
	}
	c.tests(s.Where, s.Having)
	c.groups(s.GroupBy)
	for _, named := range s.Windows {
		c.window(named.Window)
	}
	items := c.bound.Items(s)
	classes := make([]class, len(items))
	for i, item := range items {
		if classes[i] = c.expr(item.Expr); s.Distinct {
			c.group(item.Expr, classes[i])
		}
	}
	return classes
}

// tests checks those of the conditions that are there.
func (c *checker) tests(conditions ...tsql.Expr) {
	for _, condition := range conditions {
		if condition != nil {
			c.expr(condition)
		}
	}
}

// uses checks expressions whose value steers the query, such as a row count.
func (c *checker) uses(list ...tsql.Expr) {
	for _, e := range list {
		if e != nil {
			c.derive(e, value.Type{}, computes, c.expr(e))
		}
	}
}

func (c *checker) groups(keys []tsql.Expr) {
	for _, key := range keys {
		if grouping, ok := key.(*tsql.Grouping); ok {
			c.groups(grouping.Items)
		} else {
			c.group(key, c.expr(key))
		}
	}
}

// group checks a grouping key. Servers often group by sorting, so the order of the groups would place each masked
// value among the known ones. Literals may be there, since each is paid for as a guess.
func (c *checker) group(node tsql.Node, key class) {
	switch {
	case key.form != mixed:
	case key.hyphenated:
		c.derive(node, key.typ, spellsOut, key)
	case key.known:
		c.derive(node, key.typ, interleaves, key)
	}
}

func (c *checker) window(w *tsql.Window) {
	c.groups(w.PartitionBy)
	c.sorts(w.OrderBy)
}

func (c *checker) sorts(items []*tsql.OrderItem) {
	for _, item := range items {
		c.sort(item, c.expr(item.Expr))
	}
}

func (c *checker) sort(node tsql.Node, key class) {
	switch {
	case key.form != mixed:
	case key.hyphenated:
		c.derive(node, key.typ, spellsOut, key)
	default:
		c.derive(node, key.typ, pivots, key)
	}
}
