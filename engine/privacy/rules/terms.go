package rules

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog/words"
)

// Words is a name's words, in lower case and without accents or numbers.
type Words []string

// WordsOf splits a name: "VATRegistration No_2" has vat, registration and no.
func WordsOf(name string) Words { return slices.DeleteFunc(words.Split(name), words.IsNumber) }

// Terms is a vocabulary. A term matches whole words, or several in a row written together ("taxid" matches TaxID and
// TAXID, not TaxIdx). With a * before it, after it or both, it matches the end, start or inside of a word.
type Terms struct {
	whole   map[string]bool
	longest int
	partial []partialTerm
}

type partialTerm struct {
	text    string
	matches func(word, text string) bool
}

// NewTerms reads terms that are separated by white space.
func NewTerms(list string) *Terms {
	t := &Terms{whole: map[string]bool{}}
	for term := range strings.FieldsSeq(list) {
		text := strings.Trim(term, "*")
		switch before, after := term[0] == '*', term[len(term)-1] == '*'; {
		case before && after:
			t.partial = append(t.partial, partialTerm{text, strings.Contains})
		case before:
			t.partial = append(t.partial, partialTerm{text, strings.HasSuffix})
		case after:
			t.partial = append(t.partial, partialTerm{text, strings.HasPrefix})
		}
		t.whole[text], t.longest = true, max(t.longest, len(text))
	}
	return t
}

// Has reports whether one word matches a term.
func (t *Terms) Has(word string) bool {
	return t.whole[word] || slices.ContainsFunc(t.partial, func(p partialTerm) bool { return p.matches(word, p.text) })
}

// In reports whether a term is among the words.
func (t *Terms) In(words Words) bool { return t.End(words) > 0 }

// End returns how many words there are up to the end of the last match, or 0 without one.
func (t *Terms) End(words Words) int {
	var buffer [64]byte
	for end := len(words); end > 0; end-- {
		if t.Has(words[end-1]) {
			return end
		}
		size := len(words[end-1])
		for start := end - 2; start >= 0; start-- {
			if size += len(words[start]); size > t.longest {
				break
			}
			joined := buffer[:0]
			for _, word := range words[start:end] {
				joined = append(joined, word...)
			}
			if t.whole[string(joined)] {
				return end
			}
		}
	}
	return 0
}
