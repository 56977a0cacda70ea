package rules

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// How closely a pattern fits a name that it matches.
const (
	wildcardScore = iota
	partialScore
	exactScore
)

// A pattern matches names, ignoring case. Both it and the names are kept in lower case.
type pattern struct {
	steps []step
	// spelled is the name that the pattern spells out, or empty if it has a wildcard other than LIKE's underscore.
	// That one is part of so many names that a pattern which reads like the name counts as exact for it, if it masks.
	spelled string
	// literal says that the pattern matches nothing but spelled.
	literal bool
}

// A step matches any run of characters, or one character that is in the ranges (or, if negated, is not).
type step struct {
	run, negated bool
	ranges       []rune // pairs of first and last
}

func only(r rune) step { return step{ranges: []rune{r, r}} }

// globPattern reads a pattern of the configuration, in which * is the wildcard.
func globPattern(text string) pattern {
	text = strings.ToLower(text)
	if text != "" && !strings.Contains(text, "*") {
		return pattern{spelled: text, literal: true}
	}
	var p pattern
	for _, r := range text {
		if r == '*' {
			p.steps = append(p.steps, step{run: true})
		} else {
			p.steps = append(p.steps, only(r))
		}
	}
	return p
}

// likePattern reads a pattern of the central table. As there, an unclosed bracket matches nothing.
func likePattern(text string) pattern {
	p := pattern{literal: true}
	var spelled []rune
	readable := true
	for rest := []rune(strings.ToLower(text)); len(rest) > 0; rest = rest[1:] {
		r, next := rest[0], only(rest[0])
		switch r {
		case '%':
			next, readable = step{run: true}, false
		case '_':
			next, p.literal = step{negated: true}, false
		case '[':
			end := slices.Index(rest, ']')
			if end < 0 {
				return pattern{steps: []step{{}}}
			}
			next, r, readable = characterClass(rest[1:end]), rest[1], readable && end == 2
			rest = rest[end:]
		}
		p.steps, spelled = append(p.steps, next), append(spelled, r)
	}
	if readable {
		p.spelled = string(spelled)
	}
	p.literal = p.literal && p.spelled != ""
	return p
}

func characterClass(members []rune) step {
	var class step
	if len(members) > 1 && members[0] == '^' {
		class.negated, members = true, members[1:]
	}
	for i := 0; i < len(members); i++ {
		first := members[i]
		if i+2 < len(members) && members[i+1] == '-' {
			i += 2
		}
		class.ranges = append(class.ranges, first, members[i])
	}
	return class
}

// key returns the one name that the pattern matches, or "" if it may match others.
func (p *pattern) key() string {
	if p.literal {
		return p.spelled
	}
	return ""
}

// score reports whether the pattern matches name, and how closely. An empty pattern is a wildcard.
func (p *pattern) score(name string) (score int, matches bool) {
	switch {
	case p.literal || p.spelled != "" && p.spelled == name:
		return exactScore, p.spelled == name
	case !slices.ContainsFunc(p.steps, func(s step) bool { return !s.run }):
		return wildcardScore, true
	}
	return partialScore, p.matches(name)
}

// matches goes back only to the latest run, so its time is at most the product of the two lengths.
func (p *pattern) matches(name string) bool {
	at, afterRun, resume := 0, -1, ""
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case at < len(p.steps) && p.steps[at].run:
			at++
			afterRun, resume = at, name
		case at < len(p.steps) && p.steps[at].accepts(r):
			at, name = at+1, name[size:]
		case afterRun >= 0:
			_, size = utf8.DecodeRuneInString(resume)
			resume = resume[size:]
			at, name = afterRun, resume
		default:
			return false
		}
	}
	for at < len(p.steps) && p.steps[at].run {
		at++
	}
	return at == len(p.steps)
}

func (s *step) accepts(r rune) bool {
	for i := 0; i < len(s.ranges); i += 2 {
		if r >= s.ranges[i] && r <= s.ranges[i+1] {
			return !s.negated
		}
	}
	return s.negated
}
