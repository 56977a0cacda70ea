package plan

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
)

// The functions in this file write small showplan documents.

func tag(name, attributes string, content ...string) string {
	return "<" + name + " " + attributes + ">" + strings.Join(content, "") + "</" + name + ">"
}

func document(statements ...string) string {
	return tag("ShowPlanXML", `xmlns="http://schemas.microsoft.com/sqlserver/2004/07/showplan"`,
		tag("BatchSequence", "", tag("Batch", "", tag("Statements", "", statements...))))
}

// testPlan is a statement: its root, its text, and further attributes and content.
type testPlan struct {
	root                                         node
	text, statementAttributes, attributes, extra string
}

func (p testPlan) statement() string {
	root, _ := p.root.xml(new(int))
	return tag("StmtSimple", `StatementType="SELECT" StatementText="`+html.EscapeString(p.text)+`" `+p.statementAttributes,
		tag("QueryPlan", p.attributes, p.extra, root))
}

func (p testPlan) read(t testing.TB) *Report {
	t.Helper()
	return mustRead(t, document(p.statement()))
}

func mustRead(t testing.TB, documents ...string) *Report {
	t.Helper()
	report, err := Read(documents...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// node is a RelOp. rows is the estimate for one execution, and cost its own.
type node struct {
	physical, logical                                      string
	rows, cost                                             float64
	attributes, warnings, counters, detailAttributes, body string
	children                                               []node
}

func (n node) xml(id *int) (text string, subtreeCost float64) {
	own, inputs := *id, ""
	*id++
	subtreeCost = n.cost
	for _, child := range n.children {
		text, cost := child.xml(id)
		inputs, subtreeCost = inputs+text, subtreeCost+cost
	}
	attributes := fmt.Sprintf(`NodeId="%d" PhysicalOp=%q LogicalOp=%q EstimateRows="%g" EstimatedTotalSubtreeCost="%g" %s`,
		own, n.physical, n.logical, n.rows, subtreeCost, n.attributes)
	detail := "Generic"
	if strings.Contains(n.body, "<Object") {
		detail = "IndexScan"
	}
	counters := ""
	if n.counters != "" {
		counters = tag("RunTimeInformation", "", n.counters)
	}
	return tag("RelOp", attributes, tag("OutputList", "", reference("Orders", "Total")), n.warnings, counters,
		tag(detail, n.detailAttributes, n.body, inputs)), subtreeCost
}

func operator(physical string, rows float64, children ...node) node {
	physical, logical, found := strings.Cut(physical, "/")
	if !found {
		logical = physical
	}
	return node{physical: physical, logical: logical, rows: rows, cost: 1, children: children}
}

// access reads a table of a million rows.
func access(physical, table string, rows float64) node {
	n := operator(physical, rows).with(`TableCardinality="1000000"`)
	n.cost, n.body = 50, fmt.Sprintf(`<Object Database="[Erp]" Schema="[dbo]" Table="[%s]" Index="[IX_%[1]s]"/>`, table)
	return n
}

func scan(rows float64) node { return access(OpClusteredIndexScan, "Orders", rows) }

func seek(table string, rows float64, value string) node {
	return access(OpIndexSeek, table, rows).holding(seekOn(table, "Id", value))
}

func loops(outer, inner node) node {
	return operator("Nested Loops/Inner Join", outer.rows, outer, inner)
}

func (n node) with(attributes string) node { n.attributes += " " + attributes; return n }

func (n node) flagged(attributes string) node { n.detailAttributes = attributes; return n }

func (n node) holding(body string) node { n.body += body; return n }

func (n node) where(test string) node { return n.holding(tag("Predicate", "", test)) }

func (n node) times(executions int) node {
	return n.with(fmt.Sprintf(`EstimateRebinds="%d"`, executions-1))
}

func (n node) warned(attributes, content string) node {
	n.warnings = tag("Warnings", attributes, content)
	return n
}

func (n node) ran(rows, read, ms int) node { return n.thread(0, rows, read, ms, "Row") }

func (n node) thread(id, rows, read, ms int, mode string) node {
	n.counters += fmt.Sprintf(`<RunTimeCountersPerThread Thread="%d" ActualRows="%d" ActualRowsRead="%d" ActualElapsedms="%d" `+
		`ActualExecutions="1" ActualEndOfScans="1" ActualExecutionMode=%q/>`, id, rows, read, ms, mode)
	return n
}

func scalar(kind, attributes string, content ...string) string {
	return tag("ScalarOperator", "", tag(kind, attributes, content...))
}

func reference(table, name string) string {
	return fmt.Sprintf(`<ColumnReference Database="[Erp]" Schema="[dbo]" Table="[%s]" Column=%q/>`, table, name)
}

func columnOf(table, name string) string { return scalar("Identifier", "", reference(table, name)) }

func column(name string) string { return columnOf("Orders", name) }

func named(name string) string {
	return scalar("Identifier", "", `<ColumnReference Column="`+name+`"/>`)
}

func literal(text string) string { return scalar("Const", `ConstValue="`+html.EscapeString(text)+`"`) }

func equal(left, right string) string { return scalar("Compare", `CompareOp="EQ"`, left, right) }

func isNull(value string) string { return scalar("Compare", `CompareOp="IS"`, value, literal("NULL")) }

func either(tests ...string) string { return scalar("Logical", `Operation="OR"`, tests...) }

func call(function string, args ...string) string {
	return scalar("Intrinsic", `FunctionName="`+function+`"`, args...)
}

func converted(toType, value string) string {
	return scalar("Convert", `DataType="`+toType+`" Implicit="1"`, value)
}

func defines(name, value string) string {
	return tag("DefinedValues", "", tag("DefinedValue", "", `<ColumnReference Column="`+name+`"/>`, value))
}

func seekOn(table, name, value string) string {
	return tag("SeekPredicateNew", "", tag("SeekKeys", "",
		tag("Prefix", `ScanType="EQ"`, tag("RangeColumns", "", reference(table, name)), tag("RangeExpressions", "", value))))
}

func parameter(attributes string) string {
	return tag("ParameterList", "", `<ColumnReference Column="@p" `+attributes+`/>`)
}

func took(elapsed, cpu int) string {
	return fmt.Sprintf(`<QueryTimeStats ElapsedTime="%d" CpuTime="%d"/>`, elapsed, cpu)
}

// wants asks for indexes on Orders, each given as "equality;inequality;include".
func wants(indexes ...string) string {
	var groups []string
	for _, index := range indexes {
		columns := ""
		for i, names := range strings.Split(index, ";") {
			list := ""
			for name := range strings.FieldsSeq(names) {
				list += `<Column Name="[` + name + `]"/>`
			}
			columns += tag("ColumnGroup", `Usage="`+[]string{"EQUALITY", "INEQUALITY", "INCLUDE"}[i]+`"`, list)
		}
		groups = append(groups, tag("MissingIndexGroup", `Impact="90.5"`, tag("MissingIndex", `Database="[Erp]" Schema="[dbo]" Table="[Orders]"`, columns)))
	}
	return tag("MissingIndexes", "", groups...)
}

func warningOf(report *Report, kind Type) *Warning {
	if i := slices.IndexFunc(report.Warnings, func(w Warning) bool { return w.Type == kind }); i >= 0 {
		return &report.Warnings[i]
	}
	return nil
}
