package rules

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"sqltoai/engine/config"
)

// asInSQL reads a rule's patterns as someone who writes SQL may have meant them: dbo.Employee, [Order Details], Sal%.
// Names can hold those characters too, so a rule is kept in both readings.
func asInSQL(r config.Rule) [parts]string {
	patterns := [parts]string{r.Database, r.Schema, r.Table, r.Column}
	for part := columnPart; part > databasePart; part-- {
		text := patterns[part]
		dot := strings.LastIndexByte(text, '.')
		if bracket := strings.LastIndexByte(text, '['); bracket >= 0 && strings.HasSuffix(text, "]") {
			dot = strings.LastIndexByte(text[:bracket], '.')
		}
		if outer := patterns[part-1]; dot > 0 && dot < len(text)-1 && (outer == "" || outer == "*") {
			patterns[part-1], patterns[part] = text[:dot], text[dot+1:]
		}
	}
	for part, text := range patterns {
		text = norm.NFC.String(text) // some editors save an accent apart from its letter
		if len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' {
			text = strings.ReplaceAll(text[1:len(text)-1], "]]", "]")
		}
		// A guess at a wildcard may only protect, and the % of "Discount %" is none.
		if treatmentOf(r.Treatment) == Masked && !strings.Contains(text, " %") {
			text = strings.ReplaceAll(text, "%", "*")
		}
		patterns[part] = text
	}
	return patterns
}
