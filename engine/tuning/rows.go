package tuning

import (
	"sqltoai/engine/result"
	"sqltoai/engine/value"
)

// Rows are sample rows. In JSON each is an object.
type Rows struct{ value.Table }

// MarshalJSON implements json.Marshaler.
func (r Rows) MarshalJSON() ([]byte, error) {
	headers := result.Headers(r.Columns)
	out := []byte{'['}
	for i, row := range r.Rows {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, '{')
		for j, cell := range row {
			if j > 0 {
				out = append(out, ',')
			}
			out = result.AppendJSON(append(result.AppendJSON(out, value.OfText(headers[j])), ':'), cell)
		}
		out = append(out, '}')
	}
	return append(out, ']'), nil
}
