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

// Order is what the costliest statements are ranked by.
type Order string

// The orders.
const (
	ByCPU        Order = "cpu"
	ByDuration   Order = "duration"
	ByReads      Order = "reads"
	ByExecutions Order = "executions"
)

// Orders returns every order, the default first.
func Orders() []Order { return []Order{ByCPU, ByDuration, ByReads, ByExecutions} }

// WorkloadRequest asks for a database's costliest statements.
type WorkloadRequest struct {
	Object string // a routine; empty for all statements
	Order  Order
	Top    int
	Plans  bool
	// Known, if set, has the only names that the statements of programs may show.
	Known Names
}

// Workload is the costliest statements of a database. It holds no literal and no comment.
type Workload struct {
	Database   string      `json:"database"`
	Source     string      `json:"source,omitempty"` // "query store" or "plan cache"; empty when neither could be read
	Order      Order       `json:"order_by"`
	Statements []Statement `json:"statements"`
	Notes      []string    `json:"notes,omitempty"`
}

// Statement sums up the runs of the statements that differ only in their literals.
type Statement struct {
	Object         string         `json:"object,omitempty"`
	Text           string         `json:"text"`
	Executions     int64          `json:"executions"`
	CPU            float64        `json:"total_cpu_ms"`
	Elapsed        float64        `json:"total_elapsed_ms"`
	LogicalReads   float64        `json:"total_logical_reads"`
	AverageElapsed float64        `json:"avg_elapsed_ms"`
	LastRun        string         `json:"last_execution"`
	Warnings       []plan.Warning `json:"warnings,omitzero"`
	PlanNote       string         `json:"plan_note,omitempty"`
}
