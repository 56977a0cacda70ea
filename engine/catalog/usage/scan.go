package usage

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/tsql"
)

// Equality says that some text compares columns of two tables, pair by pair.
type Equality struct {
	Left, Right               *catalog.Object
	LeftColumns, RightColumns []string

	leftAt, rightAt int // which mention of each table it is
}

// Equalities returns the joins in the text of an object or of one of its triggers.
func (r Reader) Equalities(user *catalog.Object, text string) []Equality {
	if !strings.Contains(text, "=") {
		return nil
	}
	s := r.scan(user, text)
	var found []Equality
	for _, pair := range s.compared {
		left, leftColumn := s.column(pair[0])
		right, rightColumn := s.column(pair[1])
		if leftColumn == nil || rightColumn == nil || left.at == right.at {
			continue
		}
		if left.at < right.at {
			left, right, leftColumn, rightColumn = right, left, rightColumn, leftColumn
		}
		i := slices.IndexFunc(found, func(e Equality) bool { return e.leftAt == left.at && e.rightAt == right.at })
		if i < 0 {
			i, found = len(found), append(found, Equality{Left: left.object, Right: right.object, leftAt: left.at, rightAt: right.at})
		}
		if e := &found[i]; !slices.Contains(e.LeftColumns, leftColumn.Name) && !slices.Contains(e.RightColumns, rightColumn.Name) {
			e.LeftColumns, e.RightColumns = append(e.LeftColumns, leftColumn.Name), append(e.RightColumns, rightColumn.Name)
		}
	}
	return found
}

// scanner reads any T-SQL by its tokens, since the parser knows only queries. SQL inside strings is not seen.
type scanner struct {
	Reader
	user   *catalog.Object
	tokens []tsql.Token

	names    []catalog.Reference
	sources  map[string][]source // by folded alias, in the order of the text
	compared [][2]dotted
	local    map[string]bool // the folded names of CTEs
}

// source is one mention of something in a FROM clause. Its object is nil unless that is in the catalog.
type source struct {
	at     int
	object *catalog.Object
}

// dotted is a name of several parts, and the tokens that it takes.
type dotted struct {
	parts      []string
	start, end int
}

func (r Reader) scan(user *catalog.Object, text string) *scanner {
	s := &scanner{Reader: r, user: user}
	if text == "" {
		return s
	}
	s.tokens = tsql.CodeTokens(text)
	s.sources, s.local = map[string][]source{}, map[string]bool{}
	inFrom := []bool{false} // for each open parenthesis
	for i := 0; i < len(s.tokens); i++ {
		switch token, depth := &s.tokens[i], len(inFrom)-1; {
		case token.IsName():
			i = s.name(s.dotted(i), inFrom[depth]) - 1
		case token.Is("("):
			inFrom = append(inFrom, inFrom[depth] && s.isAny(i-1, "FROM", "JOIN", "(", ","))
		case token.Is(")"):
			inFrom = inFrom[:max(depth, 1)]
			s.alias(i+1, "", source{at: i})
		case token.Is("FROM"):
			inFrom[depth] = true
		case token.Is(";") || token.Kind == tsql.ReservedToken && s.isAny(i, "SELECT", "WHERE", "GROUP", "ORDER", "SET", "INSERT", "VALUES",
			"INTO", "DECLARE", "EXEC", "EXECUTE", "OPTION", "FOR", "IF", "BEGIN", "HAVING", "RETURN", "UPDATE", "PRINT"):
			inFrom[depth] = false
		}
	}
	s.names = slices.DeleteFunc(s.names, func(name catalog.Reference) bool { return name.Schema == "" && s.local[catalog.Fold(name.Name)] })
	return s
}

func (s *scanner) isAny(i int, words ...string) bool {
	return i >= 0 && i < len(s.tokens) && slices.ContainsFunc(words, s.tokens[i].Is)
}

