package tuning

import (
	"slices"
	"strconv"
	"strings"

	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// caveats says what equal rows do not prove, and what may explain unequal ones.
func caveats(pair Pair, sameRows bool) (notes []string) {
	a, b := pair.Queries[0].Script(), pair.Queries[1].Script()
	if x, y := sortKeys(a, pair.Columns[0]), sortKeys(b, pair.Columns[1]); !slices.Equal(x, y) {
		notes = append(notes, "The two sort differently. The order of the rows is not compared.")
	}
	for side, script := range []*tsql.Script{a, b} {
		if causes := chances(script); len(causes) > 0 {
			notes = append(notes, "Query "+"AB"[side:side+1]+" is not deterministic ("+strings.Join(causes, ", ")+"), so another run may return other rows.")
		}
	}
	if pair.CountOnly {
		return notes
	}
	for i, column := range pair.Columns[0] {
		x, y := column.Type, pair.Columns[1][i].Type
		if sameRows && x.Base == y.Base && x.Scale != y.Scale {
			notes = append(notes, "Column "+strconv.Itoa(i+1)+" is "+x.String()+" in A and "+y.String()+" in B: equal now, but other data may round differently.")
		}
	}
	if !sameRows && slices.ContainsFunc(pair.Columns[0], func(c value.Column) bool { return c.Type.Base == value.Float || c.Type.Base == value.Real }) {
		notes = append(notes, "Floats are compared exactly, and a sum of them can differ in its last digits with the plan. ROUND it in both queries to allow for that.")
	}
	return notes
}

// sortKeys spells a query's ORDER BY so that two ways to name a column of the result come out the same.
func sortKeys(script *tsql.Script, columns []value.Column) []string {
	var keys []string
	for _, item := range script.Query.OrderBy {
		key := spelling(script, item.Expr)
		if column, ok := SortColumn(script, item, columns); ok {
			key = strconv.Itoa(column)
		} else if ref, ok := item.Expr.(*tsql.ColumnRef); ok {
			key = strings.ToUpper(ref.Parts[len(ref.Parts)-1])
		}
		keys = append(keys, key+" "+strconv.FormatBool(item.Descending))
	}
	return keys
}

// SortColumn returns the column of the result, from 0, that an item of the script's ORDER BY plainly names.
func SortColumn(script *tsql.Script, item *tsql.OrderItem, columns []value.Column) (int, bool) {
	key := spelling(script, item.Expr)
	if position, err := strconv.Atoi(key); err == nil {
		return position - 1, position >= 1 && position <= len(columns)
	}
	if ref, ok := item.Expr.(*tsql.ColumnRef); ok && len(ref.Parts) == 1 {
		if i := slices.IndexFunc(columns, func(c value.Column) bool { return strings.EqualFold(c.Name, ref.Parts[0]) }); i >= 0 {
			return i, true
		}
	}
	items := tsql.FirstSelect(script.Query).Items
	i := slices.IndexFunc(items, func(item *tsql.SelectItem) bool { return spelling(script, item.Expr) == key })
	return i, i >= 0 && len(items) == len(columns)
}

// spelling returns an expression without what is only a matter of style.
func spelling(script *tsql.Script, e tsql.Expr) string {
	var words []string
	for _, token := range tsql.CodeTokens(script.Text[e.Bounds().Start:e.Bounds().End]) {
		if token.IsName() {
			words = append(words, strings.ToUpper(token.Value()))
		} else {
			words = append(words, token.Text)
		}
	}
	return strings.Join(words, " ")
}

// chances lists what in a script's own text can make two runs on the same data differ.
func chances(script *tsql.Script) (causes []string) {
	add := func(cause string) {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	settled := map[tsql.Body]bool{} // bodies whose TOP has an order, or decides nothing
	visit := func(node tsql.Node) bool {
		switch node := node.(type) {
		case *tsql.Call:
			if name := strings.ToUpper(node.Name[0]); len(node.Name) == 1 && isVolatile(name) {
				add(name)
			}
		case *tsql.Keyword:
			if isVolatile(node.Word) {
				add(node.Word)
			}
		case *tsql.Table:
			if node.Sample != nil {
				add("TABLESAMPLE")
			}
		case *tsql.Exists:
			settled[node.Query.Body] = true
		case *tsql.Query:
			settled[node.Body] = settled[node.Body] || len(node.OrderBy) > 0
		case *tsql.Select:
			if node.Top != nil && len(node.From) > 0 && !settled[node] {
				add("TOP without ORDER BY")
			}
		}
		return true
	}
	for _, assignment := range script.Prelude {
		tsql.Walk(assignment, visit)
	}
	tsql.Walk(script.Query, visit)
	return causes
}

func isVolatile(name string) bool {
	switch name {
	case "NEWID", "RAND", "CRYPT_GEN_RANDOM", "GETDATE", "GETUTCDATE", "SYSDATETIME", "SYSUTCDATETIME", "SYSDATETIMEOFFSET",
		"CURRENT_TIMESTAMP", "CURRENT_DATE":
		return true
	}
	return false
}
