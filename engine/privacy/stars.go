package privacy

import (
	"slices"
	"strings"

	"sqltoai/engine/tsql"
)

// PacksAllColumns reports whether a script makes one value of all the columns that a * stands for, as FOR JSON and
// CHECKSUM(*) do. Its result would not show that a table has gained a column, so it needs a schema that is read anew.
func PacksAllColumns(script *tsql.Script) (packs bool) {
	visit := func(node tsql.Node) bool {
		switch node := node.(type) {
		case *tsql.Query:
			packs = packs || node.IsDocument() && slices.ContainsFunc(tsql.FirstSelect(node).Items,
				func(item *tsql.SelectItem) bool { return isStar(item.Expr) })
		case *tsql.Call:
			packs = packs || slices.ContainsFunc(node.Args, isStar) && !strings.HasPrefix(node.Name[0], "COUNT")
		}
		return !packs
	}
	tsql.Walk(script, visit)
	return packs
}

func isStar(e tsql.Expr) bool {
	_, is := e.(*tsql.Star)
	return is
}
