package schema

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
)

// declarations is what only the text of a CREATE TABLE tells.
type declarations struct {
	checks                   []catalog.Check
	expressions              map[string]string // of generated columns, by upper-case name
	names                    map[string]string // of constraints, by constraintKey
	items                    int               // columns and table constraints
	primaryName              string
	references, withoutRowID bool
}

func constraintKey(kind string, columns []string) string {
	return asciiUpper(kind + "\x00" + strings.Join(columns, "\x00"))
}

func (r *reader) parseTable(sql string) declarations {
	d := declarations{expressions: map[string]string{}, names: map[string]string{}}
	r.tokens = slices.DeleteFunc(appendTokens(r.tokens[:0], sql), token.isComment)
	items, options := list(r.tokens)
	d.items = len(items)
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
