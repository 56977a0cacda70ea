package planview

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sqltoai/engine/plain"
	"sqltoai/engine/plan"
	"sqltoai/engine/wording"
	"sqltoai/tui/sqltext"
	"sqltoai/tui/ui"
)

// row is a line of the tree: a statement, or one of its operators.
type row struct {
	statement *plan.Statement
	operator  *plan.Operator
	branch    []rune // two for each level
	findings  []int  // the worst first
	summary   string // of a statement
}

func rowsOf(report *plan.Report, measured bool) (rows []row) {
	const wholeStatement = -1
	findings := map[[2]int][]int{}
	for i, warning := range report.Warnings {
		place := [2]int{warning.Statement, wholeStatement}
		if warning.OperatorID != nil {
			place[1] = *warning.OperatorID
		}
		findings[place] = append(findings[place], i)
	}
	var walk func(s *plan.Statement, op *plan.Operator, branch, indent string)
	walk = func(s *plan.Statement, op *plan.Operator, branch, indent string) {
		rows = append(rows, row{statement: s, operator: op, branch: []rune(branch), findings: findings[[2]int{s.ID, op.ID}]})
		for i, child := range op.Children {
			if i < len(op.Children)-1 {
				walk(s, child, indent+"├ ", indent+"│ ")
			} else {
				walk(s, child, indent+"└ ", indent+"  ")
			}
		}
	}
	for _, s := range report.Statements {
		summary := s.Summary()
		if measured { // on SQLite the query ran, though its plan has no counts
			summary = s.Facts()
		}
		rows = append(rows, row{statement: s, summary: summary, findings: findings[[2]int{s.ID, wholeStatement}]})
		walk(s, s.Root, "", "")
	}
	return rows
}

// misjudged reports whether an operator's rows are ten times more or fewer than estimated, and enough to matter.
func misjudged(op *plan.Operator) bool {
	const factor, leastRows = 10, 100
	if op.Actual == nil || op.EstimatedRows == 0 || op.Actual.Executions == 0 {
		return false
	}
	most, least := max(op.Actual.Rows, op.EstimatedRows), min(op.Actual.Rows, op.EstimatedRows)
	return most >= leastRows && most >= factor*max(least, 1)
}

func heat(share float64) ui.Style {
	switch {
	case share >= 0.5:
		return ui.Bad
	case share >= 0.2:
		return ui.Warn
	}
	return ui.Accent
}

// column returns what aligns a cell, or drops it if no operator has one.
func column(rows []row, width int, has func(*plan.Operator) bool) func(string) string {
	if !slices.ContainsFunc(rows, func(r row) bool { return r.operator != nil && has(r.operator) }) {
		return func(string) string { return "" }
	}
	return func(text string) string { return ui.PadLeft(text, width) }
}

func roomyCount(n float64) string {
	if n >= 1e10 {
		return ui.Compact(n)
	}
	return wording.Count(n)
}

func (p *Pane) drawTree(c ui.Canvas, focused bool) {
	const roomy, widest = 110, 150
	bar, rowsWidth, number, estimateHeading := 8, 7, ui.Compact, "est."
	if c.W >= roomy {
		bar, rowsWidth, number, estimateHeading = 20, 15, roomyCount, "estimated rows"
	}
	current := p.rows[p.tree.Cursor]
	// A column that no operator has a figure for gives its room to the names.
	estimates, actuals := column(p.rows, rowsWidth, func(op *plan.Operator) bool { return op.EstimatedRows > 0 }),
		column(p.rows, rowsWidth, func(op *plan.Operator) bool { return op.Actual != nil })
	nameWidth := min(c.W, widest) - (len(estimates("")+actuals("")) + bar + 7)
	c.Put(0, 0, ui.Pad("  Operator", nameWidth)+estimates(estimateHeading)+actuals("actual")+"  share of "+string(current.statement.Basis), ui.Dim)
	// A deep tree slides to the left, so that the name under the cursor stays in sight.
	hidden := max(len(current.branch)-nameWidth/2, 0) / 8 * 8
	p.tree.Draw(c.Below(1), focused, func(c ui.Canvas, i int) {
		r := p.rows[i]
		if len(r.findings) > 0 {
			c.Line(0, 0, FindingTitle(p.report.Plan.Warnings[r.findings[0]])[:1])
		}
		op := r.operator
		if op == nil {
			c.Line(2, 0, ui.Line{ui.Bold.Of(fmt.Sprintf("Statement %d ", r.statement.ID)), ui.Dim.Of(r.summary)})
			return
		}
		branch := string(r.branch[min(hidden, len(r.branch)):])
		if hidden > 0 && len(r.branch) <= hidden {
			branch = "‹ "
		}
		c.Sub(2, 0, nameWidth-2, 1).Line(0, 0, ui.Line{ui.Border.Of(branch), ui.Plain.Of(op.Physical), ui.Dim.Of(strings.TrimPrefix(op.Title(), op.Physical))})
		estimated, actual, style := "", "", ui.Plain
		if op.EstimatedRows > 0 {
			estimated = number(max(op.EstimatedRows, 1))
		}
		if op.Actual != nil {
			actual = number(op.Actual.Rows)
		}
		if misjudged(op) {
			actual, style = "!"+actual, ui.Warn|ui.Bold
		}
		share := ui.Plain.Of(fmt.Sprintf("%5.0f%% ", 100*op.Share))
		if op.Share < 0.005 {
			share.Style = ui.Dim
		}
		x := c.Line(nameWidth, 0, ui.Line{ui.Dim.Of(estimates(estimated)), style.Of(actuals(actual)), share})
		if op.Share >= 0.005 {
			c.Put(x, 0, ui.Bar(op.Share, bar), heat(op.Share))
		}
	})
}

