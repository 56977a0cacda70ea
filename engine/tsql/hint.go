package tsql

import (
	"slices"
	"strings"
)

// The parser knows the shapes of hints. Which ones may run is for the guard to say.

func (p *parser) forClause() *For {
	clause := &For{Span: p.next().Span}
	switch clause.Kind = p.expectAny("XML", "JSON", "BROWSE"); clause.Kind {
	case "XML":
		clause.Options = p.forOptions([]string{"PATH", "RAW", "AUTO", "EXPLICIT"},
			[]string{"TYPE", "ROOT", "ELEMENTS", "BINARY", "XMLDATA", "XMLSCHEMA"})
	case "JSON":
		clause.Options = p.forOptions([]string{"PATH", "AUTO"}, []string{"ROOT", "INCLUDE_NULL_VALUES", "WITHOUT_ARRAY_WRAPPER"})
	}
	clause.Span = p.from(clause.Start)
	return clause
}

func (p *parser) forOptions(modes, others []string) []*Hint {
	options := []*Hint{p.forOption(modes)}
	for p.accept(",") {
		options = append(options, p.forOption(others))
	}
	return options
}

func (p *parser) forOption(choices []string) *Hint {
	option := &Hint{Span: p.tok.Span}
	switch option.Name = p.expectAny(choices...); option.Name {
	case "BINARY":
		option.Name += " " + p.expectAny("BASE64")
	case "ELEMENTS":
		option.Name = strings.TrimSpace("ELEMENTS " + p.acceptAny("XSINIL", "ABSENT"))
	case "PATH", "RAW", "ROOT", "XMLSCHEMA":
		if p.at("(") && !p.tok.holdsQuery {
			option.Args = []string{enclosed(p, (*parser).stringValue)}
		}
	}
	option.Span = p.from(option.Start)
	return option
}

// atBareHints tells the old form "t (NOLOCK)", without WITH, from the arguments of a function.
func (p *parser) atBareHints() bool {
	if !p.at("(") {
		return false
	}
	first := p.peek(1)
	return first.Is("INDEX") || first.Is("HOLDLOCK") || first.Kind == WordToken && !p.peek(2).Is(".") && IsTableHint(first.Text)
}

// IsTableHint reports whether SQL Server knows a table hint of this name.
func IsTableHint(word string) bool {
	return isOneOf(word, "NOLOCK", "READUNCOMMITTED", "READCOMMITTED", "READCOMMITTEDLOCK", "READPAST", "REPEATABLEREAD",
		"SERIALIZABLE", "SNAPSHOT", "HOLDLOCK", "UPDLOCK", "XLOCK", "TABLOCK", "TABLOCKX", "PAGLOCK", "ROWLOCK", "NOWAIT",
		"NOEXPAND", "INDEX", "FORCESEEK", "FORCESCAN", "FASTFIRSTROW", "SPATIAL_WINDOW_MAX_CELLS", "FORCE_ANN_ONLY",
		"KEEPIDENTITY", "KEEPDEFAULTS", "IGNORE_CONSTRAINTS", "IGNORE_TRIGGERS")
}

// optionalTableHints reads "[WITH] (hints)", or the still older HOLDLOCK without parentheses.
func (p *parser) optionalTableHints() []*Hint {
	var hints []*Hint
	if p.at("HOLDLOCK") {
		hints = append(hints, &Hint{Span: p.next().Span, Name: "HOLDLOCK"})
	}
	if p.at("WITH", "(") {
		p.next()
	} else if !p.atBareHints() {
		return hints
	}
	return append(hints, enclosed(p, (*parser).tableHints)...)
}

// tableHints reads hints up to a closing parenthesis. The commas between them may be left out.
func (p *parser) tableHints() []*Hint {
	hints := []*Hint{p.tableHint()}
	for p.accept(",") || p.tok.Kind == WordToken || p.at("INDEX") || p.at("HOLDLOCK") {
		hints = append(hints, p.tableHint())
	}
	return hints
}

func (p *parser) tableHint() *Hint {
	if p.tok.Kind != WordToken && !p.at("INDEX") && !p.at("HOLDLOCK") {
		p.expected("a table hint, such as NOLOCK")
	}
	hint := &Hint{Span: p.tok.Span}
	hint.Name = strings.ToUpper(p.next().Text)
	if hint.Name == "INDEX" || hint.Name == "FORCESEEK" || hint.Name == "SPATIAL_WINDOW_MAX_CELLS" {
		hint.Args = p.hintArguments()
	}
	hint.Span = p.from(hint.Start)
	return hint
}

func (p *parser) queryHint() *Hint {
	hint := &Hint{Span: p.tok.Span}
	switch {
	case p.accept("TABLE", "HINT"):
		hint.Name = "TABLE HINT"
		p.open()
		hint.Table = new(p.objectName())
		if p.accept(",") {
			hint.Nested = p.tableHints()
		}
		p.close()
	case p.at("OPTIMIZE", "FOR", "("):
		p.expect("OPTIMIZE", "FOR")
		hint.Name = "OPTIMIZE FOR"
		hint.Args = enclosedList(p, func(p *parser) string {
			name := "@" + p.variable().Name
			if p.expectAny("=", "UNKNOWN") == "=" {
				hint.Values = append(hint.Values, p.scalar())
			}
			return name
		})
	default:
		hint.Name = p.queryHintName()
		hint.Args = p.hintArguments()
	}
	hint.Span = p.from(hint.Start)
	return hint
}

func (p *parser) queryHintName() string {
	var words []string
	for p.tok.Kind == WordToken || isOneOf(p.tok.key, "FOR", "GROUP", "JOIN", "MERGE", "ORDER", "PLAN", "UNION", "USE") {
		words = append(words, strings.ToUpper(p.next().Text))
	}
	if words == nil {
		p.expected("a query hint, such as RECOMPILE")
	}
	return strings.Join(words, " ")
}

// hintArguments reads "[=] value" or "[=] (values)", if that comes next. A value may have a list of its own,
// as in FORCESEEK (index (columns)).
func (p *parser) hintArguments() []string {
	assigned := p.accept("=")
	if p.at("(") {
		return slices.Concat(enclosedList(p, func(p *parser) []string {
			return append([]string{p.hintValue()}, p.optionalColumns()...)
		})...)
	}
	if assigned || p.tok.Kind == NumberToken || p.tok.Kind == StringToken {
		return []string{p.hintValue()}
	}
	return nil
}

func (p *parser) hintValue() string {
	if p.tok.Kind == NumberToken || p.tok.Kind == StringToken {
		return p.next().Value()
	}
	return p.identifier()
}
