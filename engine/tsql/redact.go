package tsql

import "strings"

// Redact returns any T-SQL text with ? in place of each literal, and without its comments. The text may be cut off
// at its end: nothing is kept from a string, name or comment that is not closed.
func Redact(text string) string {
	var out strings.Builder
	tokens, at := Tokens(text), 0
	for i := range tokens {
		token := &tokens[i]
		out.WriteString(text[at:token.Start])
		at = token.End
		switch {
		case token.Unbounded():
			return out.String() + "?"
		case token.Kind == CommentToken:
			out.WriteByte(' ')
		case token.Kind == StringToken, token.Kind == NumberToken, token.Kind == BadToken,
			token.Text[0] == '"' && !isSurelyName(tokens, i):
			out.WriteByte('?')
		default:
			out.WriteString(token.Text)
		}
	}
	return out.String()
}

// isSurelyName reports whether a token in double quotes stands where only a name can.
// Elsewhere it is a string if its session had QUOTED_IDENTIFIER off.
func isSurelyName(tokens []Token, i int) bool {
	if i+1 < len(tokens) && tokens[i+1].Is(".") {
		return true
	}
	if i == 0 {
		return false
	}
	switch tokens[i-1].key {
	case ".", "JOIN", "INTO", "UPDATE", "TABLE", "SET":
		return true
	}
	return false
}