func (s *scanner) isName(i int) bool { return i < len(s.tokens) && s.tokens[i].IsName() }

func (s *scanner) dotted(start int) dotted {
	name := dotted{[]string{s.tokens[start].Value()}, start, start + 1}
	for s.isAny(name.end, ".") {
		switch {
		case s.isName(name.end + 1):
			name.parts, name.end = append(name.parts, s.tokens[name.end+1].Value()), name.end+2
		case s.isAny(name.end+1, "."):
			name.parts, name.end = append(name.parts, ""), name.end+1
		default:
			return name
		}
	}
	return name
}

// name takes note of what a name is, and returns where to go on.
func (s *scanner) name(name dotted, inFrom bool) int {
	target := reference(tsql.NameOf(tsql.Span{}, name.parts))
	before, called := name.start-1, s.isAny(name.end, "(")
	switch {
	case s.isAny(before, "FROM", "JOIN", "APPLY", "USING", "MERGE", "UPDATE", "INTO", "INSERT", "DELETE") ||
		inFrom && s.isAny(before, ",", "(") || s.isAny(before, "TABLE") && s.isAny(before-1, "TRUNCATE"):
		object := s.find(s.user, target)
		s.mention(target, object, called)
		s.alias(name.end, target.Name, source{name.start, object})
	case s.isAny(before, "EXEC", "EXECUTE") || s.isAny(before, "=") && s.isAny(before-2, "EXEC", "EXECUTE"):
		s.mention(target, s.find(s.user, target), false)
	case len(name.parts) == 1:
		if s.isAny(before, "WITH", ",") && (called || s.isAny(name.end, "AS") && s.isAny(name.end+1, "(")) && s.opensQuery(name.end) {
			s.local[catalog.Fold(target.Name)] = true
		}
	case called:
		s.mention(target, s.find(s.user, target), true)
	case s.isAny(name.end, "=") && s.isName(name.end+1) && s.isAny(before, "ON", "AND", "WHERE", "("):
		if other := s.dotted(name.end + 1); len(other.parts) > 1 && !s.isAny(other.end, "(", "+", "-", "*", "/", "%") {
			s.compared = append(s.compared, [2]dotted{name, other})
		}
	}
	return name.end
}

// opensQuery reports whether "[(columns)] AS (" follows, as after the name of a CTE.
func (s *scanner) opensQuery(i int) bool {
	if s.isAny(i, "(") {
		for i++; s.isName(i) || s.isAny(i, ","); i++ {
		}
		i++
	}
	return s.isAny(i, "AS") && s.isAny(i+1, "(")
}

// mention keeps a name if it is in the catalog, or is clearly that of an object that is not.
func (s *scanner) mention(target catalog.Reference, object *catalog.Object, called bool) {
	isMethod := called && (slices.Contains([]string{"value", "nodes", "query", "exist", "modify", "ToString"}, target.Name) || strings.HasPrefix(target.Name, "ST"))
	if object != nil || target.Database != "" && !isMethod || target.Schema != "" && !called && !strings.HasPrefix(target.Name, "#") {
		s.names = append(s.names, target)
	}
}

func (s *scanner) alias(i int, otherwise string, from source) {
	if s.isAny(i, "AS") {
		i++
	}
	name := otherwise
	if s.isName(i) {
		name = s.tokens[i].Value()
	}
	if name != "" {
		s.sources[catalog.Fold(name)] = append(s.sources[catalog.Fold(name)], from)
	}
}

// column resolves alias.column by the last source of that alias before it.
func (s *scanner) column(name dotted) (source, *catalog.Column) {
	last := len(name.parts) - 1
	sources := s.sources[catalog.Fold(name.parts[last-1])]
	after, _ := slices.BinarySearchFunc(sources, name.start, func(from source, at int) int { return from.at - at })
	if after == 0 || sources[after-1].object == nil {
		return source{}, nil
	}
	return sources[after-1], sources[after-1].object.Column(name.parts[last])
}
