package editor

import (
	"strings"

	"sqltoai/engine/tsql"
	"sqltoai/tui/sqltext"
	"sqltoai/tui/ui"
)

// menu is the completions on offer.
type menu struct {
	suggestions []sqltext.Suggestion
	word        tsql.Span // what they would replace
	cursor      int       // where the cursor was; a move closes the menu
	// chosen says that the user asked for the menu or moved in it. Until then Enter still starts a line.
	chosen bool
	list   ui.List
	anchor ui.Canvas // the cursor's row
	x      int
}

func (p *Pane) menuIsOpen() bool {
	if p.menu.cursor != p.buffer.Cursor() {
		p.menu.suggestions = nil
	}
	return len(p.menu.suggestions) > 0
}

// suggest opens the menu. Unless asked, it waits for a dot or two letters, and stays shut when the word is whole.
func (p *Pane) suggest(asked bool) {
	const leastTyped = 2
	text, cursor := p.buffer.Text(), p.buffer.Cursor()
	p.analysis.cover(text, cursor, cursor)
	statement, _ := sqltext.At(text, p.analysis.statements, cursor)
	start, end := min(statement.Start, cursor), max(statement.End, cursor)
	suggestions, word := sqltext.Complete(text[start:end], cursor-start, p.source.Catalog())
	word = tsql.Span{Start: word.Start + start, End: word.End + start}
	switch {
	case len(suggestions) == 0 && asked:
		p.shell.Say(ui.Dim, "Nothing completes this")
	case len(suggestions) == 0:
	case asked, (cursor-word.Start >= leastTyped || strings.HasSuffix(text[:word.Start], ".")) && !strings.EqualFold(suggestions[0].Text, text[word.Start:word.End]):
		p.menu = menu{suggestions: suggestions, word: word, cursor: cursor, chosen: asked}
		p.menu.list.Reset(len(suggestions))
		p.menu.list.Moved = func() { p.menu.chosen = true }
	}
}

func (p *Pane) accept() {
	p.buffer.Replace(p.menu.word.Start, p.menu.word.End, p.menu.suggestions[p.menu.list.Cursor].Text)
}

func (p *Pane) menuKeys() []ui.Binding {
	return ui.Only(p.menuIsOpen(), append([]ui.Binding{
		ui.Bind("tab", "accept", "Accept the completion", p.accept),
		ui.Bind("enter", "", "", p.accept).If(p.menu.chosen),
		ui.Bind("ctrl+n", "", "", func() { p.menu.list.MoveTo(p.menu.list.Cursor + 1) }),
		ui.Bind("esc", "close", "", func() { p.menu = menu{} }),
	}, p.menu.list.Keys(true)...))
}

// Covers reports whether the mouse is over the completions, which may lie on another pane.
func (p *Pane) Covers(m ui.Mouse) bool { return p.menuIsOpen() && p.menu.list.Under(m) }

func (p *Pane) menuMouse(m ui.Mouse) bool {
	if !p.Covers(m) {
		return false
	}
	if p.menu.list.Mouse(m); m.Click {
		p.accept()
	}
	return true
}

// DrawMenu draws the completions. It comes after the other panes, since they may lie under it.
func (p *Pane) DrawMenu() {
	const mostRows, widest = 8, 56
	m := &p.menu
	if !p.menuIsOpen() || m.anchor.W == 0 {
		return
	}
	width := 0
	for _, s := range m.suggestions {
		width = min(max(width, ui.Width(s.Text)+2+ui.Width(s.Note)), widest)
	}
	screen, at := m.anchor.Whole(m.x-2, 1)
	height := min(len(m.suggestions), mostRows) + 2
	if at.Y+height > screen.H-1 {
		at.Y -= height + 1
	}
	inside := screen.Sub(max(min(at.X, screen.W-width-4), 0), at.Y, width+4, height).Box(false)
	m.list.Draw(inside, true, func(row ui.Canvas, i int) {
		row.Sub(0, 0, row.Right(0, ui.Dim.Line(m.suggestions[i].Note))-1, 1).Line(0, 0, ui.Plain.Line(m.suggestions[i].Text))
	})
}
