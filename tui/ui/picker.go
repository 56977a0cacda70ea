package ui

import (
	"slices"
	"strings"
)

// Choice is one row of a picker.
type Choice struct {
	Line Line
	// Text is what the filter searches.
	Text string
	// Pick is nil for a row that is only to be read.
	Pick func()
}

// picker is a dialog of choices that are filtered as the user types.
type picker struct {
	shell      *Shell
	title      string
	all, shown []Choice
	filter     Field
	list       List
	width      int
}

// Pick opens a list of choices.
func (s *Shell) Pick(title string, choices []Choice) {
	p := &picker{shell: s, title: title, all: choices, width: dialogWidth / 2}
	for i, choice := range choices {
		choices[i].Text, p.width = strings.ToLower(choice.Text), max(p.width, choice.Line.Width())
	}
	p.filter.Changed = func(int) { p.refilter() }
	p.refilter()
	s.Open(p)
}

func (p *picker) refilter() {
	words := Words(p.filter.Text())
	p.shown = slices.DeleteFunc(slices.Clone(p.all), func(choice Choice) bool { return !ContainsWords(choice.Text, words) })
	p.list.Reset(len(p.shown))
}

func (p *picker) Title() (string, Line) { return p.title, nil }
func (p *picker) Typing() bool          { return true }
func (p *picker) Type(text string)      { p.filter.Type(text) }

func (p *picker) Size(width, height int) (int, int) {
	return min(width, p.width), min(height, max(len(p.all), 1)+2)
}

func (p *picker) Keys() []Binding {
	return slices.Concat([]Binding{
		Bind("enter", "choose", "", p.pick).If(p.canPick()),
		Bind("esc f1", "close", "", p.shell.Close),
	}, p.list.Keys(true), p.filter.Keys())
}

func (p *picker) canPick() bool { return len(p.shown) > 0 && p.shown[p.list.Cursor].Pick != nil }

func (p *picker) pick() {
	p.shell.Close()
	p.shown[p.list.Cursor].Pick()
}

func (p *picker) Mouse(m Mouse) {
	if p.list.Mouse(m) && p.canPick() {
		p.pick()
	}
}

func (p *picker) Draw(c Canvas, focused bool) {
	p.filter.Draw(c, "› ", "type to filter", focused)
	c.Rule(1, nil)
	p.list.Draw(c.Below(2), focused, func(row Canvas, i int) { row.Line(0, 0, p.shown[i].Line) })
	if len(p.shown) == 0 {
		c.Put(0, 2, "Nothing matches.", Dim)
	}
}
