package tuning

import (
	"slices"
	"strings"

	"sqltoai/engine/bind"
	"sqltoai/engine/catalog"
	"sqltoai/engine/tsql"
)

// mayTie reports whether a TOP, OFFSET or ROW_NUMBER of a script picks among rows that its order may not tell apart. The
// plan then decides, and the plan of a comparison is not that of the query alone.
func mayTie(bound *bind.Bound) (found bool) {
	visit := func(node tsql.Node) bool {
		switch node := node.(type) {
		case *tsql.Query:
			found = found || picksAmongTies(bound, node)
		case *tsql.Select:
			found = found || numbersTies(bound, node)
		}
		return !found
	}
	tsql.Walk(bound.Script, visit)
	return found
}

func picksAmongTies(bound *bind.Bound, query *tsql.Query) bool {
	block, isSelect := query.Body.(*tsql.Select)
	if hasTop := isSelect && block.Top != nil && !block.Top.WithTies; len(query.OrderBy) == 0 || !hasTop && query.Offset == nil {
		return false
	}
	items := bound.Items(tsql.FirstSelect(query))
	keys, sorted := make([]tsql.Expr, len(query.OrderBy)), map[int]bool{}
	for i, item := range query.OrderBy {
		keys[i] = item.Expr
		if column := boundSortColumn(bound, query, item); column >= 0 {
			keys[i], sorted[column] = items[column].Expr, true
		}
	}
	return len(sorted) < len(items) && (!isSelect || !tellRowsApart(bound, block, keys))
}

func numbersTies(bound *bind.Bound, block *tsql.Select) (found bool) {
	for _, item := range block.Items {
		tsql.Walk(item, func(node tsql.Node) bool {
			if call, ok := node.(*tsql.Call); ok && call.Over != nil && strings.EqualFold(call.Name[0], "ROW_NUMBER") {
				keys := slices.Clone(call.Over.PartitionBy)
				for _, key := range call.Over.OrderBy {
					keys = append(keys, key.Expr)
				}
				found = found || !tellRowsApart(bound, block, keys)
			}
			_, isSubquery := node.(*tsql.Query)
			return !isSubquery
		})
	}
	return found
}

// tellRowsApart reports whether keys hold all that a block groups by, or a unique key of one of its tables.
func tellRowsApart(bound *bind.Bound, block *tsql.Select, keys []tsql.Expr) bool {
	isMissing := func(e tsql.Expr) bool {
		return !slices.ContainsFunc(keys, func(key tsql.Expr) bool { return bound.Same(key, e) })
	}
	if len(block.From) == 0 || len(block.GroupBy) > 0 && !slices.ContainsFunc(block.GroupBy, isMissing) {
		return true
	}
	columns := map[*bind.Source][]string{}
	for _, key := range keys {
		if ref := bound.Ref(key); ref.Source != nil && ref.Source.Object != nil && !ref.Member {
			columns[ref.Source] = append(columns[ref.Source], catalog.Fold(ref.Column().Name))
		}
	}
	for source, names := range columns {
		isUnsorted := func(key catalog.IndexKey) bool { return !slices.Contains(names, catalog.Fold(key.Column)) }
		for _, index := range source.Object.Indexes {
			if index.Unique && index.Filter == "" && !index.Disabled && !slices.ContainsFunc(index.Keys, isUnsorted) {
				return true
			}
		}
	}
	return false
}
