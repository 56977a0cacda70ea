package schema

import (
	"context"
	"strings"

	"sqltoai/engine"
	"sqltoai/engine/catalog"
	"sqltoai/engine/wording"
	"sqltoai/tui/ui"
)

func (d *Details) profileTable(database string, object *catalog.Object) {
	ui.Start(d.shell, &d.profiling, "Profiling "+object.Name, func(ctx context.Context) (*engine.TableProfile, error) {
		return d.engine.TableProfile(ctx, database, object.FullName())
	}, func(p *engine.TableProfile, err error) {
		d.showProfile("Profile of "+object.FullName(), err, func(width int) []ui.Line { return tableProfile(p, width) })
	})
}

func (d *Details) profileColumn(database string, object *catalog.Object, column string) {
	const topValues = 10
	ui.Start(d.shell, &d.profiling, "Profiling "+column, func(ctx context.Context) (*engine.ColumnProfile, error) {
		return d.engine.ProfileColumn(ctx, database, object.FullName(), column, topValues)
	}, func(p *engine.ColumnProfile, err error) {
		d.showProfile("Profile of "+object.Name+"."+column, err, func(width int) []ui.Line { return columnProfile(p, width) })
	})
}

func (d *Details) showProfile(title string, err error, layout func(width int) []ui.Line) {
	if err != nil {
		d.shell.Fail(err)
		return
	}
	d.shell.ViewLines(title, ui.Text(layout(100)), layout)
}

// fact returns a labelled value, or nothing if that is empty.
func fact(width int, label string, value ui.Span) []ui.Line {
	if value.Text == "" {
		return nil
	}
	return ui.Fact(width, label, value)
}

func tableProfile(p *engine.TableProfile, width int) (lines []ui.Line) {
	add := func(label, text string) { lines = append(lines, fact(width, label, ui.Plain.Of(text))...) }
	names := func(columns []*catalog.Column) string {
		list := make([]string, len(columns))
		for i, column := range columns {
			list[i] = column.Name
		}
		return strings.Join(list, ", ")
	}
	add("Rows", when(p.Kind == catalog.Table && p.RowCount >= 0, wording.Count(p.RowCount)))
	add("Columns", wording.Count(len(p.Columns)))
	if key := p.PrimaryKey(); key != nil {
		add("Primary key", strings.Join(key.Columns(), ", "))
	}
	add("Indexes", wording.Count(len(p.Indexes)))
	add("Foreign keys", wording.Count(len(p.Outbound))+" out, "+wording.Count(len(p.Inbound))+" in")
	add("Likely enums", names(p.Enums))
	add("Dates", names(p.Dates))
	add("Audit", names(p.Audit))
	add("Measures", names(p.Measures))
	lines = append(lines, nil, ui.Dim.Line("In the details, o on a column profiles its values."))
	return append(lines, ui.Notes(width, ui.Warn, p.Notices)...)
}

func columnProfile(p *engine.ColumnProfile, width int) (lines []ui.Line) {
	add := func(label string, value ui.Span) { lines = append(lines, fact(width, label, value)...) }
	add("Type", ui.Plain.Of(p.Column.Type.String()))
	add("Rows", ui.Plain.Of(wording.Count(p.Rows)+when(p.Sampled, " (the first of a larger table)")))
	add("NULL", ui.Plain.Of(wording.Count(p.Nulls)))
	add("Distinct", ui.Plain.Of(when(p.Distinct >= 0, wording.Count(p.Distinct))))
	add("Least", ui.Plain.Of(ui.OneLine(ui.ValueText(p.Min))))
	add("Greatest", ui.Plain.Of(ui.OneLine(ui.ValueText(p.Max))))
	if len(p.Top) > 0 {
		lines = append(lines, nil, ui.Line{ui.Heading("Most frequent", p.Pseudonyms)})
	}
	var top []ui.Line
	for _, frequent := range p.Top {
		shown := ui.Value(frequent.Value, p.Pseudonyms)
		shown.Text = ui.Clip(shown.Text, width/2)
		count := ui.PadLeft(wording.Count(frequent.Count), len(wording.Count(p.Top[0].Count)))
		top = append(top, ui.Line{shown, ui.Plain.Of(count), ui.Accent.Of(ui.Bar(float64(frequent.Count)/float64(p.Top[0].Count), width/3))})
	}
	if lines = append(lines, ui.Columns(top)...); len(p.Notices) > 0 {
		lines = append(lines, nil)
	}
	return append(lines, ui.Notes(width, ui.Dim, p.Notices)...)
}
