// Package plain keeps other people's text from acting as markup where we show it.
package plain

import (
	"strings"
	"unicode"
)

// Terminal returns text as one line that no terminal interprets: control characters become their
// Unicode pictures, and marks that reorder a line become U+FFFD.
func Terminal(text string) string { return strings.Map(visible, text) }

// TerminalLines is Terminal for text whose line breaks and tabs are wanted.
func TerminalLines(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return visible(r)
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func visible(r rune) rune {
	switch {
	case r < ' ':
		return '␀' + r
	case r < 0x7f:
		return r
	case r < 0xa0 || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r):
		return unicode.ReplacementChar
	}
	return r
}

// Markdown returns text for a line or a table cell. It cannot end either, nor start a link, a tag, code or
// emphasis. What is harmless, such as the underscore inside a name, stays as it is, since models read this text raw.
func Markdown(text string) string {
	var out strings.Builder
	runes := []rune(strings.ReplaceAll(text, "\r\n", "\n"))
	for i, r := range runes {
		switch {
		case r == '\n':
			out.WriteString("<br>")
			continue
		case strings.ContainsRune("\\|`*<~&", r),
			r == '(' && i > 0 && runes[i-1] == ']',
			r == '_' && (i == 0 || !unicode.IsLetter(runes[i-1]) && !unicode.IsDigit(runes[i-1])):
			out.WriteByte('\\')
		}
		out.WriteRune(visible(r))
	}
	return out.String()
}

// Fence returns the line of backticks that nothing in a block of Markdown code can end.
func Fence(code string) string {
	longest, run := 2, 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

// CodeBlock returns text as a block of Markdown code.
func CodeBlock(language, code string) string {
	fence := Fence(code)
	return fence + language + "\n" + strings.TrimRight(TerminalLines(code), "\n") + "\n" + fence + "\n"
}
