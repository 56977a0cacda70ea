package result

import (
	"encoding/json"
	"strconv"
	"strings"

	"sqltoai/engine/value"
)

// rowReader reads back the rows that jsonLayout wrote. Its values share the text's memory.
type rowReader struct {
	text    string
	at      int
	columns []value.Column
}

// next fills row and returns where it started.
func (r *rowReader) next(row []value.Value) (start int, ok bool) {
	r.skip(',')
	start = r.at
	ok = r.skip('[')
	for i := 0; ok && i < len(row); i++ {
		if i > 0 && !r.skip(',') {
			return start, false
		}
		if r.skip('"') {
			row[i], ok = r.quoted(r.columns[i])
		} else {
			row[i], ok = r.bare(r.columns[i])
		}
	}
	return start, ok && r.skip(']')
}

func (r *rowReader) skip(c byte) bool {
	if r.at >= len(r.text) || r.text[r.at] != c {
		return false
	}
	r.at++
	return true
}

func (r *rowReader) quoted(column value.Column) (value.Value, bool) {
	start, end, escaped := r.at, r.at, false
	for ; end < len(r.text) && r.text[end] != '"'; end++ {
		if r.text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if r.at = end; !r.skip('"') {
		return value.Value{}, false
	}
	if escaped {
		var text string
		err := json.Unmarshal([]byte(r.text[start-1:r.at]), &text)
		return value.OfText(text), err == nil
	}
	if family := column.Type.Family(); column.Masked || family == value.TextFamily || family == value.OtherFamily {
		return value.OfText(r.text[start:end]), true
	}
	return value.OfSpelling(r.text[start:end]), true
}

func (r *rowReader) bare(column value.Column) (value.Value, bool) {
	start := r.at
	for r.at < len(r.text) && r.text[r.at] != ',' && r.text[r.at] != ']' {
		r.at++
	}
	word := r.text[start:r.at]
	switch word {
	case "null":
		return value.Value{}, true
	case "true", "false":
		return value.OfBool(word == "true"), true
	}
	if base := column.Type.Base; base != value.Real && base != value.Float && !strings.Contains(word, ".") {
		if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			return value.OfInt(n), true
		}
	}
	f, err := strconv.ParseFloat(word, 64)
	return value.OfFloat(f), err == nil
}
