package guard

import (
	"slices"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/tsql"
)

// blockingHints take update or exclusive locks, or keep shared ones, which stop writers, until the query ends.
var blockingHints = []string{"UPDLOCK", "XLOCK", "TABLOCKX", "TABLOCK", "HOLDLOCK", "SERIALIZABLE", "REPEATABLEREAD"}

func (c *checker) tableHints(hints []*tsql.Hint) {
	for _, hint := range hints {
		c.tableHint(hint, hint.Name)
	}
}

func (c *checker) tableHint(at tsql.Node, name string) {
	switch name {
	case "NOLOCK", "READUNCOMMITTED", "READCOMMITTED", "READCOMMITTEDLOCK", "READPAST", "SNAPSHOT", "NOWAIT", "ROWLOCK",
		"PAGLOCK", "NOEXPAND", "INDEX", "FORCESEEK", "FORCESCAN", "FASTFIRSTROW", "SPATIAL_WINDOW_MAX_CELLS", "FORCE_ANN_ONLY",
		"FOR PATH":
	default:
		if slices.Contains(blockingHints, name) {
			c.refuse(at, fault.NotAllowed, "The hint %s is not allowed: it holds locks that block other sessions. Leave it out.", name)
		}
		c.refuse(at, fault.NotAllowed, "%.128s is not a table hint that is allowed in a query. Leave it out.", name)
	}
}

// disguisedHints judges what the server takes for hints if the "function" turns out to be a table, as in t ([XLOCK]).
func (c *checker) disguisedHints(function *tsql.TableFunction) {
	for _, arg := range function.Args {
		if column, ok := arg.(*tsql.ColumnRef); ok && len(column.Parts) == 1 && tsql.IsTableHint(fold(column.Parts[0])) {
			c.tableHint(column, strings.ToUpper(fold(column.Parts[0])))
		}
	}
	for _, column := range function.Alias.Columns {
		if tsql.IsTableHint(fold(column)) {
			c.tableHint(function, strings.ToUpper(fold(column)))
		}
	}
}

func (c *checker) queryHints(hints []*tsql.Hint) {
	for _, hint := range hints {
		switch hint.Name {
		case "RECOMPILE", "MAXDOP", "MAXRECURSION", "FAST", "FORCE ORDER", "HASH GROUP", "ORDER GROUP", "CONCAT UNION",
			"HASH UNION", "MERGE UNION", "LOOP JOIN", "MERGE JOIN", "HASH JOIN", "EXPAND VIEWS", "KEEP PLAN", "KEEPFIXED PLAN",
			"ROBUST PLAN", "OPTIMIZE FOR", "OPTIMIZE FOR UNKNOWN", "PARAMETERIZATION SIMPLE", "PARAMETERIZATION FORCED",
			"USE HINT", "USE PLAN", "MAX_GRANT_PERCENT", "MIN_GRANT_PERCENT", "NO_PERFORMANCE_SPOOL", "LABEL", "QUERYRULEOFF",
			"IGNORE_NONCLUSTERED_COLUMNSTORE_INDEX", "DISABLE_OPTIMIZED_PLAN_FORCING", "FORCE EXTERNALPUSHDOWN",
			"DISABLE EXTERNALPUSHDOWN", "FORCE SCALEOUTEXECUTION", "DISABLE SCALEOUTEXECUTION":
		case "TABLE HINT":
			c.tableHints(hint.Nested)
		case "QUERYTRACEON":
			if len(hint.Args) != 1 || !planTraceFlags().has(hint.Args[0]) {
				c.refuse(hint, fault.NotAllowed, "QUERYTRACEON is allowed only with the trace flags that just steer the plan. Use USE HINT, or leave it out.")
			}
		default:
			c.refuse(hint, fault.NotAllowed, "%.128s is not a query hint that is allowed. Leave it out.", hint.Name)
		}
	}
}
