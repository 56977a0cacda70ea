package ui

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"sqltoai/engine/plain"
	"sqltoai/engine/wording"
)

// Span is text in one style. The text may be anyone's: a Canvas never passes a control character on.
type Span struct {
	Text  string
	Style Style
}

// Line is the spans of one row.
type Line []Span

// Of returns text in this style.
func (s Style) Of(text string) Span { return Span{text, s} }

// Line returns a line in this style.
func (s Style) Line(text string) Line { return Line{{text, s}} }

// Width returns how many cells the line takes.
func (l Line) Width() (width int) {
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String returns the line without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

var graphemeWidths atomic.Bool

// UseGraphemeWidths records that the terminal measures whole clusters, as the renderer then does too.
func UseGraphemeWidths() { graphemeWidths.Store(true) }

const tabWidth = 4

// glyph returns what to show for the first character of a text, how many bytes that is, and how many cells it takes.
func glyph(text string) (shown string, size, width int) {
	switch c := text[0]; {
	case c == '\t':
		return " ", 1, tabWidth
	case c < ' ' || c == 0x7f:
		return plain.Terminal(text[:1]), 1, 1
	case c < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return text[:1], 1, 1
	}
	method := ansi.WcWidth
	if graphemeWidths.Load() {
		method = ansi.GraphemeWidth
	}
	cluster, width := ansi.FirstGraphemeCluster(text, method)
	if width == 0 || plain.Terminal(cluster) != cluster {
		return "\uFFFD", max(len(cluster), 1), 1
	}
	return cluster, len(cluster), width
}

// Width returns how many cells a text takes.
func Width(text string) int {
	_, width := Fit(text, math.MaxInt)
	return width
}

// Fit returns how many bytes of a text fit in so many cells, and how many cells they take.
func Fit(text string, cells int) (size, width int) {
	for size < len(text) {
		_, n, w := glyph(text[size:])
		if width+w > cells {
			break
		}
		size, width = size+n, width+w
	}
	return size, width
}

// Clip cuts a text that is wider than so many cells, and ends it with an ellipsis.
func Clip(text string, cells int) string {
	if size, _ := Fit(text, cells); size == len(text) {
		return text
	}
	size, _ := Fit(text, cells-1)
	return text[:size] + "…"
}

// Pad returns a text in exactly so many cells.
func Pad(text string, cells int) string {
	text = Clip(text, cells)
	return text + Spaces(cells-Width(text))
}

// PadLeft aligns a text to the right of so many cells. It never cuts, since it is meant for numbers.
func PadLeft(text string, cells int) string { return Spaces(cells-Width(text)) + text }

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// OneLine returns the start of a text with its white space folded, for a list.
func OneLine(text string) string {
	const enough = 600
	return strings.Join(strings.Fields(wording.Start(text, enough)), " ")
}

// Lines splits spans at their line breaks.
func Lines(spans ...Span) []Line {
	lines := []Line{nil}
	for _, span := range spans {
		for text, more := span.Text, true; more; {
			var line string
			if line, text, more = strings.Cut(text, "\n"); more {
				line = strings.TrimSuffix(line, "\r")
			}
			if last := &lines[len(lines)-1]; line != "" {
				*last = append(*last, Span{line, span.Style})
			}
			if more {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

// Wrap breaks lines to a width, between words where it can.
func Wrap(width int, lines ...Line) []Line {
	width = max(width, tabWidth)
	var out []Line
	for _, line := range lines {
		out = append(out, nil)
		room := width
		for _, span := range line {
			for text := span.Text; text != ""; {
				size, used := Fit(text, room)
				if size < len(text) {
					if space := strings.LastIndexByte(text[:size+1], ' '); space >= 0 {
						size = space + 1
					} else if word, _ := Fit(text, width); room < width && (word == len(text) || strings.Contains(text[:word], " ")) {
						size = 0
					} else if size == 0 && room == width {
						_, size, _ = glyph(text)
					}
				}
				out[len(out)-1] = append(out[len(out)-1], Span{text[:size], span.Style})
				if text, room = text[size:], room-used; text != "" {
					out, room = append(out, nil), width
				}
			}
		}
	}
	return out
}

// Paragraph returns spans as wrapped lines.
func Paragraph(width int, spans ...Span) []Line { return Wrap(width, Lines(spans...)...) }

// Indent puts a prefix before the first line, and as much space before the others.
func Indent(prefix Span, lines []Line) []Line {
	for i := range lines {
		lines[i] = append(Line{prefix}, lines[i]...)
		prefix = Span{Text: Spaces(Width(prefix.Text))}
	}
	return lines
}

// Columns aligns rows whose spans are cells. A column that is empty in every row takes no room.
func Columns(rows []Line) []Line {
	const widest, gap = 44, 2
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(Width(cell.Text), widest))
		}
	}
	for _, row := range rows {
		padding := ""
		for i := range row {
			text := row[i].Text
			if text != "" {
				row[i].Text, padding = padding+text, ""
			}
			if widths[i] > 0 {
				padding += Spaces(max(widths[i]-Width(text), 0) + gap)
			}
		}
	}
	return rows
}

// Bar draws a share, from 0 to 1, in at most so many cells. Any share above nothing shows.
func Bar(share float64, cells int) string {
	if !(share > 0) || cells < 1 {
		return ""
	}
	halves := max(int(math.Round(min(share, 1)*float64(2*cells))), 1)
	return strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
}

// Compact writes a count in at most five cells, such as 950, 12k or 3.4M.
func Compact(n float64) string {
	for _, unit := range []string{"", "k", "M", "G", "T"} {
		switch {
		case n < 9.95 && unit != "":
			return fmt.Sprintf("%.1f%s", n, unit)
		case n < 999.5:
			return fmt.Sprintf("%.0f%s", n, unit)
		}
		n /= 1000
	}
	return ">999T"
}

// Millis writes a time that is given in milliseconds.
func Millis(ms float64) string {
	switch {
	case ms > 0 && ms < 0.095:
		return fmt.Sprintf("%.2f ms", max(ms, 0.01))
	case ms < 10 && ms != math.Trunc(ms):
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	case ms < 600_000:
		return fmt.Sprintf("%.1f s", ms/1000)
	case ms < 36_000_000:
		return fmt.Sprintf("%.0f min", ms/60_000)
	}
	return wording.Count(ms/3_600_000) + " h"
}

// Duration writes a time.
func Duration(d time.Duration) string { return Millis(d.Seconds() * 1000) }

// ContainsFold reports whether a text holds a term that is in lower case.
func ContainsFold(text, term string) bool { return strings.Contains(strings.ToLower(text), term) }

// ContainsWords reports whether a text holds each of the words, which are in lower case.
func ContainsWords(text string, words []string) bool {
	if len(words) > 0 {
		text = strings.ToLower(text)
	}
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// Words splits what was typed into a filter, for ContainsWords.
func Words(filter string) []string { return strings.Fields(strings.ToLower(filter)) }

// Text returns lines without their styles.
func Text(lines []Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}
