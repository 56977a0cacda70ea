package privacy

import (
	"fmt"
	"slices"
	"strings"

	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// longestRun is how many values may stand side by side without a separator. A caller who has guessed a few
// one-letter values could otherwise string them into any word, and read its pseudonym without spending a guess.
const longestRun = 2

// widestCharacter is the most bytes that one UTF-16 unit takes in a code page.
const widestCharacter = 3

// runs counts the hidden values that may stand side by side in a text.
type runs struct {
	first, last, longest uint8 // at its start, at its end, and anywhere
	unbroken             bool  // it may have no separator at all
}

var oneValue = runs{first: 1, last: 1, longest: 1, unbroken: true}

func runsOf(c class) runs {
	if c.form == constant {
		return runs{unbroken: slices.ContainsFunc(c.texts, func(text string) bool { return !separates(text) })}
	}
	if c.form == stored {
		return oneValue
	}
	return c.runs
}

// separates reports whether text has a character that no collation passes over, as they do hyphens and apostrophes.
func separates(text string) bool {
	return strings.ContainsAny(text, " \t\r\n!\"#$%&()*+,./:;<=>?@[\\]^_`{|}~")
}

// or returns the runs of a choice between two texts.
func (r runs) or(s runs) runs {
	return runs{max(r.first, s.first), max(r.last, s.last), max(r.longest, s.longest), r.unbroken || s.unbroken}
}

// then returns the runs of one text followed by another.
func (r runs) then(s runs) runs {
	joint := min(r.last+s.first, longestRun+1)
	result := runs{r.first, s.last, max(r.longest, s.longest, joint), r.unbroken && s.unbroken}
	if r.unbroken {
		result.first = max(result.first, joint)
	}
	if s.unbroken {
		result.last = max(result.last, joint)
	}
	return result
}

// trimmed returns the runs of a text that may have lost the separators at its ends.
func (r runs) trimmed() runs { return runs{r.longest, r.longest, r.longest, true} }

func (c *checker) concatenates(e tsql.Expr) bool {
	binary, ok := e.(*tsql.Binary)
	return ok && (binary.Op == "+" || binary.Op == "||") && c.bound.Type(e).IsText()
}

// plus checks a chain of + on text as one concatenation.
func (c *checker) plus(e *tsql.Binary) class {
	var parts []class
	cut := false
	var flatten func(e tsql.Expr) value.Type
	flatten = func(e tsql.Expr) value.Type {
		if !c.concatenates(e) {
			parts = append(parts, c.expr(e))
			return parts[len(parts)-1].typ
		}
		binary, t := e.(*tsql.Binary), c.bound.Type(e)
		left, right := flatten(binary.Left), flatten(binary.Right)
		cut = cut || overflows(t, left, right)
		return t
	}
	t := flatten(e)
	if cut {
		return c.derive(e, t, cuts, parts...)
	}
	return c.concat(e, t, parts)
}

// overflows reports whether parts of these declared lengths could be longer than a concatenation of type t keeps.
func overflows(t value.Type, parts ...value.Type) bool {
	total := 0
	for _, part := range parts {
		total += int(part.Length)
	}
	return !t.IsUnbounded() && total > int(t.LongestLength())
}

// concatCall checks CONCAT, or CONCAT_WS with its separator. Both take NULL as empty.
func (c *checker) concatCall(node tsql.Node, t value.Type, args []class, separator *class) class {
	var parts []class
	var types []value.Type
	var ends runs
	for i, arg := range args {
		if i > 0 && separator != nil {
			parts, types = append(parts, *separator), append(types, separator.typ)
		}
		arg.runs.unbroken = true // a NULL takes its separators with it
		ends = ends.or(arg.runs)
		parts, types = append(parts, arg), append(types, arg.typ)
	}
	if overflows(t, types...) {
		return c.derive(node, t, cuts, parts...)
	}
	if separator == nil {
		return c.concat(node, t, parts)
	}
	// The separator stands only between values that are not NULL, so which text this is cannot be told in advance.
	if len(args) == 1 {
		parts = append(parts, *separator)
	}
	result := c.concat(node, t, parts)
	if result.form == constant {
		return class{typ: t}
	}
	result.runs = result.runs.or(ends)
	return result
}

// concat returns the class of parts put together uncut.
func (c *checker) concat(node tsql.Node, t value.Type, parts []class) class {
	result := c.merge(t, parts)
	result.loose = result.loose || slices.ContainsFunc(parts, class.blank)
	if !result.hidden() {
		return concatConstants(result, parts)
	}
	result.form, result.runs = joined, runs{unbroken: true}
	var template strings.Builder
	literals, chosen := 0, false
	for _, part := range parts {
		switch {
		case part.form == computed:
			return c.derive(node, t, blends, parts...)
		case !part.typ.IsText() && !part.untyped():
			return c.derive(node, t, converts, parts...)
		case part.form == mixed:
			return c.derive(node, t, remixes, parts...)
		case (part.form == whole || part.form == joined) && !part.isPattern:
			template.WriteString("\x00")
			if part.masked != result.masked { // the caller can know a filterable value
				result.form = mixed
			}
		case part.punctuation():
		case part.form == constant && (len(part.texts) == 1 || !chosen): // several choices would multiply
			result.form, chosen = mixed, chosen || len(part.texts) > 1
			fmt.Fprintf(&template, "%q", part.texts)
			for _, text := range part.texts {
				if isGuess(text) {
					literals++
				}
			}
		default:
			return c.derive(node, t, blends, parts...)
		}
		result.runs = result.runs.then(runsOf(part))
	}
	if result.outgrows(t) && t.Length*widestCharacter > t.LongestLength() {
		return c.derive(node, t, cuts, parts...)
	}
	if result.runs.longest > longestRun {
		if !hyphensSeparate(parts) {
			return c.derive(node, t, spellsOut, parts...)
		}
		result.form, result.hyphenated = mixed, true
	}
	// Literals are paid for where they stand, or 26 paid letters would spell every word for free.
	if literals > 0 {
		c.spend("concatenation "+template.String(), literals)
	}
	return result
}

// hyphensSeparate reports whether no run of the parts is too long once hyphens and apostrophes count as separators,
// as they do in a pseudonym and in a test for equality.
func hyphensSeparate(parts []class) bool {
	all := runs{unbroken: true}
	for _, part := range parts {
		own := runsOf(part)
		if text, _ := part.onlyText(); strings.ContainsAny(text, "-'") {
			own = runs{}
		}
		all = all.then(own)
	}
	return all.longest <= longestRun
}

// concatConstants is concat where nothing is hidden. Constants stay known, as in '%' + @name + '%'.
func concatConstants(result class, parts []class) class {
	var text strings.Builder
	for _, part := range parts {
		own, known := part.onlyText()
		if !known || part.padded || text.Len()+len(own) > maxFoldedLength {
			return result
		}
		text.WriteString(own)
	}
	result.form, result.texts = constant, []string{text.String()}
	if slices.ContainsFunc(parts, class.blank) { // that part may be NULL, and then so is the whole
		result.texts = union(result.texts, null.texts)
	}
	return result
}

// maxFoldedLength is how long a concatenation of constants is followed, in bytes. The server may cut a longer
// one, and variables can double it at each step.
const maxFoldedLength = 8000

// aggregateText checks STRING_AGG, which fails rather than cut.
func (c *checker) aggregateText(node tsql.Node, t value.Type, item, separator class) class {
	if !item.hidden() {
		return c.derive(node, t, blends, item, separator)
	}
	result := c.concat(node, t, []class{item, separator, item, separator, item})
	result.runs = result.runs.or(item.runs)
	return result
}
