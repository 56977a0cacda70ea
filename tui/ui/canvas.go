package ui

import (
	"image"
	"strings"

	"charm.land/lipgloss/v2"
)

// cell is one place on the screen. The further places of a wide character have no text.
type cell struct {
	text  string
	style Style
}

var blank = cell{text: " "}

// Screen is a frame being drawn. All text reaches the terminal through it, so that is where it is made harmless.
type Screen struct {
	width int
	cells []cell
	// Cursor is where the terminal's cursor shows, or nil.
	Cursor *image.Point
}

// Clear starts a frame, and returns all of it to draw on.
func (s *Screen) Clear(width, height int) Canvas {
	if len(s.cells) != width*height {
		s.cells = make([]cell, width*height)
	}
	s.width, s.Cursor = width, nil
	for i := range s.cells {
		s.cells[i] = blank
	}
	return Canvas{screen: s, W: width, H: height}
}

// Render returns the frame as lines with escape sequences.
func (s *Screen) Render(theme *Theme) string {
	var out strings.Builder
	out.Grow(3 * len(s.cells))
	style := Plain
	for i, c := range s.cells {
		if i > 0 && i%s.width == 0 {
			if style != Plain {
				style = Plain
				out.WriteString(theme.sequence(style))
			}
			out.WriteByte('\n')
		}
		if c.style != style && c.text != "" {
			style = c.style
			out.WriteString(theme.sequence(style))
		}
		out.WriteString(c.text)
	}
	out.WriteString(theme.sequence(Plain))
	return out.String()
}

// Canvas is a rectangle of a Screen. Nothing is drawn outside it.
type Canvas struct {
	screen *Screen
	origin image.Point
	W, H   int
}

// Sub returns the part of a rectangle that lies in the canvas.
func (c Canvas) Sub(x, y, w, h int) Canvas {
	part := image.Rect(x, y, x+max(w, 0), y+max(h, 0)).Intersect(image.Rect(0, 0, c.W, c.H))
	return Canvas{c.screen, c.origin.Add(part.Min), part.Dx(), part.Dy()}
}

// Below returns the canvas from a row on.
func (c Canvas) Below(y int) Canvas { return c.Sub(0, y, c.W, c.H-y) }

// Row returns one row of the canvas.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.W, 1) }

// Locate turns a place on the screen into one on the canvas.
func (c Canvas) Locate(at image.Point) (x, y int, inside bool) {
	at = at.Sub(c.origin)
	return at.X, at.Y, at.In(image.Rect(0, 0, c.W, c.H))
}

// Contains reports whether a place on the screen is on the canvas.
func (c Canvas) Contains(at image.Point) bool {
	_, _, inside := c.Locate(at)
	return inside
}

// Whole returns the whole screen, and where a place of the canvas is on it.
func (c Canvas) Whole(x, y int) (Canvas, image.Point) {
	return Canvas{screen: c.screen, W: c.screen.width, H: len(c.screen.cells) / max(c.screen.width, 1)}, c.origin.Add(image.Pt(x, y))
}

// ShowCursor puts the terminal's cursor here.
func (c Canvas) ShowCursor(x, y int) {
	if at := c.origin.Add(image.Pt(x, y)); c.Contains(at) {
		c.screen.Cursor = &at
	}
}

// Put draws text and returns where it ended. It may start left of the canvas.
func (c Canvas) Put(x, y int, text string, style Style) int {
	if y < 0 || y >= c.H {
		return x
	}
	row := c.cells(y)
	for text != "" && x < c.W {
		shown, size, width := glyph(text)
		whole := x >= 0 && x+width <= c.W && shown != " "
		for at := max(x, 0); at < min(x+width, c.W); at++ {
			erase(row, c.origin.X+at)
			row[c.origin.X+at] = cell{" ", style}
		}
		if whole {
			clear(row[c.origin.X+x:][:width])
			row[c.origin.X+x] = cell{shown, style}
		}
		text, x = text[size:], x+width
	}
	return x
}

// erase blanks all of a wide character of which one place is about to be drawn over.
func erase(row []cell, x int) {
	for right := x + 1; right < len(row) && row[right].text == ""; right++ {
		row[right] = blank
	}
	for ; x > 0 && row[x].text == ""; x-- {
		if row[x] = blank; row[x-1].text != "" {
			row[x-1] = blank
			return
		}
	}
}

