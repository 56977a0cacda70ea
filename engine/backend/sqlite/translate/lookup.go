package translate

import (
	"slices"
	"strconv"
	"strings"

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
			if p.storedColumn(l.own).Source == source && leadsIndex(p.storedColumn(l.own)) {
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

// withKeys returns a printed table with a column for each link, and tests of those that follow from the links.
// It changes nothing if a link has a bare column already: the table's own or, if SQLite may swap the sides, the other's.
func (p *printer) withKeys(table string, source *bind.Source, links []link, swappable bool) (_, tests string) {
	if p.keepsTables || !isStored(source) || source.Object.RowCount >= 0 && source.Object.RowCount <= fewRows ||
		slices.ContainsFunc(links, func(l link) bool {
			return p.isBare(l.own, l.comparison) || swappable && p.isBare(l.other, l.comparison)
		}) {
		return table, ""
	}
	keys := ""
	for i, l := range links {
		name, own, other := KeyPrefix+strconv.Itoa(i+1), p.side(l.own, l.comparison), p.side(l.other, l.comparison)
		if source.Object.Column(name) == nil && l.Family() != value.OtherFamily && repeatable(own+other) && p.suitsEveryRow(l) {
			keys += ", " + own + " AS " + Quote(name)
			tests += " AND " + aliasOf(source) + "." + Quote(name) + l.collate() + " = +" + other // the plus drops a column's affinity
		}
	}
	if keys == "" {
		return table, ""
	}
	// The LIMIT keeps SQLite from merging the subquery into the join.
	return "(SELECT *" + keys + " FROM " + table + " LIMIT -1) AS " + aliasOf(source), tests
}

// suitsEveryRow is false for a key that may fail on rows which the query leaves out: one that divides, or that reads
// a text as something else.
func (p *printer) suitsEveryRow(l link) bool {
	suits := l.IsText() || !p.bound.Type(l.own).IsText()
	tsql.Walk(l.own, func(node tsql.Node) bool {
		switch node := node.(type) {
		case *tsql.Binary:
			suits = suits && !strings.ContainsAny(node.Op, "/%") && (!l.IsText() || p.bound.Type(node).IsText())
		case *tsql.ColumnRef:
			suits = suits && (l.IsText() || !p.bound.Type(node).IsText())
		}
		return suits
	})
	return suits
}

// lookedUp returns the one table of a subquery, and more tests for its WHERE, so that SQLite expects a join if the
// subquery looks an outer row up.
func (p *printer) lookedUp(table string, s *tsql.Select) (_, tests string) {
	if len(p.block.sources) != 1 {
		return table, ""
	}
	source := p.block.sources[0]
	links := p.linksOf(source, s.Where)
	if len(links) == 0 || !isStored(source) && source.CTE == nil {
		return table, ""
	}
	table, tests = p.withKeys(table, source, links, false)
	oneRow := eval.Blob(string(eval.Pack(nil, eval.Datum{})))
	return ManyRowsTable + "(" + constant(oneRow) + ") CROSS JOIN " + table, tests
}
