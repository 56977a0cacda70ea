package result

import (
	"strings"
	"unicode"

	"sqltoai/engine/plain"
	"sqltoai/engine/value"
)

// markdownLayout writes NULL as *NULL*, which no text can be, since its asterisks would be escaped.
type markdownLayout struct{}

func (l markdownLayout) head(out []byte, columns []value.Column) []byte {
	out = l.row(out, textRow(Headers(columns)), 0)
	for range columns {
		out = append(out, "|---"...)
	}
	return append(out, "|\n"...)
}

func (markdownLayout) row(out []byte, row []value.Value, _ int) []byte {
	for _, cell := range row {
		out = append(out, "| "...)
		switch {
		case cell.IsNull():
			out = append(out, "*NULL*"...)
		case !isString(cell):
			out = appendNumber(out, cell)
		case strings.ContainsFunc(cell.String(), mayBeMarkup):
			out = append(out, plain.Markdown(cell.String())...)
		default:
			out = append(out, cell.String()...)
		}
		out = append(out, ' ')
	}
	return append(out, "|\n"...)
}

func (markdownLayout) foot(out []byte, _ int, _ bool) []byte { return out }

// mayBeMarkup spares everyday text the cost of escaping.
func mayBeMarkup(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" .,:;+-/@'()#%§", r)
}
