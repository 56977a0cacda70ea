package schema

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
)

// token is a piece of SQLite's SQL: a word, something in quotes, a comment, or one other character.
type token struct {
	text string
	at   int
}

func (t token) is(word string) bool { return strings.EqualFold(t.text, word) }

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
func tokenize(sql string) []token {
	tokens := make([]token, 0, len(sql)/6)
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

// declarations is what only the text of a CREATE TABLE tells.
type declarations struct {
	checks                   []catalog.Check
	expressions              map[string]string // of generated columns, by upper-case name
	names                    map[string]string // of constraints, by constraintKey
	primaryName              string
	references, withoutRowID bool
}

func constraintKey(kind string, columns []string) string {
	return asciiUpper(kind + "\x00" + strings.Join(columns, "\x00"))
}

func parseTable(sql string) declarations {
	d := declarations{expressions: map[string]string{}, names: map[string]string{}}
	items, options := list(words(sql))
	d.withoutRowID = slices.ContainsFunc(options, func(t token) bool { return t.is("WITHOUT") })
	for _, item := range items {
		d.read(sql, item)
	}
	return d
}

// read takes in the definition of one column, or a table's constraints.
func (d *declarations) read(sql string, item []token) {
	column, name := item[0].name(), ""
	for len(item) > 1 {
		word, columns := item[0], []string{column}
		var inside [][]token
		if item = item[1:]; item[0].is("KEY") {
			item = item[1:]
		}
		if len(item) > 0 && item[0].text == "(" {
			inside, item = list(item)
			columns = columns[:0]
			for _, part := range inside {
				columns = append(columns, part[0].name())
			}
		}
		switch {
		case word.is("CONSTRAINT") && len(item) > 0:
			name = item[0].name()
			continue
		case word.is("CHECK") && len(inside) == 1:
			d.checks = append(d.checks, catalog.Check{Name: name, Expression: "(" + textOf(sql, inside[0]) + ")"})
		case word.is("AS") && len(inside) == 1:
			d.expressions[asciiUpper(column)] = "(" + textOf(sql, inside[0]) + ")"
		case word.is("PRIMARY"):
			d.primaryName = name
		case word.is("UNIQUE") || word.is("FOREIGN"):
			d.names[constraintKey(word.text, columns)] = name
		case word.is("REFERENCES"):
			if d.references = true; name != "" {
				d.names[constraintKey("FOREIGN", []string{column})] = name
			}
		case word.name() == name:
			continue
		}
		name = ""
	}
	if len(item) == 1 && item[0].is("UNIQUE") {
		d.names[constraintKey("UNIQUE", []string{column})] = name
	}
}

// parseIndex returns the text of each key of a CREATE INDEX, and its WHERE.
func parseIndex(sql string) (keys []string, filter string) {
	items, rest := list(words(sql))
	for _, item := range items {
		keys = append(keys, textOf(sql, item))
	}
	if len(rest) > 1 {
		filter = "(" + textOf(sql, rest[1:]) + ")"
	}
	return keys, filter
}

func triggerEvents(sql string) string {
	const header = len([...]string{"CREATE", "TRIGGER", "name"})
	when := "BEFORE"
	tokens := words(sql)
	for _, t := range tokens[min(header, len(tokens)):] {
		switch word := asciiUpper(t.text); word {
		case "AFTER":
			when = word
		case "INSTEAD":
			when = "INSTEAD OF"
		case "INSERT", "UPDATE", "DELETE":
			return when + " " + word
		}
	}
	return when
}
