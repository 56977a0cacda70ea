package tuning

import "sqltoai/engine/plan"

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
