package rules

import (
	"slices"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// Central is an active row of the central table. Its patterns are as in LIKE, and an empty one matches everything.
type Central struct {
	Database, Schema, Table, Column string
	Anonymize                       bool
}

// The columns of the central table: the patterns in their usual order, then the two flags.
var centralColumns = [...]string{"DatabasePattern", "SchemaPattern", "TablePattern", "ColumnPattern", "Anonymize", "IsActive"}

const anonymizeColumn, activeColumn = parts, parts + 1

// ReadCentral returns the active rules among the rows of the central table, whose name is for messages. A row that
// could be misunderstood is an error, since skipping it might leave a column open.
func ReadCentral(name string, table *value.Table) ([]Central, error) {
	var places [len(centralColumns)]int
	for i, wanted := range centralColumns {
		places[i] = slices.IndexFunc(table.Columns, func(c value.Column) bool { return strings.EqualFold(c.Name, wanted) })
		if places[i] < 0 && i != schemaPart {
			return nil, fault.New(fault.BadArgument, "The central rules table %s has no column %s. It needs %s; only SchemaPattern is optional.",
				name, wanted, strings.Join(centralColumns[:], ", "))
		}
	}
	var active []Central
	for _, row := range table.Rows {
		var cells [len(centralColumns)]string
		for i, place := range places {
			if place >= 0 {
				cells[i] = strings.TrimSpace(row[place].String())
			}
		}
		if on, known := flag(cells[activeColumn]); known && !on {
			continue
		}
		if flaw := flawOf(cells); flaw != "" {
			return nil, fault.New(fault.BadArgument, "In the central rules table %s, the rule for %q.%q %s. Correct it, or set its IsActive to 0.",
				name, cells[tablePart], cells[columnPart], flaw)
		}
		anonymize, _ := flag(cells[anonymizeColumn])
		active = append(active, Central{cells[databasePart], cells[schemaPart], cells[tablePart], cells[columnPart], anonymize})
	}
	return active, nil
}

func flag(cell string) (on, known bool) {
	on = cell == "1" || strings.EqualFold(cell, "true")
	return on, on || cell == "0" || strings.EqualFold(cell, "false")
}

func flawOf(cells [len(centralColumns)]string) string {
	for i, cell := range cells {
		_, isFlag := flag(cell)
		switch {
		case i >= parts && !isFlag:
			return "has neither 0 nor 1 in " + centralColumns[i]
		case cell == "" && i != schemaPart:
			return "has no " + centralColumns[i] + " (% matches everything)"
		case cell == "*":
			return "has * as its " + centralColumns[i] + ", where the wildcard is %"
		case strings.LastIndexByte(cell, '[') > strings.LastIndexByte(cell, ']'):
			return "has an unclosed [ in its " + centralColumns[i]
		}
	}
	return ""
}
