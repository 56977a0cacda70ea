package benchview

import (
	"fmt"
	"strings"

	"sqltoai/engine/plain"
	"sqltoai/engine/result"
)

func (r *report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Benchmark on %s\n\n**%s.** %s\n\n", plain.Markdown(r.Database), r.verdict().Text, plain.Markdown(r.Summary))
	fmt.Fprintf(&out, "| %s | Baseline | Candidate | Change |\n|---|--:|--:|--:|\n", r.runs())
	for _, m := range r.metrics() {
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", m.name, m.text(m.Baseline), m.text(m.Candidate), m.change())
	}
	fmt.Fprintf(&out, "| Spread | %s | %s | |\n| Rows | %s | %s | |\n", spreadOf(r.A), spreadOf(r.B), rowsOf(r.A), rowsOf(r.B))
	fmt.Fprintf(&out, "\n## Baseline\n\n%s\n## Candidate\n\n%s", plain.CodeBlock("sql", r.sqlA), plain.CodeBlock("sql", r.sqlB))
	for _, d := range r.differences() {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", d.title, strings.TrimRight(result.Markdown.Text(d.sample), "\n"))
		for _, column := range d.sample.Columns {
			if column.Masked {
				fmt.Fprintf(&out, "\n%s is masked.\n", plain.Markdown(column.Name))
			}
		}
	}
	for _, f := range r.findings() {
		fmt.Fprintf(&out, "\n## %s\n\n", f.title)
		for _, warning := range f.warnings {
			fmt.Fprintf(&out, "- %s: %s\n", warning.Type, plain.Markdown(warning.Message))
		}
	}
	for i, note := range r.notes() {
		if i == 0 {
			out.WriteString("\n## Notes\n\n")
		}
		fmt.Fprintf(&out, "- %s\n", plain.Markdown(note))
	}
	return out.String()
}
