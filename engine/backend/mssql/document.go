package mssql

import (
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// maxDocumentBytes bounds a FOR JSON or FOR XML result, which no row limit does.
const maxDocumentBytes = 64 << 20

// documentSink joins the rows into which SQL Server cuts the result of FOR JSON and FOR XML.
type documentSink struct {
	sink  value.Sink
	text  strings.Builder
	found bool
}

func (d *documentSink) Begin(columns []value.Column) error {
	if len(columns) != 1 {
		return fault.New(fault.SQL, "The server answered FOR JSON or FOR XML with %d columns instead of one.", len(columns))
	}
	return d.sink.Begin(columns)
}

func (d *documentSink) Row(row []value.Value) error {
	piece := row[0].String()
	if d.text.Len()+len(piece) > maxDocumentBytes {
		return fault.New(fault.OverLimit, "The FOR JSON or FOR XML document is over %d MiB. Narrow the query with TOP or WHERE.", maxDocumentBytes>>20)
	}
	d.text.WriteString(piece)
	d.found = d.found || !row[0].IsNull()
	return nil
}

// finish hands on the document as one row, or no row when the query found none.
func (d *documentSink) finish() error {
	if !d.found {
		return nil
	}
	return d.sink.Row([]value.Value{value.OfText(d.text.String())})
}
