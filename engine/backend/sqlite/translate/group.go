package translate

import (
	"slices"
	"strconv"

	"sqltoai/engine/bind"
	"sqltoai/engine/tsql"
)

// maxGroupingSets caps the SELECTs that one ROLLUP, CUBE or GROUPING SETS becomes.
const maxGroupingSets = 256

// block is what the printer knows of the SELECT that it is in.
type block struct {
	outer   *block
	sources []*bind.Source
	where   tsql.Expr
	windows []*tsql.NamedWindow
	// keys holds the printed expressions of the GROUP BY, and whether each is in the current grouping set.
	keys map[string]bool

	filtering   bool // in WHERE or ON, where an index can help
	checking    bool // in the select list, HAVING or ORDER BY, which see groups
	inAggregate bool
	aggregated  bool
	severalSets bool
	keepsKeys   bool // where the question is which key an expression is, and not its value
}

func (b *block) owns(ref bind.Ref) bool { return slices.Contains(b.sources, ref.Source) }

// withoutSeeks is for conditions that no index can serve. It returns the function that ends it.
func (b *block) withoutSeeks() func() {
	was := b.filtering
	b.filtering = false
	return func() { b.filtering = was }
}

// grouped notes whether a printed expression is a key of a GROUP BY, in which case the columns in it are not loose.
// A key that the current grouping set lacks is NULL.
func (p *printer) grouped(sql string, mark int) string {
	for b := p.block; b != nil; b = b.outer {
		if inSet, isKey := b.keys[sql]; isKey && b.checking && !b.inAggregate {
			p.loose = p.loose[:mark]
			if !inSet && !b.keepsKeys {
				return null
			}
		}
	}
	return sql
}

// keyInSet prints an expression that is a key of a ROLLUP or its kin. Its value is its own, even where it is made from
// another key that the current grouping set lacks.
func (p *printer) keyInSet(e tsql.Expr) (sql string, isKey bool) {
	b := p.block
	if !b.severalSets || !b.checking || b.inAggregate || b.keepsKeys {
		return "", false
	}
	mark := len(p.loose)
	b.keepsKeys = true
	sql = p.expr(e)
	b.keepsKeys, p.loose = false, p.loose[:mark]
	inSet, isKey := b.keys[sql]
	if !inSet {
		return null, isKey
	}
	return sql, true
}

// checkLoose fails if a grouped SELECT uses one of its columns outside its keys and aggregates.
// SQLite would take the value from any row. Columns of outer queries stay loose, for their own check.
func (p *printer) checkLoose(mark int, isGrouped bool) {
	outer := p.loose[:mark]
	for _, e := range p.loose[mark:] {
		switch ref := p.bound.Ref(e); {
		case !p.block.owns(ref):
			outer = append(outer, e)
		case isGrouped:
			p.fail(e, "Column %s is invalid here because it is in neither an aggregate function nor the GROUP BY clause. "+
				"Add it to GROUP BY, or wrap it in MIN or MAX.", tsql.Quote(ref.Column().Name))
		}
	}
	p.loose = outer
}

// groupingSets returns the lists of keys that a GROUP BY stands for. A SELECT without one has one empty list.
func (p *printer) groupingSets(s *tsql.Select) [][]tsql.Expr {
	if s.GroupAll {
		p.refuse(s, "GROUP BY ALL")
	}
	return p.setsOf(&tsql.Grouping{Span: s.Span, Kind: s.GroupWith, Items: s.GroupBy})
}

func (p *printer) setsOf(e tsql.Expr) [][]tsql.Expr {
	grouping, ok := e.(*tsql.Grouping)
	if !ok {
		return [][]tsql.Expr{{e}}
	}
	sets := [][]tsql.Expr{nil}
	if grouping.Kind == "GROUPING SETS" {
		sets = nil
	}
	for _, item := range grouping.Items {
		switch parts := p.setsOf(item); grouping.Kind {
		case "GROUPING SETS":
			sets = append(sets, parts...)
		case "ROLLUP":
			sets = append(product(sets[:1], parts), sets...)
		case "CUBE":
			sets = append(product(sets, parts), sets...)
		default:
			sets = product(sets, parts)
		}
		if len(sets) > maxGroupingSets {
			p.refuse(e, "A GROUP BY with more than %d grouping sets", maxGroupingSets)
			return sets[:1]
		}
	}
	return sets
}

func product(left, right [][]tsql.Expr) (sets [][]tsql.Expr) {
	for _, a := range left {
		for _, b := range right {
			sets = append(sets, slices.Concat(a, b))
		}
	}
	return sets
}

// groupBy makes one grouping set the current one, and prints its keys.
func (p *printer) groupBy(set []tsql.Expr) string {
	b := p.block
	b.checking = false
	for key := range b.keys {
		b.keys[key] = false
	}
	printed := make([]string, len(set))
	for i, e := range set {
		mark := len(p.loose)
		x := p.operand(e)
		if len(p.loose) == mark {
			p.fail(e, "Each GROUP BY expression must hold a column. A position or a constant cannot be grouped by.")
		}
		if b.keys == nil {
			b.keys = map[string]bool{}
		}
		b.keys[x.SQL], printed[i] = true, p.keyOf(x, p.comparisonOf(false, e))
		p.checkLoose(mark, false)
	}
	return clause(" GROUP BY ", printed)
}

func (p *printer) groupingID(call *tsql.Call) string {
	b, id := p.block, 0
	kept := b.keepsKeys
	b.keepsKeys = true
	for _, arg := range call.Args {
		inSet, isKey := b.keys[p.expr(arg)]
		if !isKey {
			p.fail(arg, "An argument of %s must be an expression of the GROUP BY clause.", call.Name[0])
		}
		if id *= 2; !inSet {
			id++
		}
	}
	b.keepsKeys = kept
	return strconv.Itoa(id)
}
