package schema

import (
	"slices"
	"strings"
)

// token is a piece of SQLite's SQL: a word, something in quotes, a comment, or one other character.
type token struct {
	text string
	at   int
}

func (t token) is(word string) bool {
	return len(t.text) == len(word) && strings.EqualFold(t.text, word)
}

func (t token) end() int { return t.at + len(t.text) }

func (t token) isComment() bool {
	return strings.HasPrefix(t.text, "--") || strings.HasPrefix(t.text, "/*")
}

// name returns an identifier without its quotes.
func (t token) name() string {
	if quote := t.text[:1]; len(t.text) > 1 && strings.ContainsAny(quote, "\"'`[") {
		inside := t.text[1 : len(t.text)-1]
		if quote == "[" {
			return inside
		}
		return strings.ReplaceAll(inside, quote+quote, quote)
	}
	return t.text
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b == '_' || b == '$' || b >= '0' && b <= '9' || b|' ' >= 'a' && b|' ' <= 'z'
}

// tokenize splits a text that SQLite has accepted, as SQLite does.
func tokenize(sql string) []token { return appendTokens(make([]token, 0, len(sql)/6), sql) }

func appendTokens(tokens []token, sql string) []token {
	for at := 0; at < len(sql); {
		rest, size := sql[at:], 1
		through := func(from int, end string) int {
			if i := strings.Index(rest[from:], end); i >= 0 {
				return from + i + len(end)
			}
			return len(rest)
		}
		switch b := rest[0]; {
		case b <= ' ':
			at++
			continue
		case isWordByte(b):
			for size < len(rest) && isWordByte(rest[size]) {
				size++
			}
		case b == '[':
			size = through(1, "]")
		case b == '\'' || b == '"' || b == '`':
			for size = 0; size < len(rest) && rest[size] == b; {
				size = through(size+1, rest[:1])
			}
		case strings.HasPrefix(rest, "--"):
			size = through(2, "\n")
		case strings.HasPrefix(rest, "/*"):
			size = through(2, "*/")
		}
		tokens = append(tokens, token{rest[:size], at})
		at += size
	}
	return tokens
}

func words(sql string) []token { return slices.DeleteFunc(tokenize(sql), token.isComment) }

// list splits what stands in the first parentheses at its commas, and returns what follows them.
func list(tokens []token) (items [][]token, rest []token) {
	depth, start := 0, 0
	for i, t := range tokens {
		switch {
		case t.text == "(":
			if depth++; depth == 1 {
				start = i + 1
			}
		case depth == 1 && (t.text == "," || t.text == ")"):
			if i > start {
				items = append(items, tokens[start:i])
			}
			if start = i + 1; t.text == ")" {
				return items, tokens[i+1:]
			}
		case t.text == ")":
			depth--
		}
	}
	return items, nil
}

func textOf(sql string, tokens []token) string { return sql[tokens[0].at:tokens[len(tokens)-1].end()] }
