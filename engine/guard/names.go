package guard

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"sqltoai/engine/tsql"
)

// codeTokens returns the tokens of a stored text that the server would act on.
func codeTokens(text string) []tsql.Token {
	return slices.DeleteFunc(tsql.CodeTokens(text), func(t tsql.Token) bool { return t.Kind == tsql.BadToken && isBlank(t.Text) })
}

// isBlank reports whether a text has only invisible characters, which the server may skip and the strict lexer refuses.
func isBlank(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsGraphic)
}

// isAt reports whether there is a token at an index, and it is one of the words or symbols.
func isAt(tokens []tsql.Token, i int, words ...string) bool {
	return i >= 0 && i < len(tokens) && slices.ContainsFunc(words, tokens[i].Is)
}

// nameRun is a dotted name among tokens.
type nameRun struct {
	tsql.Span
	parts    []string
	next     int  // the index of the token after it
	isSource bool // it stands where a FROM clause has a table
}

func nameRuns(tokens []tsql.Token) iter.Seq[nameRun] {
	return func(yield func(nameRun) bool) {
		inFrom := []bool{false} // for each open parenthesis
		for i := 0; i < len(tokens); i++ {
			if !tokens[i].IsName() {
				inFrom = trackFrom(inFrom, tokens, i)
				continue
			}
			run, first := readName(tokens, i), i
			for isAt(tokens, first-1, ".", "::") { // as in FROM ..t
				first--
			}
			run.isSource = inFrom[len(inFrom)-1] && startsSource(tokens, first) || isTableArgument(tokens, first)
			if run.isSource && isAt(tokens, i-1, "::") { // the old spelling of a system function
				run.parts = slices.Insert(run.parts, 0, "sys")
			}
			if !yield(run) {
				return
			}
			i = run.next - 1
		}
	}
}

// trackFrom follows, token by token, whether each level of parentheses is inside a FROM clause.
func trackFrom(inFrom []bool, tokens []tsql.Token, i int) []bool {
	top := len(inFrom) - 1
	if tokens[i].Kind == tsql.StringToken {
		return inFrom
	}
	switch tokens[i].Value() {
	case "(":
		return append(inFrom, inFrom[top] && startsSource(tokens, i))
	case ")":
		return inFrom[:max(top, 1)]
	case "FROM":
		inFrom[top] = inFrom[top] || !isAt(tokens, i-1, "DISTINCT")
	case "JOIN", "MERGE":
		inFrom[top] = true
	case "SELECT", "WHERE", "GROUP", "ORDER", "HAVING", "SET", "VALUES", "DECLARE":
		inFrom[top] = false
	}
	return inFrom
}

// startsSource reports whether, inside a FROM clause, a source may start at a token.
func startsSource(tokens []tsql.Token, i int) bool {
	return isAt(tokens, i-1, "FROM", "JOIN", "APPLY", "USING", "OJ", ",", "(")
}

// isTableArgument reports whether a token stands where a rowset function takes a table, or after SQLite's bare IN.
func isTableArgument(tokens []tsql.Token, i int) bool {
	switch {
	case isAt(tokens, i-1, "("):
		return isAt(tokens, i-2, "CONTAINSTABLE", "FREETEXTTABLE", "SEMANTICKEYPHRASETABLE", "SEMANTICSIMILARITYTABLE", "SEMANTICSIMILARITYDETAILSTABLE")
	case isAt(tokens, i-1, "="):
		return isAt(tokens, i-2, "TABLE", "DATA") && isAt(tokens, i-3, "(", ",")
	}
	return isAt(tokens, i-1, "IN") || isAt(tokens, i-2, "(") && isAt(tokens, i-3, "CHANGETABLE")
}

func readName(tokens []tsql.Token, i int) nameRun {
	run := nameRun{Span: tokens[i].Span, parts: []string{tokens[i].Value()}, next: i + 1}
	for {
		dots := 0
		for isAt(tokens, run.next+dots, ".") {
			dots++
		}
		last := run.next + dots
		if dots == 0 || last == len(tokens) || !tokens[last].IsName() {
			return run
		}
		run.parts = append(append(run.parts, make([]string, dots-1)...), tokens[last].Value())
		run.End, run.next = tokens[last].End, last+1
	}
}
