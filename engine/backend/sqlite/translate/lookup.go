package translate

import (
	"slices"
	"strconv"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/bind"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// SQLite has no hash join. Where it cannot seek, it scans a table for each row that is looked up in it, unless it
// builds an index for the query. It does that only for a join, and only on a bare column. This file gives it both.

// fewRows is the size up to which a table is scanned each time.
const fewRows = 50

// KeyPrefix starts the name of a column that is computed so that SQLite can index it.
const KeyPrefix = "computed key "

// Conjuncts returns the parts of a condition that must all hold.
func Conjuncts(condition tsql.Expr) (all []tsql.Expr) {
	if and, ok := condition.(*tsql.Logical); ok && and.Op == "AND" {
		for _, operand := range and.Operands {
			all = append(all, Conjuncts(operand)...)
		}
	} else if condition != nil {
		all = append(all, condition)
	}
	return all
}

// link is a test that something of one source equals something of the others.
type link struct {
	own, other tsql.Expr
	comparison
}

// linksOf finds the links in a condition. There are none if one of the file's indexes can find the source's rows.
func (p *printer) linksOf(source *bind.Source, condition tsql.Expr) (links []link) {
	for _, part := range Conjuncts(condition) {
		test, ok := part.(*tsql.Compare)
		if !ok || test.Op != "=" {
			continue
		}
		for _, l := range [...]link{{own: test.Left, other: test.Right}, {own: test.Right, other: test.Left}} {
			if p.isIndexed(l.own, source) {
				return nil
			}
			if p.sourcesOf(l.own, source) == onlyIt && p.sourcesOf(l.other, source) == onlyOthers {
				l.comparison = p.comparisonOf(false, test.Left, test.Right)
				links = append(links, l)
			}
		}
	}
	return links
}

// What sourcesOf returns for an expression that does not mix the two.
const onlyIt, onlyOthers = 1, 2

func (p *printer) sourcesOf(e tsql.Expr, source *bind.Source) (found int) {
	tsql.Walk(e, func(node tsql.Node) bool {
		if column, ok := node.(*tsql.ColumnRef); ok && p.bound.Ref(column).Source == source {
			found |= onlyIt
		} else if ok {
			found |= onlyOthers
		}
		return true
	})
	return found
}

// isBare reports whether one side of a comparison is printed as a column.
func (p *printer) isBare(e tsql.Expr, c comparison) bool {
	ref := p.bound.Ref(e)
	return ref.Source != nil && p.side(e, c) == rawColumn(ref)
}

// withKeys returns a printed table with a column for each link in a condition, and tests of those that follow from it.
// It changes nothing if a link has a bare column already: the table's own or, if SQLite may swap the sides, the other's.
func (p *printer) withKeys(table string, source *bind.Source, condition tsql.Expr, swappable bool) (_, tests string) {
	links := p.linksOf(source, condition)
	if !p.mayCopy(source) || slices.ContainsFunc(links, func(l link) bool {
		return p.isBare(l.own, l.comparison) || swappable && p.isBare(l.other, l.comparison)
	}) {
		return table, ""
	}
	keys := ""
	for i, l := range links {
		name, own, other := KeyPrefix+strconv.Itoa(i+1), p.side(l.own, l.comparison), p.side(l.other, l.comparison)
		if source.Object.Column(name) != nil || l.Family() == value.OtherFamily || !repeatable(own+other) {
			continue
		}
		// A key may fail on a row that the query leaves out. Then all rows get the same one, and the condition alone decides.
		unless := "CASE WHEN " + p.trial("SELECT count("+own+") FROM "+table) + " IS NULL THEN 0"
		keys += ", " + unless + " ELSE " + own + " END AS " + Quote(name)
		tests += " AND " + aliasOf(source) + "." + Quote(name) + l.collate() + " = " + unless + " WHEN " + p.guard(source, condition) + " THEN " + other + " END"
	}
	if keys == "" {
		return table, ""
	}
	// The LIMIT keeps SQLite from merging the subquery into the join.
	return "(SELECT *" + keys + " FROM " + table + " LIMIT -1) AS " + aliasOf(source), tests
}

// mayCopy reports whether a source can be read through a subquery, and is worth it.
func (p *printer) mayCopy(source *bind.Source) bool {
	if p.keepsTables || !isStored(source) || p.isPicked(source) {
		return false
	}
	object := source.Object
	renamed := object.Column("true") != nil || object.Column("false") != nil // as SQLite does in a subquery
	return !renamed && (object.RowCount < 0 || object.RowCount > fewRows)
}

// isPicked reports whether the WHERE lets one of the file's indexes find a source's rows by a fixed value.
func (p *printer) isPicked(source *bind.Source) bool {
	return slices.ContainsFunc(Conjuncts(p.block.where), func(part tsql.Expr) bool {
		test, ok := part.(*tsql.Compare)
		return ok && test.Op == "=" && p.sourcesOf(test, source) == onlyIt && (p.isIndexed(test.Left, source) || p.isIndexed(test.Right, source))
	})
}

func (p *printer) isIndexed(e tsql.Expr, source *bind.Source) bool {
	ref := p.storedColumn(e)
	return ref.Source == source && leadsIndex(ref)
}

// guard prints the parts of a condition that test the other sources alone. A row that fails them is not looked up,
// since its key may fail too.
func (p *printer) guard(source *bind.Source, condition tsql.Expr) string {
	defer p.block.withoutSeeks()()
	parts := []string{"1"}
	for _, part := range Conjuncts(condition) {
		if p.sourcesOf(part, source)&onlyIt != 0 {
			continue
		}
		if sql := p.expr(part); repeatable(sql) {
			parts = append(parts, sql)
		}
	}
	return balanced(parts, " AND ")
}

// trial prints a slot for what a query selects before the statement runs. It stays NULL if a value makes the query fail.
func (p *printer) trial(sql string) string {
	at := slices.IndexFunc(p.Prelude, func(a Assignment) bool { return a.SQL == sql })
	if at < 0 {
		at = len(p.Prelude)
		p.Prelude = append(p.Prelude, Assignment{Slot: len(p.Slots), SQL: sql, MayFail: true})
		p.Slots = append(p.Slots, eval.Datum{})
	}
	return placeholder(p.Prelude[at].Slot)
}

// lookedUp returns the one table of a subquery, and more tests for its WHERE, so that SQLite expects a join if the
// subquery looks an outer row up.
func (p *printer) lookedUp(table string, s *tsql.Select) (_, tests string) {
	if len(p.block.sources) != 1 {
		return table, ""
	}
	source := p.block.sources[0]
	if len(p.linksOf(source, s.Where)) == 0 || !isStored(source) && source.CTE == nil {
		return table, ""
	}
	table, tests = p.withKeys(table, source, s.Where, false)
	oneRow := eval.Blob(string(eval.Pack(nil, eval.Datum{})))
	return ManyRowsTable + "(" + constant(oneRow) + ") CROSS JOIN " + table, tests
}