// Line draws a line, with an ellipsis if it runs out of room, and returns where it ended.
func (c Canvas) Line(x, y int, line Line) int {
	for _, span := range line {
		size, _ := Fit(span.Text, c.W-x)
		if x = c.Put(x, y, span.Text, span.Style); strings.TrimLeft(span.Text[size:], " ") != "" {
			return c.Put(c.W-1, y, "…", span.Style)
		}
	}
	return x
}

// Lines draws lines from the top.
func (c Canvas) Lines(lines []Line) {
	for y, line := range lines[:min(len(lines), c.H)] {
		c.Line(0, y, line)
	}
}

// Right draws a line that ends at the right edge, and returns where it starts.
func (c Canvas) Right(y int, line Line) int {
	x := max(c.W-line.Width(), 0)
	c.Line(x, y, line)
	return x
}

// Fill covers the canvas with one character.
func (c Canvas) Fill(character string, style Style) {
	for y := range c.H {
		row := c.cells(y)
		for x := c.origin.X; x < c.origin.X+c.W; x++ {
			erase(row, x)
			row[x] = cell{character, style}
		}
	}
}

// Mark adds marks to what is drawn. An ink replaces the ink.
func (c Canvas) Mark(marks Style) {
	for y := range c.H {
		row := c.cells(y)[c.origin.X:][:c.W]
		for x := range row {
			if marks&inkBits != 0 {
				row[x].style &^= inkBits
			}
			row[x].style |= marks
		}
	}
}

// Rule draws a dividing line with a title.
func (c Canvas) Rule(y int, title Line) {
	c.Row(y).Fill("─", Border)
	if len(title) > 0 {
		c.Put(c.Line(0, y, title), y, " ", Plain)
	}
}

// Box clears the canvas, frames it, and returns the inside.
func (c Canvas) Box(focused bool) Canvas {
	border, style := lipgloss.RoundedBorder(), Border
	if focused {
		style = Accent
	}
	c.Fill(" ", Plain)
	c.Row(0).Fill(border.Top, style)
	c.Row(c.H-1).Fill(border.Bottom, style)
	c.Sub(0, 0, 1, c.H).Fill(border.Left, style)
	c.Sub(c.W-1, 0, 1, c.H).Fill(border.Right, style)
	c.Put(0, 0, border.TopLeft, style)
	c.Put(c.W-1, 0, border.TopRight, style)
	c.Put(0, c.H-1, border.BottomLeft, style)
	c.Put(c.W-1, c.H-1, border.BottomRight, style)
	return c.Sub(2, 1, c.W-4, c.H-2)
}

// Caption writes into the top of a box. The status may take up to two thirds of it from the title.
func (c Canvas) Caption(title, status Line) {
	top := c.Sub(1, 0, c.W-2, 1)
	end := top.Sub(0, 0, max(top.W-Spaced(status).Width(), top.W/3), 1).Line(0, 0, Spaced(title))
	top.Sub(end, 0, top.W-end, 1).Right(0, Spaced(status))
}

// Mute sets what is drawn into the background, for a dialog to lie on.
func (c Canvas) Mute() {
	for y := range c.H {
		for x, row := 0, c.cells(y); x < c.W; x++ {
			row[c.origin.X+x].style = Border
		}
	}
}

// cells returns the whole row of the screen that holds a row of the canvas.
func (c Canvas) cells(y int) []cell {
	return c.screen.cells[(c.origin.Y+y)*c.screen.width:][:c.screen.width]
}

// Spaced returns a line with a space at each end, unless it is empty.
func Spaced(line Line) Line {
	if len(line) == 0 {
		return nil
	}
	return append(append(Plain.Line(" "), line...), Plain.Of(" "))
}

// Notice draws what a pane says while it has nothing else to show.
func (c Canvas) Notice(spans ...Span) {
	width := min(c.W, 72)
	lines := Paragraph(width, spans...)
	widest := 0
	for _, line := range lines {
		widest = max(widest, line.Width())
	}
	c.Sub(max(c.W-widest, 0)/2, max(c.H-len(lines), 0)/3, width, c.H).Lines(lines)
}

// Scrollbar marks, in the column after the margin to the right of the canvas, which of so many rows it shows.
func (c Canvas) Scrollbar(first, total int) {
	if total <= c.H || c.H == 0 {
		return
	}
	size := max(c.H*c.H/total, 1)
	whole, at := c.Whole(c.W+1, min(first, total-c.H)*(c.H-size)/(total-c.H))
	whole.Sub(at.X, at.Y, 1, size).Fill("┃", Dim)
}
