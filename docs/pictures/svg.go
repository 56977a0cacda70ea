// Svg turns a terminal screen, as "tmux capture-pane -e -p" prints it, into an SVG picture.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"image/color"
	"io"
	"log"
	"os"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// The size of a cell and of the margin, in pixels.
const cellWidth, cellHeight, margin = 9, 19, 12

func main() {
	columns, rows := flag.Int("columns", 80, "the screen's width"), flag.Int("rows", 24, "the screen's height")
	paper, ink := flag.String("background", "#1c1c1c", "the terminal's background"), flag.String("foreground", "#dadada", "the terminal's text colour")
	flag.Parse()
	captured, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	screen := uv.NewScreenBuffer(*columns, *rows)
	uv.NewStyledString(string(captured)).Draw(screen, screen.Bounds())
	p := picture{paper: *paper, ink: *ink, strokes: map[string]string{}}
	for y := range *rows {
		for x := 0; x < *columns; {
			x += p.run(screen.Line(y)[x:], x*cellWidth, y*cellHeight)
		}
	}
	width, height := *columns*cellWidth+2*margin, *rows*cellHeight+2*margin
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="%d %[3]d %[1]d %[2]d" xml:space="preserve" `+
		`font-family="'DejaVu Sans Mono',Menlo,'Cascadia Mono',Consolas,monospace" font-size="15">`+"\n", width, height, -margin)
	fmt.Printf(`<rect x="%d" y="%[1]d" width="%d" height="%d" rx="8" fill="%s"/>`+"\n%s", -margin, width, height, *paper, p.fills.String())
	for _, stroke := range p.order {
		fmt.Printf(`<path fill="none" %s d="%s"/>`+"\n", stroke, p.strokes[stroke])
	}
	fmt.Println(p.texts.String() + "</svg>")
}

type picture struct {
	paper, ink   string
	fills, texts strings.Builder
	strokes      map[string]string // paths by their attributes
	order        []string
}

func hex(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// lineOf returns the path of a run of one box-drawing character from the corner of its first cell, and its weight.
// Fonts would leave gaps between such characters.
func lineOf(character string, cells int) (path string, weight int) {
	switch character {
	case "─":
		return fmt.Sprintf("m0 9.5h%d", cells*cellWidth), 1
	case "━":
		return fmt.Sprintf("m0 9.5h%d", cells*cellWidth), 4
	case "╸":
		return "m0 9.5h4.5", 4
	case "┃":
		return "m4.5 0v19", 3
	}
	return map[string]string{
		"│": "m4.5 0v19", "▕": "m8.5 0v19", "├": "m4.5 0v19m0-9.5h4.5", "└": "m4.5 0v9.5h4.5", "┬": "m0 9.5h9m-4.5 0v9.5",
		"╭": "m4.5 19v-5q0-4.5 4.5-4.5", "╮": "m4.5 19v-5q0-4.5-4.5-4.5", "╰": "m4.5 0v5q0 4.5 4.5 4.5", "╯": "m4.5 0v5q0 4.5-4.5 4.5",
	}[character], 1
}

// run draws the first cells that look alike, and returns how many they are.
func (p *picture) run(cells uv.Line, x, y int) int {
	first, text, n := cells[0], cells[0].Content, max(cells[0].Width, 1)
	for ; n < len(cells) && cells[n].Style.Equal(&first.Style); n++ {
		next := cells[n].Content
		if (len(first.Content) > 1 || len(next) != 1) && (next != first.Content || next != "─" && next != "━") {
			break
		}
		text += next
	}
	ink, paper := cmp.Or(hex(first.Style.Fg), p.ink), cmp.Or(hex(first.Style.Bg), p.paper)
	if first.Style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if paper != p.paper {
		fmt.Fprintf(&p.fills, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`+"\n", x, y, n*cellWidth, cellHeight, paper)
	}
	look := ""
	for _, attribute := range []struct {
		on   bool
		text string
	}{
		{first.Style.Attrs&uv.AttrBold != 0, ` font-weight="bold"`}, {first.Style.Attrs&uv.AttrItalic != 0, ` font-style="italic"`},
		{first.Style.Attrs&uv.AttrFaint != 0, ` opacity=".55"`}, {first.Style.Underline != 0, ` text-decoration="underline"`},
	} {
		if attribute.on {
			look += attribute.text
		}
	}
	if path, weight := lineOf(first.Content, n); path != "" {
		stroke := fmt.Sprintf(`stroke="%s" stroke-width="%d"%s`, ink, weight, look)
		if p.strokes[stroke] == "" {
			p.order = append(p.order, stroke)
		}
		p.strokes[stroke] += fmt.Sprintf("M%d %d%s", x, y, path)
	} else if trimmed := strings.TrimSpace(text); trimmed != "" {
		if x += strings.Index(text, trimmed) * cellWidth; len(first.Content) == 1 && len(trimmed) > 1 {
			look += fmt.Sprintf(` textLength="%d"`, len(trimmed)*cellWidth)
		}
		fmt.Fprintf(&p.texts, `<text x="%d" y="%d" fill="%s"%s>%s</text>`+"\n", x, y+14, ink, look, html.EscapeString(trimmed))
	}
	return n
}
