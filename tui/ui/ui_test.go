package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func anyText(t *rapid.T) string {
	pieces := []string{"a", "word", " ", " ", "山", "é", "e\u0301", "\u200b", "👍", "\t", "\x1b", "\u202e", "\xff", "\n"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), "")
}

func TestOverlappingTextKeepsTheWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var screen Screen
		c := screen.Clear(20, 1)
		for range 3 {
			c.Sub(rapid.IntRange(-2, 20).Draw(t, "x"), 0, rapid.IntRange(0, 20).Draw(t, "w"), 1).Line(rapid.IntRange(-5, 5).Draw(t, "at"), 0, Bad.Line(anyText(t)))
		}
		if line := ansi.Strip(screen.Render(NewTheme(colorprofile.ASCII, nil))); ansi.StringWidthWc(line) != 20 {
			t.Fatalf("%q", line)
		}
	})
}

func TestWrappingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, second, width := anyText(t), anyText(t), rapid.IntRange(tabWidth, 30).Draw(t, "width")
		var all string
		for _, line := range Paragraph(width, Plain.Of(first), Bold.Of(second)) {
			if all += line.String(); Width(strings.TrimRight(line.String(), " ")) > width {
				t.Fatalf("%q is too wide", line)
			}
		}
		if all != strings.ReplaceAll(first+second, "\n", "") {
			t.Fatalf("got %q", all)
		}
	})
}

func TestUndoLeadsBackToTheStart(t *testing.T) {
	keys := strings.Fields("left right shift+left ctrl+right ctrl+shift+left home shift+end backspace delete ctrl+w ctrl+u ctrl+z ctrl+y")
	rapid.Check(t, func(t *rapid.T) {
		var b Buffer
		start := anyText(t)
		b.Load(start)
		for range 20 {
			if rapid.Bool().Draw(t, "types") {
				b.Insert(rapid.SampledFrom([]string{"x", "山", " ", "\n"}).Draw(t, "letter"))
			}
			b.MoveLines(rapid.IntRange(-1, 1).Draw(t, "lines"), false)
			Press(b.Keys(), rapid.SampledFrom(keys).Draw(t, "key"))
		}
		for range 40 {
			Press(b.Keys(), "ctrl+z")
		}
		if b.Text() != start {
			t.Fatalf("got %q", b.Text())
		}
	})
}

func TestFigures(t *testing.T) {
	for want, got := range map[string]string{
		"999": Compact(999), "1.0k": Compact(999.6), "10k": Compact(9990), "1.0M": Compact(999_999),
		"0.4 ms": Millis(0.42), "7 ms": Millis(7), "1.5 s": Millis(1500), "╸": Bar(0.001, 4), "━━━━": Bar(3, 4), "山… ": Pad("山田太", 4),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
