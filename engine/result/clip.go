package result

import (
	"slices"
	"unicode/utf8"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// ClipMark ends a value that was cut to fit a reply.
const ClipMark = "…[clipped]"

// shortCellBytes is the length to which values are cut before rows are left out instead.
const shortCellBytes = 200

// Fitted is a table in a reply of bounded size.
type Fitted struct {
	Text    string
	Rows    int  // how many Text holds
	Clipped bool // some of its values end in ClipMark
}

// Fit writes as much of the table as maxBytes holds, or all of it when maxBytes is 0. Long values are cut before
// rows are left out. It fails when not even one row fits.
func (f Format) Fit(table *value.Table, maxBytes int) (Fitted, error) {
	if text := f.Text(table); maxBytes == 0 || len(text) <= maxBytes {
		return Fitted{Text: text, Rows: len(table.Rows)}, nil
	}
	for cellBytes := maxBytes; cellBytes > 0; cellBytes = cellBytes * 3 / 4 {
		shown := &value.Table{Columns: table.Columns, Rows: clipRows(table.Rows, cellBytes)}
		count := f.rowsWithin(shown, maxBytes)
		if count <= 0 || count < len(table.Rows) && cellBytes > shortCellBytes {
			continue
		}
		shown.Rows, shown.Truncated = shown.Rows[:count], table.Truncated || count < len(table.Rows)
		clipped := !slices.EqualFunc(shown.Rows, table.Rows[:count], slices.Equal)
		return Fitted{Text: f.Text(shown), Rows: count, Clipped: clipped}, nil
	}
	return Fitted{}, tooWide(len(table.Columns))
}

func tooWide(columns int) error {
	return fault.New(fault.OverLimit, "The result's %d columns do not fit in a reply. Select fewer, or raise max_inline_bytes under [results].", columns)
}

func (f Format) rowsWithin(table *value.Table, maxBytes int) int {
	layout := f.layout()
	out := layout.foot(layout.head(nil, table.Columns), len(table.Rows), false)
	for i, row := range table.Rows {
		if out = layout.row(out, row, i); len(out) > maxBytes {
			return i
		}
	}
	return len(table.Rows)
}

func clipRows(rows [][]value.Value, cellBytes int) [][]value.Value {
	clipped := make([][]value.Value, len(rows))
	for i, row := range rows {
		clipped[i] = clipRow(row, cellBytes)
	}
	return clipped
}

// Shorten returns a value that is cut, if it is long, to what a glance needs.
func Shorten(cell value.Value) value.Value { return clipRow([]value.Value{cell}, shortCellBytes)[0] }

// clipRow returns a copy of the row in which values longer than cellBytes are cut. Numbers, dates and GUIDs stay whole.
func clipRow(row []value.Value, cellBytes int) []value.Value {
	const longestExactBytes = 41 // a decimal of 38 digits
	clipped := slices.Clone(row)
	for i, cell := range row {
		if size := stringBytes(cell); size > cellBytes+len(ClipMark) && size > longestExactBytes {
			text := cell.String()
			clipped[i] = value.OfText(text[:characterStart(text, cellBytes)] + ClipMark)
		}
	}
	return clipped
}

func stringBytes(cell value.Value) int {
	if !isString(cell) {
		return 0
	}
	return len(cell.String())
}

// characterStart returns the start of the character that holds byte at, or the end of the text if at is past it.
func characterStart(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
