package plan

import (
	"slices"
	"strings"

	"sqltoai/engine/tsql"
)

// The functions here read what only a statement's text tells. They use tokens, since the server may cut the text short.

func optimizesForUnknown(tokens []tsql.Token) bool {
	for i := range tokens {
		if startsWith(tokens[i:], "OPTIMIZE", "FOR") {
			return slices.ContainsFunc(tokens[i:], func(t tsql.Token) bool { return t.Is("UNKNOWN") })
		}
	}
	return false
}

// repeatedNames returns the CTEs that are read more than once. A recursive one's use of itself does not count.
func repeatedNames(tokens []tsql.Token) (names []string) {
	uses := map[string]int{}
	defining, depth := "", 0
	for i := 1; i < len(tokens); i++ {
		token, before, rest := &tokens[i], &tokens[i-1], tokens[i+1:]
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			if depth--; depth == 0 && !startsWith(rest, "AS") {
				defining = ""
			}
		case !token.IsName() || startsWith(rest, "."):
		case depth == 0 && (before.Is("WITH") || before.Is(",")) && startsDefinition(rest):
			defining = strings.ToUpper(token.Value())
			uses[defining] = 0
		case len(uses) > 0 && slices.ContainsFunc([]string{"FROM", "JOIN", "APPLY", ","}, before.Is):
			name := strings.ToUpper(token.Value())
			if n, isCTE := uses[name]; isCTE && name != defining {
				if uses[name]++; n == 1 {
					names = append(names, token.Value())
				}
			}
		}
	}
	return names
}

// startsDefinition matches "AS (", perhaps after a list of columns.
func startsDefinition(tokens []tsql.Token) bool {
	if startsWith(tokens, "(") {
		end := slices.IndexFunc(tokens[1:], func(t tsql.Token) bool { return t.Is(")") || t.Is("(") })
		tokens = tokens[min(end+2, len(tokens)):]
	}
	return startsWith(tokens, "AS", "(")
}

func startsWith(tokens []tsql.Token, words ...string) bool {
	for i, word := range words {
		if i == len(tokens) || !tokens[i].Is(word) {
			return false
		}
	}
	return true
}
