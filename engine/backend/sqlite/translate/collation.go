package translate

import (
	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/tsql"
)

// collationOf returns the first collation that is named in the expressions, or in what their columns come from.
func (p *printer) collationOf(list ...tsql.Expr) eval.Collation {
	if !p.collates {
		return eval.Collation{}
	}
	collation, _ := p.namedCollation(list)
	return collation
}

func (p *printer) namedCollation(list []tsql.Expr) (eval.Collation, bool) {
	for _, e := range list {
		if e == nil || !p.bound.Type(e).IsText() || p.spend(e, "-") == "" {
			continue
		}
		if named, ok := e.(*tsql.Collate); ok {
			collation, known := eval.CollationNamed(named.Collation)
			if !known {
				p.refuse(e, "The collation %s", named.Collation)
			}
			return collation, true
		}
		if collation, ok := p.namedCollation(p.partsOf(e)); ok {
			return collation, true
		}
	}
	return eval.Collation{}, false
}

// partsOf returns the expressions from which a text is made.
func (p *printer) partsOf(e tsql.Expr) []tsql.Expr {
	switch e := e.(type) {
	case *tsql.Binary:
		return []tsql.Expr{e.Left, e.Right}
	case *tsql.Call:
		return e.Args
	case *tsql.Cast:
		return []tsql.Expr{e.Operand}
	case *tsql.Subquery:
		return p.itemsAt(e.Query, 0)
	case *tsql.Case:
		parts := []tsql.Expr{e.Else}
		for _, when := range e.Whens {
			parts = append(parts, when.Result)
		}
		return parts
	case *tsql.ColumnRef:
		ref := p.bound.Ref(e)
		switch node := ref.Source.Node.(type) {
		case *tsql.Derived:
			return p.itemsAt(node.Query, ref.Index)
		case *tsql.Values:
			return node.Rows[0][ref.Index:][:1]
		}
		if cte := ref.Source.CTE; cte != nil && p.bound.Recursive(cte) {
			return p.itemsAt(cte.Query, ref.Index)[:1]
		} else if cte != nil {
			return p.itemsAt(cte.Query, ref.Index)
		}
	}
	return nil
}

// itemsAt returns the expression that each SELECT of a body has for one of its columns.
func (p *printer) itemsAt(body tsql.Body, column int) []tsql.Expr {
	switch body := body.(type) {
	case *tsql.Query:
		return p.itemsAt(body.Body, column)
	case *tsql.SetOperation:
		return append(p.itemsAt(body.Left, column), p.itemsAt(body.Right, column)...)
	}
	return []tsql.Expr{p.bound.Items(body.(*tsql.Select))[column].Expr}
}