// FindingTitle returns a finding in one line. Its mark tells the severity without colour.
func FindingTitle(warning plan.Warning) ui.Line {
	mark := ui.Accent.Of("○ ")
	switch warning.Severity {
	case plan.SeverityCritical:
		mark = ui.Bad.Of("● ")
	case plan.SeverityWarning:
		mark = ui.Warn.Of("▲ ")
	}
	return ui.Line{mark, ui.Plain.Of(string(warning.Type)), ui.Dim.Of(" " + warning.Object)}
}

// Finding returns a finding in full.
func Finding(warning plan.Warning, width int) []ui.Line {
	spans := []ui.Span{(FindingTitle(warning)[0].Style | ui.Bold).Of(string(warning.Severity) + ": "), ui.Plain.Of(warning.Message)}
	if warning.MissingIndexStatement != "" {
		spans = append(spans, sqltext.Highlight("\n\n"+warning.MissingIndexStatement)...)
	}
	return ui.Paragraph(width, spans...)
}

func (r row) describe(width int) []ui.Line {
	op := r.operator
	if op == nil {
		return ui.Paragraph(width, append([]ui.Span{ui.Bold.Of(r.summary + "\n")}, sqltext.Highlight(strings.TrimSpace(r.statement.Text))...)...)
	}
	lines := ui.Paragraph(width, ui.Bold.Of(op.Title()))
	add := func(label, text string, known bool) {
		if known {
			lines = append(lines, ui.Fact(width, label, ui.Excerpt(text, ui.Plain)...)...)
		}
	}
	add("Estimated", wording.Counted(max(op.EstimatedRows, 1), "row"), op.EstimatedRows > 0)
	if a := op.Actual; a != nil {
		add("Actual", wording.Counted(a.Rows, "row")+" in "+wording.Counted(a.Executions, "run"), true)
		add("Rows read", wording.Count(a.RowsRead), a.RowsRead > 0)
		add("Pages read", wording.Count(a.LogicalReads), a.LogicalReads > 0)
		if a.OwnMS != nil {
			add("Own time", ui.Millis(*a.OwnMS), true)
		}
	}
	add("Own cost", cost(op.Cost), op.Cost > 0)
	add("Table rows", wording.Count(op.TableRows), op.TableRows > 0)
	add("Seek", op.Seek, op.Seek != "")
	add("Predicate", op.Predicate, op.Predicate != "")
	return lines
}

func (r Report) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n", plain.Markdown(r.Name))
	for _, note := range append([]string{r.Figures}, r.Notes...) {
		if note != "" {
			fmt.Fprintf(&text, "%s\n\n", plain.Markdown(note))
		}
	}
	return text.String() + plain.CodeBlock("text", r.Plan.Text())
}

// cost writes an estimated cost without an exponent, to three digits where it has fewer before the point.
func cost(units float64) string {
	if units >= 100 || units <= 0 {
		return wording.Count(units)
	}
	return fmt.Sprintf("%.*f", 2-int(math.Floor(math.Log10(units))), units)
}
