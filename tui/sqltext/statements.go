package sqltext

import (
	"slices"
	"strings"

	"sqltoai/engine/tsql"
)

// code is tokens without comments, which can be looked into past either end.
type code []tsql.Token

func codeOf(tokens []tsql.Token) code {
	return slices.DeleteFunc(slices.Clone(tokens), func(t tsql.Token) bool { return t.Kind == tsql.CommentToken })
}

func (c code) at(i int) *tsql.Token {
	if i < 0 || i >= len(c) {
		return &tsql.Token{}
	}
	return &c[i]
}

func (c code) is(i int, words ...string) bool { return slices.ContainsFunc(words, c.at(i).Is) }

// startsPrelude reports whether a DECLARE or a SET @variable starts here.
func (c code) startsPrelude(i int) bool {
	return c.is(i, "DECLARE") || c.is(i, "SET") && c.at(i+1).Kind == tsql.VariableToken
}

// startsStatement reports whether the token is one that a statement begins with, and not the word of a clause.
func (c code) startsStatement(i int) bool {
	switch {
	case c.is(i-1, "UNION", "ALL", "EXCEPT", "INTERSECT", "FOR", "THEN"):
		return false
	case c.is(i, "WITH"):
		return c.at(i+1).IsName() && c.is(i+2, "AS", "(")
	}
	return c.at(i).Kind == tsql.ReservedToken && c.is(i, "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP",
		"TRUNCATE", "EXEC", "EXECUTE", "DECLARE", "USE", "IF", "WHILE", "BEGIN", "PRINT", "GRANT", "SET")
}

// phase is how far a statement has come.
type phase uint8

const (
	opening  phase = iota // nothing yet, or the variables or CTEs that belong to what follows
	reading               // a SELECT or a setting, which the next statement's first word ends
	changing              // a write, which a blank line before another statement ends too
	other                 // only a semicolon or GO ends it
	defining              // a routine, which only GO ends
)

// Statements splits a script into what is run at once. DECLARE and SET @variable stay with the statement after
// them. Where it is in doubt it does not split, so that no write loses its WHERE, its IF or its ROLLBACK.
func Statements(text string, tokens []tsql.Token) []tsql.Span {
	c := codeOf(tokens)
	var spans []tsql.Span
	first, parens, blocks, state, withCTE, inTransaction := 0, 0, 0, opening, false, false
	end := func(before, next int) {
		if first < before && (before > first+1 || !c.is(first, ";")) {
			spans = append(spans, tsql.Span{Start: c[first].Start, End: c[before-1].End})
		}
		first, parens, blocks, state, withCTE, inTransaction = next, 0, 0, opening, false, false
	}
	for i := range c {
		breaks := 1
		if i > 0 {
			breaks = strings.Count(text[c[i-1].End:c[i].Start], "\n")
		}
		if breaks > 0 && c.is(i, "GO") && (i+1 == len(c) || c.is(i+1, ";") || strings.Contains(text[c[i].End:c[i+1].Start], "\n")) {
			end(i, i+1)
			continue
		}
		if parens == 0 && blocks == 0 && (state == reading && breaks > 0 || state == changing && breaks > 1 && !c.is(i, "SET")) && c.startsStatement(i) {
			end(i, i)
		}
		if state == opening && (parens == 0 || i == first) {
			withCTE = withCTE || c.is(i, "WITH")
			state = c.phaseAt(i, i == first || c.is(i-1, ";"), withCTE)
		}
		inTransaction = inTransaction || c.is(i, "BEGIN") && c.is(i+1, "TRAN", "TRANSACTION", "DISTRIBUTED")
		switch {
		case c.is(i, "("):
			parens++
		case c.is(i, ")"):
			parens = max(parens-1, 0)
		case c.is(i, "CASE", "BEGIN"):
			blocks++
		case c.is(i, "END", "COMMIT", "ROLLBACK") && (c.is(i, "END") || inTransaction):
			blocks, inTransaction = max(blocks-1, 0), inTransaction && c.is(i, "END")
		case !c.is(i, ";"):
		case i == first, state == reading, state != opening && state != defining && blocks == 0 && !c.is(i+1, "ELSE"):
			end(i+1, i+1)
		}
	}
	end(len(c), len(c))
	return spans
}

// phaseAt returns the phase that a token leads to from the opening.
func (c code) phaseAt(i int, fresh, withCTE bool) phase {
	switch {
	case c.startsPrelude(i), c.is(i, "WITH", ";"):
		return opening
	case c.is(i, "SELECT"), fresh && c.is(i, "(", "SET", "USE"):
		return reading
	case c.is(i, "UPDATE", "DELETE", "TRUNCATE"):
		return changing
	case c.is(i, "CREATE", "ALTER") && (c.is(i+1, "PROC", "PROCEDURE", "FUNCTION", "TRIGGER") || c.is(i+1, "OR")):
		return defining
	case fresh && !withCTE, c.startsStatement(i):
		return other
	}
	return opening
}

// At returns the statement that the cursor is in. Between two it is the one that ends on the cursor's line, else
// the one that follows with no blank line between, else the one before.
func At(text string, statements []tsql.Span, cursor int) (tsql.Span, bool) {
	if len(statements) == 0 {
		return tsql.Span{}, false
	}
	next, _ := slices.BinarySearchFunc(statements, cursor, func(s tsql.Span, at int) int { return s.End - at })
	switch {
	case next == len(statements):
		return statements[next-1], true
	case next == 0 || statements[next].Start <= cursor:
		return statements[next], true
	}
	lineStart := strings.LastIndexByte(text[:cursor], '\n')
	if lineStart < statements[next-1].End || strings.Contains(text[lineStart:statements[next].Start], "\n\n") {
		return statements[next-1], true
	}
	return statements[next], true
}

// Used returns the database that a USE statement names, or "" for any other statement.
func Used(statement string) string {
	if len(statement) < len("USE") || !strings.EqualFold(statement[:len("USE")], "USE") {
		return ""
	}
	if c := code(tsql.CodeTokens(statement)); c.is(0, "USE") && c.at(1).IsName() && (len(c) == 2 || len(c) == 3 && c.is(2, ";")) {
		return c[1].Value()
	}
	return ""
}

// Parameters returns the @names that a text uses and does not declare, without the @, in their order.
func Parameters(text string) []string {
	c := code(tsql.CodeTokens(text))
	known := map[string]bool{}
	var names []string
	declaring, calling, parens := false, false, 0
	for i := range c {
		switch name := strings.ToLower(c[i].Text); {
		case c.phaseAt(i, false, false) == defining:
			return nil
		case c.is(i, "("):
			parens++
		case c.is(i, ")"):
			parens--
		case parens == 0 && c.startsStatement(i):
			declaring, calling = c.is(i, "DECLARE"), c.is(i, "EXEC", "EXECUTE")
		case c[i].Kind != tsql.VariableToken, strings.HasPrefix(name, "@@"), known[name], calling && c.is(i+1, "="):
		case declaring && parens == 0 && c.is(i-1, "DECLARE", ","):
			known[name] = true
		default:
			known[name] = true
			names = append(names, c[i].Text[1:])
		}
	}
	return names
}
