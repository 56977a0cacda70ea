package privacy

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sqltoai/engine/fault"
	"sqltoai/engine/privacy/budget"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

const (
	patternCost = 5 // guesses that a LIKE pattern spends
	shortestRun = 3 // letters or digits that a pattern needs between wildcards
	// wildcardLookAlikes become %, _ or [ when the server fits a pattern to a code page.
	wildcardLookAlikes = "％﹪٪‰＿‗［〚"
)

// compare checks a comparison, and returns the class of its answer.
func (c *checker) compare(node tsql.Node, op string, left, right class) class {
	if !left.masked && (right.masked || !left.hidden()) {
		left, right = right, left
	}
	if !left.masked {
		if left.hidden() && right.form == constant {
			c.rejectPseudonyms(node, right)
		}
		return class{}
	}
	equality := op == "=" || op == "<>" || strings.HasPrefix(op, "IS ")
	if why := whyNotCompare(left, right, equality); why != "" {
		return c.objectTo(node, why, left, right)
	}
	if right.form == constant {
		c.guess(node, right)
	}
	return class{}
}

// whyNotCompare returns why a masked value must not be compared with other, or "".
func whyNotCompare(masked, other class, equality bool) objection {
	sameKind := masked.typ.Family() == other.typ.Family() &&
		(masked.typ.Family() != value.OtherFamily || masked.typ.Base == other.typ.Base && other.typ.Base != value.Unknown)
	switch {
	case masked.isPattern || other.isPattern:
		return narrowPattern
	case other.form == constant && !suits(other, masked.typ):
		return converts
	case other.blank():
		return ""
	case masked.form == mixed || other.form == mixed:
		return notWhole
	case other.form == constant && equality:
		return ""
	case !equality && !other.masked:
		return ranges
	case other.form == computed || other.form == withheld:
		return dictionary
	case masked.form != whole || other.form > whole:
		return notWhole
	case !sameKind:
		return converts
	case !other.masked && !other.typ.IsText():
		return dictionary
	}
	return ""
}

// guess pays for each value of a constant that meets a hidden value.
func (c *checker) guess(node tsql.Node, guessed class) {
	c.rejectPseudonyms(node, guessed)
	for _, text := range guessed.texts {
		if isGuess(text) || isFilled(text) && guessed.spelling != "" { // casts make any number from punctuation
			c.spend("value"+guessed.spelling+"="+text, 1)
		}
	}
}

func (c *checker) spend(key string, cost int) {
	if !c.trusted && !c.guessed[key] {
		c.guessed[key] = true
		c.guesses = append(c.guesses, budget.Guess{Text: key, Cost: cost})
	}
}

// rejectPseudonyms fails for a constant that is about to be taken for a real value, but has been shown as a pseudonym.
func (c *checker) rejectPseudonyms(node tsql.Node, constant class) {
	for _, text := range constant.texts {
		if c.trusted || c.declared[text] || !constant.typ.IsText() {
			continue
		}
		match, err := c.policy.Masker.Resolve(text)
		if err != nil && !match.Found {
			panic(fault.Abort{Err: err})
		}
		if _, inPivot := node.(*tsql.Pivot); match.Found && inPivot {
			panic(fault.Abort{Err: c.errorAt(node, "%q has been shown as a pseudonym, which PIVOT would take for a real value. "+
				"Write each column as an aggregate of CASE WHEN x = 'pseudonym' THEN ... END.", text)})
		}
		if match.Found {
			panic(fault.Abort{Err: c.errorAt(node, "%q has been shown as a pseudonym, but could also be a real value. Say which, in a "+
				`parameter: {"value": %q, "masked": true} for the pseudonym, or "masked": false for the real value.`, text, text)})
		}
	}
}

func (c *checker) like(e *tsql.Like) class {
	operand, pattern, escape := c.expr(e.Operand), c.expr(e.Pattern), null
	if e.Escape != nil {
		escape = c.expr(e.Escape)
	}
	switch {
	case !operand.hidden() && pattern.isPattern && pattern.masked, pattern.masked && !pattern.isPattern, escape.masked:
		return c.objectTo(e, narrowPattern, operand, pattern, escape)
	case !operand.masked && !pattern.masked:
		if operand.hidden() && pattern.form == constant {
			c.rejectPatterns(e, pattern)
		}
		return class{}
	case operand.form != whole && operand.form != sealed || pattern.isPattern && (operand.form != whole || !operand.masked):
		return c.objectTo(e, notWhole, operand, pattern)
	case !operand.typ.IsText() || !pattern.typ.IsText():
		return c.objectTo(e, converts, operand, pattern)
	case pattern.isPattern && !pattern.isNarrow && e.Escape == nil:
		c.spend("pattern="+pattern.texts[0], patternCost)
		return class{}
	case pattern.form != constant || escape.form != constant || len(escape.texts) != 1 || isGuess(escape.texts[0]):
		return c.objectTo(e, narrowPattern, operand, pattern)
	}
	for _, text := range pattern.texts {
		if text == "" { // a test for emptiness, or an optional filter that is NULL
			continue
		}
		if !isWide(text, escape.texts[0]) {
			return c.objectTo(e, narrowPattern, operand)
		}
		c.spend("pattern"+escape.texts[0]+"="+text, patternCost)
	}
	c.rejectPatterns(e, pattern)
	return class{}
}

// rejectPatterns is rejectPseudonyms for what stands between the % at a pattern's ends.
func (c *checker) rejectPatterns(node tsql.Node, pattern class) {
	for _, text := range pattern.texts {
		if core := strings.Trim(text, "%"); !c.declared[text] && lettersAndDigits(core) >= shortestRun {
			c.rejectPseudonyms(node, class{typ: pattern.typ, texts: []string{core}})
		}
	}
}

// isWide reports whether a pattern has no character class, and enough letters or digits in each of its fixed runs.
func isWide(pattern, escape string) bool {
	escapeRune, _ := utf8.DecodeRuneInString(escape)
	var run strings.Builder
	found, escaped := false, false
	for _, r := range pattern + "%" {
		switch {
		case strings.ContainsRune(wildcardLookAlikes, r):
			return false
		case escaped:
			run.WriteRune(r)
			escaped = false
		case escape != "" && r == escapeRune:
			escaped = true
		case r == '[':
			return false
		case r != '%' && r != '_':
			run.WriteRune(r)
		case run.Len() > 0:
			if lettersAndDigits(run.String()) < shortestRun {
				return false
			}
			found = true
			run.Reset()
		}
	}
	return found && run.Len() == 0 && !escaped
}

func lettersAndDigits(text string) int {
	count := 0
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			count++
		}
	}
	return count
}
