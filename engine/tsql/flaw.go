package tsql

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"sqltoai/engine/fault"
)

// flaw is the reason why the lexer refuses a token.
type flaw uint8

const (
	noFlaw flaw = iota
	strayCharacter
	unclosed
	oddLineEnd
	oddContinuation
	numberIntoLetter
	stringPrefix
	disguisedKeyword
)

// problem says what is wrong with a BadToken. It never quotes a literal.
func (t *Token) problem() string {
	switch t.flaw {
	case unclosed:
		return unclosedProblem(t.Text[0])
	case oddLineEnd:
		return "This -- comment holds a lone carriage return or a like character, at which the server might end it. End lines with LF or CRLF."
	case oddContinuation:
		return "A backslash stands before a line end here, and the server might drop both. Remove one of them."
	case numberIntoLetter:
		return "This number runs into a letter. Put a space after it, or write a name that starts with a digit in [brackets]."
	case stringPrefix:
		return "The only prefix of a string is a capital N, as in N'text'. Write binary as 0x1F, and put a space before an alias."
	case disguisedKeyword:
		return "This word spells a reserved word with unusual letters. Write the keyword in ASCII, or the name in [brackets]."
	}
	r, _ := utf8.DecodeRuneInString(t.Text)
	return strayProblem(r)
}

func unclosedProblem(opener byte) string {
	switch opener {
	case '/':
		return "This comment is never closed. Comments nest, so each /* needs its own */."
	case '[':
		return "This name is never closed. End it with ], and double each ] inside it."
	case '"':
		return `This name is never closed. End it with ", and double each " inside it.`
	}
	return "This string is never closed. End it with ', and double each ' inside it (a backslash does not escape)."
}

func strayProblem(r rune) string {
	switch {
	case r == '`':
		return "T-SQL has no backticks. Write a name in [brackets]."
	case r == '?':
		return "T-SQL has no ? placeholder. Write a parameter as @name."
	case r == '\\':
		return "A backslash means nothing here. Inside a string, write a quote as ''."
	case r == '@':
		return "Expected the name of a variable after @."
	case isCurrencySign(r):
		return fmt.Sprintf("Expected a number right after %c. Write a name that starts with it in [brackets].", r)
	case unicode.Is(unicode.Quotation_Mark, r):
		return fmt.Sprintf("%#U is a typographic quote. Write a string in straight quotes: 'text'.", r)
	case !unicode.IsGraphic(r) || r <= 0xFFFF && !isPlainlyVisible(r):
		return fmt.Sprintf("The invisible character %U stands here. Replace it with a plain space.", r)
	}
	return fmt.Sprintf("Unexpected character %#U. Write a name that holds it in [brackets].", r)
}

// checkEncoding refuses, even in strings and comments, what a driver would replace or a server might take for the end.
func checkEncoding(text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 && !strings.Contains(text, "\uFFFF") {
		return nil
	}
	for at, r := range text {
		if r == 0 || r == 0xFFFF {
			return ErrorAt(text, at, fault.SQL, "The SQL holds the character %U. Remove it; in a string, write NCHAR(%d).", r, r)
		}
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			return ErrorAt(text, at, fault.SQL, "The SQL is not valid UTF-8. Save or send it as UTF-8.")
		}
	}
	return nil
}
