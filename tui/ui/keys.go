package ui

import (
	"image"
	"slices"
	"strings"
)

// Binding is the one record of a key. The footer, the help and the page of keys derive from it.
type Binding struct {
	// Keys are Bubble Tea's names, with spaces between them. The first works in every terminal.
	Keys string
	// Label is for the footer, which leaves out a binding without one.
	Label string
	// Help is for the help and the manual, which leave out a binding without one.
	Help string
	Do   func()
	Off  bool
}

// Bind returns a binding that is on.
func Bind(keys, label, help string, do func()) Binding {
	return Binding{Keys: keys, Label: label, Help: help, Do: do}
}

// If turns the binding off unless the condition holds.
func (b Binding) If(on bool) Binding {
	b.Off = b.Off || !on
	return b
}

// Only turns bindings off unless the condition holds.
func Only(on bool, bindings []Binding) []Binding {
	for i := range bindings {
		bindings[i] = bindings[i].If(on)
	}
	return bindings
}

// Unlisted keeps bindings that are explained elsewhere out of the help.
func Unlisted(bindings []Binding) []Binding {
	for i := range bindings {
		bindings[i].Help = ""
	}
	return bindings
}

// Press runs the first binding that is on and has the key, and reports whether there was one.
func Press(bindings []Binding, key string) bool {
	for _, b := range bindings {
		if !b.Off && slices.Contains(strings.Fields(b.Keys), key) {
			b.Do()
			return true
		}
	}
	return false
}

// Names returns the keys as they are printed on a keyboard.
func (b Binding) Names() []string {
	names := strings.Fields(b.Keys)
	for i, name := range names {
		if len(name) == 1 {
			continue
		}
		parts := strings.Split(name, "+")
		for j, part := range parts {
			parts[j] = keyName(part)
		}
		names[i] = strings.Join(parts, "+")
	}
	return names
}

func keyName(key string) string {
	switch key {
	case "up":
		return "↑"
	case "down":
		return "↓"
	case "left":
		return "←"
	case "right":
		return "→"
	case "pgup":
		return "PgUp"
	case "pgdown":
		return "PgDn"
	}
	return strings.ToUpper(key[:1]) + key[1:]
}

// Mouse is a click, a drag or a turn of the wheel, at a place on the screen.
type Mouse struct {
	At          image.Point
	Click, Drag bool
	// Down and Across are the rows and columns to scroll by.
	Down, Across int
}

// Pane is a part of the screen that owns its state and its keys.
type Pane interface {
	// Title returns the name and the status for the pane's frame.
	Title() (name string, status Line)
	// Keys returns all bindings, those that are off too. The first that fits a key gets it.
	Keys() []Binding
	Draw(c Canvas, focused bool)
	Mouse(m Mouse)
}

// Typist is a pane that at times takes text.
type Typist interface {
	// Typing reports whether letters are text now, and not commands.
	Typing() bool
	Type(text string)
}

// Dialog is a pane that lies over the others and has all keys until it closes.
type Dialog interface {
	Pane
	// Size returns the room that it wants inside its frame, given the most that it can have.
	Size(width, height int) (int, int)
}
