package eval

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// pattern is a parsed LIKE pattern.
type pattern struct {
	source, escape string
	collation      Collation
	steps          []step
}

// step is % (many), or a test of one character: _ (a negated empty class), a class, or a literal.
type step struct {
	many, class, negated bool
	literal              rune
	ranges               [][2]rune
}

func parsePattern(source, escape string, collation Collation) *pattern {
	p := &pattern{source: source, escape: escape, collation: collation}
	for rest := []rune(source); len(rest) > 0; rest = rest[1:] {
		next := step{literal: collation.key(rest[0])}
		switch end := 0; {
		case string(rest[0]) == escape && len(rest) == 1:
			next = step{class: true}
		case string(rest[0]) == escape:
			rest = rest[1:]
			next.literal = collation.key(rest[0])
		case rest[0] == '%':
			next = step{many: true}
		case rest[0] == '_':
			next = step{class: true, negated: true}
		case rest[0] == '[':
			if end = slices.Index(rest, ']'); end < 0 {
				p.steps = append(p.steps, step{class: true}) // an open class matches nothing
				return p
			}
			next, rest = parseClass(rest[1:end]), rest[end:]
		}
		p.steps = append(p.steps, next)
	}
	return p
}

func parseClass(members []rune) step {
	class := step{class: true}
	if len(members) > 1 && members[0] == '^' {
		class.negated, members = true, members[1:]
	}
	for len(members) > 0 {
		last := 0
		if len(members) > 2 && members[1] == '-' {
			last = 2
		}
		class.ranges = append(class.ranges, [2]rune{members[0], members[last]})
		members = members[last+1:]
	}
	return class
}

func (p *pattern) accepts(s *step, r rune) bool {
	if !s.class {
		return p.collation.key(r) == s.literal
	}
	for _, bounds := range s.ranges {
		if p.inOrder(bounds[0], r) && p.inOrder(r, bounds[1]) {
			return !s.negated
		}
	}
	return s.negated
}

func (p *pattern) inOrder(a, b rune) bool {
	if p.collation.Binary || a == b {
		return a <= b
	}
	var x, y [utf8.UTFMax]byte
	return p.collation.Compare(utf8.AppendRune(x[:0], a), utf8.AppendRune(y[:0], b)) <= 0
}

// match returns the byte at which the steps after a leading % first match, or -1 when the text does not match.
// It goes back only to the last %, so its time is at most the product of the two lengths.
func (p *pattern) match(text string) int {
	at, next, start := 0, 0, 0
	retryAt, retryStep := 0, -1
	for at < len(text) || next < len(p.steps) {
		if next < len(p.steps) && p.steps[next].many {
			next++
			if retryAt, retryStep = at, next; next == len(p.steps) {
				break
			}
			continue
		}
		if r, size := utf8.DecodeRuneInString(text[at:]); size > 0 && next < len(p.steps) && p.accepts(&p.steps[next], r) {
			at, next = at+size, next+1
			continue
		}
		if retryStep < 0 || retryAt == len(text) {
			return -1
		}
		_, size := utf8.DecodeRuneInString(text[retryAt:])
		retryAt += size
		if at, next = retryAt, retryStep; next == 1 {
			start = at
		}
	}
	return start
}

func (c *Call) patternOf(source, escape string) *pattern {
	const longest = 8000
	if len(source) > 2*longest {
		c.fail(errorf("A LIKE pattern may have at most %d characters.", longest))
		source = ""
	}
	if c.pattern == nil || c.pattern.source != source || c.pattern.escape != escape {
		c.pattern = parsePattern(source, escape, c.Collation)
	}
	return c.pattern
}

func like(c *Call) Datum {
	text, escape := c.text(0), ""
	if c.has(2) {
		if escape = c.text(2); utf8.RuneCountInString(escape) != 1 {
			return c.fail(errorf("The ESCAPE of a LIKE must be one character."))
		}
	}
	p := c.patternOf(c.text(1), escape)
	if p.match(text) >= 0 {
		return Bool(true)
	}
	// Trailing spaces count in Unicode text only.
	trimmed := strings.TrimRight(text, " ")
	return Bool(trimmed != text && !c.Types[0].IsUnicode() && !c.Types[1].IsUnicode() && p.match(trimmed) >= 0)
}

func patIndex(c *Call) Datum {
	text := c.text(1)
	at := c.patternOf(c.text(0), "").match(text)
	if at < 0 {
		return Int(0)
	}
	return Int(utf8.RuneCountInString(text[:at]) + 1)
}
