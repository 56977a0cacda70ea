package tuning

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/plan"
)

// IndexAdvice is the indexes that a database seems to lack, the most promising first.
type IndexAdvice struct {
	// Note says where the advice comes from, or why there is none.
	Note string
	// Counted is set when the suggestions have scores and counters. Without it they are foreign keys that lack an index.
	Counted     bool
	Suggestions []Suggestion
}

// Suggestion is one index to consider.
type Suggestion struct {
	plan.Index
	Score        float64
	Seeks, Scans int64
	LastSeek     string          // in the server's time; empty for never
	Near         []catalog.Index // the existing indexes that nearly serve
}

// Near returns the indexes of a table that start with a column by which the wanted index could start.
func Near(table *catalog.Object, wanted plan.Index) (near []catalog.Index) {
	leading := wanted.Equality
	if len(leading) == 0 {
		leading = wanted.Inequality
	}
	for _, index := range table.Indexes {
		if len(index.Keys) > 0 && slices.ContainsFunc(leading, func(name string) bool { return strings.EqualFold(name, index.Keys[0].Column) }) {
			near = append(near, index)
		}
	}
	return near
}

// UnindexedKeys suggests an index for each foreign key that no index starts with. Its score is the rows of the table.
func UnindexedKeys(objects []*catalog.Object) (suggestions []Suggestion) {
	for _, table := range objects {
		for i, key := range table.ForeignKeys {
			wanted := plan.Index{Schema: table.Schema, Table: table.Name, Equality: key.Columns}
			repeated := slices.ContainsFunc(table.ForeignKeys[:i], func(k catalog.ForeignKey) bool { return slices.Equal(k.Columns, key.Columns) })
			if !repeated && len(Near(table, wanted)) == 0 {
				suggestions = append(suggestions, Suggestion{Index: wanted, Score: float64(max(table.RowCount, 0))})
			}
		}
	}
	return suggestions
}
