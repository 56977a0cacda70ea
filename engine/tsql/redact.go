package tsql

import "strings"

// Redact returns any T-SQL text with ? in place of each literal, and without its comments. The text may be cut off
// at its end: nothing is kept from a string, name or comment that is not closed, nor from what follows one whose end is in doubt.
func Redact(text string) string {
	var out strings.Builder
	var r redactor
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
		case r.mayBeValue(token, tokens[i+1:]):
			out.WriteByte('?')
		default:
			out.WriteString(token.Text)
		}
	}
	return out.String() + text[at:]
}

// redactor tells values from names by the tokens around them.
type redactor struct {
	last, beforeLast Token
	sawTrim          bool // TRIM has come up, so FROM may stand before a value
	inExec           bool // in an EXECUTE statement
	inArguments      bool // and past its procedure's name
}

func (r *redactor) mayBeValue(token *Token, rest []Token) (isValue bool) {
	nextIs := func(symbol string) bool { return len(rest) > 0 && rest[0].Is(symbol) }
	switch {
	case token.Kind == StringToken, token.Kind == NumberToken, token.Kind == BadToken:
		isValue = true
	case token.Is("EXEC"), token.Is("EXECUTE"):
		r.inExec, r.inArguments = true, false
	case token.Is(";"), token.Is("("), token.Kind == ReservedToken && !token.Is("NULL") && !token.Is("DEFAULT"):
		r.inExec, r.inArguments = false, false
	case r.inArguments: // a procedure takes a name for a string: EXEC Find Smith
		isValue = token.IsName() && !token.Is("OUTPUT") && !token.Is("OUT")
	case r.inExec:
		r.inArguments = token.IsName() && !nextIs(".") || token.Kind == VariableToken && !nextIs("=")
	case token.Text[0] == '"': // a string if its session had QUOTED_IDENTIFIER off
		isValue = !nextIs(".") && !isOneOf(r.last.key, ".", "AS", "JOIN", "INTO", "UPDATE", "TABLE", "SET") &&
			(!r.last.Is("FROM") || r.beforeLast.Is("DISTINCT") || r.sawTrim)
	}
	r.sawTrim = r.sawTrim || token.Is("TRIM")
	r.beforeLast, r.last = r.last, *token
	return isValue
}
