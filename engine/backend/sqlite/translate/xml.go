package translate

import (
	"slices"
	"strings"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// joinsText reports whether a clause is FOR XML PATH with an empty name, which is how rows were joined into one
// text before there was STRING_AGG. Typed says that it has TYPE too.
func joinsText(clause *tsql.For, typed bool) bool {
	if clause == nil || clause.Kind != "XML" || clause.Options[0].Name != "PATH" || !slices.Equal(clause.Options[0].Args, []string{""}) {
		return false
	}
	rest := clause.Options[1:]
	return !typed && len(rest) == 0 || typed && len(rest) == 1 && rest[0].Name == "TYPE"
}

// joinedText prints a query of one row, which holds the text of all the rows of q in their order.
func (p *printer) joinedText(q *tsql.Query, escaped bool) string {
	var parts []string
	for i, column := range p.bound.Output(q.Body) {
		if t := column.Type; column.Name != "" && column.Name != "text()" || !t.IsText() && !t.IsInteger() && t.Base != value.Decimal {
			return p.refuse(q.For, "FOR XML of anything but text without a column name")
		}
		parts = append(parts, "coalesce("+p.convert(operand{columnName(i), column.Type}, eval.AnyText)+", '')")
	}
	text := "group_concat(" + strings.Join(parts, " || ") + ", '')"
	if escaped {
		text = "replace(replace(replace(replace(" + text + ", '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), char(13), '&#x0D;')"
	}
	// SQLite keeps the order of a subquery that feeds group_concat.
	return "SELECT " + text + " AS c1 FROM (" + p.rows(q, shape{}) + ")"
}

// member prints the one method that is translated: the value that takes a joined text out of its XML.
func (p *printer) member(e *tsql.Member) string {
	subquery, isSubquery := e.Target.(*tsql.Subquery)
	if isSubquery && e.Name == "value" && len(e.Args) == 2 && joinsText(subquery.Query.For, true) && p.bound.Type(e).IsText() {
		wholeText := []string{".", ".[1]", "(.)[1]", "text()[1]", "(text())[1]", "./text()[1]", "(./text())[1]"}
		if path, ok := e.Args[0].(*tsql.Literal); ok && slices.Contains(wholeText, path.Value) {
			return p.call("cast", p.bound.Type(e), operand{"(" + p.joinedText(subquery.Query, false) + ")", eval.AnyText}).SQL
		}
	}
	return p.refuse(e, "The method or property %s", e.Name)
}
