package result

import (
	"math"
	"strconv"

	"sqltoai/engine/plain"
	"sqltoai/engine/value"
)

type jsonLayout struct{}

func (jsonLayout) head(out []byte, columns []value.Column) []byte {
	out = appendJSONRow(append(out, `{"columns":`...), textRow(Headers(columns)))
	out = appendJSONRow(append(out, `,"types":`...), textRow(typeNames(columns)))
	return append(out, `,"rows":[`...)
}

func (jsonLayout) row(out []byte, row []value.Value, index int) []byte {
	if index > 0 {
		out = append(out, ',')
	}
	return appendJSONRow(out, row)
}

func (jsonLayout) foot(out []byte, rows int, truncated bool) []byte {
	out = strconv.AppendInt(append(out, `],"row_count":`...), int64(rows), 10)
	out = strconv.AppendBool(append(out, `,"truncated":`...), truncated)
	return append(out, "}\n"...)
}

type jsonlLayout struct {
	keys [][]byte // each with the comma before it and the colon after it
}

func (l *jsonlLayout) head(out []byte, columns []value.Column) []byte {
	for i, header := range Headers(columns) {
		var key []byte
		if i > 0 {
			key = append(key, ',')
		}
		l.keys = append(l.keys, append(plain.AppendJSON(key, header), ':'))
	}
	return out
}

func (l *jsonlLayout) row(out []byte, row []value.Value, _ int) []byte {
	out = append(out, '{')
	for i, cell := range row {
		out = AppendJSON(append(out, l.keys[i]...), cell)
	}
	return append(out, "}\n"...)
}

func (*jsonlLayout) foot(out []byte, _ int, _ bool) []byte { return out }

// appendJSONRow appends a row as a JSON array.
func appendJSONRow(out []byte, row []value.Value) []byte {
	out = append(out, '[')
	for i, cell := range row {
		if i > 0 {
			out = append(out, ',')
		}
		out = AppendJSON(out, cell)
	}
	return append(out, ']')
}

// AppendJSON appends one value as JSON.
func AppendJSON(out []byte, cell value.Value) []byte {
	switch {
	case isString(cell):
		return plain.AppendJSON(out, cell.String())
	case cell.IsNull():
		return append(out, "null"...)
	case cell.Form() == value.FloatForm && (math.IsInf(cell.Float(), 0) || math.IsNaN(cell.Float())):
		return plain.AppendJSON(out, cell.String()) // SQLite has them, and JSON does not
	}
	return appendNumber(out, cell)
}

// appendNumber appends a bit, an integer or a floating-point number, as every format writes it.
func appendNumber(out []byte, cell value.Value) []byte {
	switch cell.Form() {
	case value.BoolForm:
		return strconv.AppendBool(out, cell.Int() != 0)
	case value.IntForm:
		return strconv.AppendInt(out, cell.Int(), 10)
	}
	if size := math.Abs(cell.Float()); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(out, cell.Float(), 'e', -1, 64)
	}
	return strconv.AppendFloat(out, cell.Float(), 'f', -1, 64)
}
