package sqltext

import (
	"cmp"
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/tsql"
	"sqltoai/tui/ui"
)

// Suggestion is a name or keyword that fits at the cursor.
type Suggestion struct {
	Text string // as it is to be inserted
	Note string // its type or kind
}

const maxSuggestions = 200

const keywords = "SELECT,FROM,WHERE,GROUP BY,ORDER BY,HAVING,JOIN,LEFT JOIN,INNER JOIN,CROSS APPLY,OUTER APPLY,DISTINCT,BETWEEN," +
	"EXISTS,UNION ALL,DECLARE,COALESCE,CONVERT,COUNT,DATEADD,DATEDIFF,GETDATE,PARTITION BY,ROW_NUMBER,SUBSTRING"

// Complete returns what fits at the cursor in a statement, best first, and the range that it would replace.
func Complete(statement string, cursor int, whole *catalog.Catalog) ([]Suggestion, tsql.Span) {
	tokens := tsql.Tokens(statement)
	word, typed, ok := wordAt(tokens, cursor)
	if !ok {
		return nil, word
	}
	c := codeOf(tokens)
	before, _ := slices.BinarySearchFunc(c, word.Start, func(t tsql.Token, at int) int { return t.Start - at })
	before--
	s := &suggester{typed: strings.ToLower(typed), whole: cmp.Or(whole, catalog.New(&catalog.Schema{}))}
	sources := c.sources(s.whole)
	switch {
	case c.is(before, ".") && c.at(before-1).IsName():
		qualifier := c[before-1].Value()
		if !c.expectsTable(before - 2) {
			s.columns(slices.DeleteFunc(sources, func(from source) bool { return !strings.EqualFold(from.name, qualifier) }))
		}
		s.objects(qualifier)
	case c.expectsTable(before):
		s.objects("")
	case c.is(before, "AS"):
	default:
		if !c.at(before).IsName() { // after a name comes an alias or a keyword
			s.columns(sources)
		}
		for keyword := range strings.SplitSeq(keywords, ",") {
			if typed != "" && strings.HasPrefix(keyword, strings.ToUpper(typed)) {
				s.offer(keyword, func() Suggestion { return Suggestion{keyword, "keyword"} })
			}
		}
	}
	all := slices.Concat(s.ranked[:]...)
	return all[:min(len(all), maxSuggestions)], word
}

// wordAt returns the name that ends at the cursor or holds it, and what is typed of it. In a string or a comment there is none.
func wordAt(tokens []tsql.Token, cursor int) (word tsql.Span, typed string, ok bool) {
	i := slices.IndexFunc(tokens, func(t tsql.Token) bool { return t.Start < cursor && cursor <= t.End })
	if i < 0 || tokens[i].Kind == tsql.SymbolToken {
		return tsql.Span{Start: cursor, End: cursor}, "", true
	}
	token := &tokens[i]
	typed = token.Text[:cursor-token.Start]
	switch {
	case token.Kind == tsql.BadToken && typed[0] == '[':
		return tsql.Span{Start: token.Start, End: cursor}, typed[1:], true
	case token.Kind == tsql.QuotedToken:
		return token.Span, typed[1:], cursor < token.End
	}
	return token.Span, typed, token.Kind == tsql.WordToken || token.Kind == tsql.ReservedToken
}

// expectsTable reports whether a table's name follows the token at i.
func (c code) expectsTable(i int) bool {
	if !c.is(i, ",") {
		return c.is(i, "FROM", "JOIN", "APPLY", "UPDATE", "INTO", "TABLE", "EXEC", "EXECUTE")
	}
	const lookBack = 200
	for parens, last := 0, i; i >= max(last-lookBack, 0) && parens >= 0; i-- {
		switch {
		case c.is(i, ")"):
			parens++
		case c.is(i, "("):
			parens--
		case parens == 0 && c[i].Kind == tsql.ReservedToken && c.is(i, "FROM", "SELECT", "BY", "SET", "WHERE", "VALUES"):
			return c.is(i, "FROM")
		}
	}
	return false
}

// source is a table of a statement, under the name that qualifies its columns.
type source struct {
	name   string
	object *catalog.Object
}

func (c code) sources(whole *catalog.Catalog) (sources []source) {
	for i := range c {
		if !c.at(i+1).IsName() || !c.expectsTable(i) {
			continue
		}
		last, schema := i+1, ""
		for ; c.is(last+1, ".") && c.at(last+2).IsName(); last += 2 {
			schema = c[last].Value()
		}
		name := c[last].Value()
		object := whole.Find(schema, name)
		if named := whole.Named(name); object == nil && schema == "" && len(named) > 0 {
			object = named[0]
		}
		if c.is(last+1, "AS") {
			last++
		}
		if c.at(last + 1).IsName() {
			name = c[last+1].Value()
		}
		if object != nil {
			sources = append(sources, source{name, object})
		}
	}
	return sources
}

// suggester gathers the names that equal what is typed, those that start with it, and those that hold it.
type suggester struct {
	typed  string
	whole  *catalog.Catalog
	ranked [3][]Suggestion
}

func (s *suggester) offer(name string, build func() Suggestion) {
	rank := 2
	switch lower := strings.ToLower(name); {
	case lower == s.typed:
		rank = 0
	case strings.HasPrefix(lower, s.typed):
		rank = 1
	case !strings.Contains(lower, s.typed):
		return
	}
	if len(s.ranked[rank]) < maxSuggestions {
		s.ranked[rank] = append(s.ranked[rank], build())
	}
}

// columns qualifies a name that more than one of the sources has.
func (s *suggester) columns(sources []source) {
	for _, from := range sources {
		for _, column := range from.object.Columns {
			s.offer(column.Name, func() Suggestion {
				text := tsql.QuoteIfNeeded(column.Name)
				if slices.ContainsFunc(sources, func(other source) bool { return other.name != from.name && other.object.Column(column.Name) != nil }) {
					text = tsql.QuoteIfNeeded(from.name) + "." + text
				}
				return Suggestion{text, column.Type.String()}
			})
		}
	}
}

// objects offers those of one schema by their bare names, or all by their full names.
func (s *suggester) objects(schema string) {
	for _, object := range s.whole.Objects {
		switch {
		case strings.EqualFold(object.Schema, schema):
			s.offer(object.Name, func() Suggestion { return Suggestion{tsql.QuoteIfNeeded(object.Name), string(object.Kind)} })
		case schema == "":
			name := object.Name
			if !ui.ContainsFold(name, s.typed) && strings.HasPrefix(strings.ToLower(object.Schema), s.typed) {
				name = object.Schema + "."
			}
			s.offer(name, func() Suggestion { return Suggestion{object.FullName(), string(object.Kind)} })
		}
	}
}
