// Package result writes rows in the formats that users ask for, and keeps large results on disk.
package result

import (
	"io"
	"strconv"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// Format is a way to write rows.
type Format string

// The formats.
const (
	JSON     Format = "json"  // one object that holds the columns, their types and an array for each row
	JSONL    Format = "jsonl" // an object for each row
	CSV      Format = "csv"   // RFC 4180, without live formulas
	Markdown Format = "markdown"
)

// ParseFormat returns the format with that name, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimSpace(name))); format {
	case JSON, JSONL, CSV, Markdown:
		return format, nil
	}
	return "", fault.New(fault.BadArgument, "%.40q is not a format. Use json, jsonl, csv or markdown.", name)
}

// layout is what differs between formats. Its methods append to out.
type layout interface {
	head(out []byte, columns []value.Column) []byte
	row(out []byte, row []value.Value, index int) []byte
	foot(out []byte, rows int, truncated bool) []byte
}

func (f Format) layout() layout {
	switch f {
	case JSONL:
		return &jsonlLayout{}
	case CSV:
		return csvLayout{}
	case Markdown:
		return markdownLayout{}
	}
	return jsonLayout{}
}

// flushBytes is how much an Encoder gathers for one write.
const flushBytes = 64 << 10

// Encoder is a value.Sink that streams a result in one format.
type Encoder struct {
	to      io.Writer
	layout  layout
	pending []byte
	rows    int
}

// NewEncoder returns an Encoder that writes to w. The output is whole only after End.
func NewEncoder(w io.Writer, format Format) *Encoder {
	return &Encoder{to: w, layout: format.layout()}
}

// Begin implements value.Sink.
func (e *Encoder) Begin(columns []value.Column) error {
	e.pending = e.layout.head(e.pending, columns)
	return nil
}

// Row implements value.Sink.
func (e *Encoder) Row(row []value.Value) error {
	e.pending = e.layout.row(e.pending, row, e.rows)
	e.rows++
	if len(e.pending) < flushBytes {
		return nil
	}
	return e.flush()
}

// End finishes the output. truncated says that the result has more rows than were written.
func (e *Encoder) End(truncated bool) error {
	e.pending = e.layout.foot(e.pending, e.rows, truncated)
	return e.flush()
}

func (e *Encoder) flush() error {
	_, err := e.to.Write(e.pending)
	e.pending = e.pending[:0]
	return err
}

// Text returns a whole table in the format.
func (f Format) Text(table *value.Table) string {
	layout := f.layout()
	out := layout.head(make([]byte, 0, 4096+16*len(table.Rows)*len(table.Columns)), table.Columns)
	for i, row := range table.Rows {
		out = layout.row(out, row, i)
	}
	return string(layout.foot(out, len(table.Rows), table.Truncated))
}

// Headers returns a name for each column that no other has, even ignoring case. A column without a name is called
// after its place ("column3"), and a repeated name is numbered ("id_2").
func Headers(columns []value.Column) []string {
	headers := make([]string, len(columns))
	uses := make(map[string]int, len(columns))
	for i, column := range columns {
		if key := strings.ToLower(column.Name); key != "" && uses[key] == 0 {
			headers[i], uses[key] = column.Name, 1
		}
	}
	for i, column := range columns {
		if headers[i] != "" {
			continue
		}
		stem := column.Name
		if stem == "" {
			stem = "column" + strconv.Itoa(i+1)
		}
		name, key := stem, strings.ToLower(stem)
		for uses[strings.ToLower(name)] > 0 {
			uses[key]++
			name = stem + "_" + strconv.Itoa(uses[key])
		}
		headers[i], uses[strings.ToLower(name)] = name, 1
	}
	return headers
}

func typeNames(columns []value.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Type.String()
	}
	return names
}

// textRow lets names be written as cells are.
func textRow(texts []string) []value.Value {
	row := make([]value.Value, len(texts))
	for i, text := range texts {
		row[i] = value.OfText(text)
	}
	return row
}

func isString(cell value.Value) bool {
	return cell.Form() == value.TextForm || cell.Form() == value.SpelledForm
}
