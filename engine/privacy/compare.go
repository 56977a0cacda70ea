package privacy

import (
	"strings"

	"sqltoai/engine/privacy/budget"
	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

// compare checks a comparison, and returns the class of its answer.
func (c *checker) compare(node tsql.Node, op string, left, right class) class {
	c.rejectDoubts(node, left, right)
	if !left.masked && (right.masked || !left.hidden()) {
		left, right = right, left
	}
	if !left.masked {
		if left.hasPseudonyms() && right.form == constant {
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
