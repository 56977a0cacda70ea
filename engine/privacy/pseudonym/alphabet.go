package pseudonym

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A class is the alphabet from which a character's replacement comes. It shows nothing but case. The ASCII ones are
// named by their first character.
type class byte

const (
	kept     class = 0   // punctuation and spaces
	attached class = 'm' // a mark or modifier, until it takes the case of its neighbours
	lower    class = 'a'
	upper    class = 'A'
	digit    class = '0'
	// caseless becomes a Han character or a Hangul syllable, so that short names in those scripts stay different.
	caseless class = 'c'
)

const (
	firstHan, hanCount       = 0x4E00, 0x9FA5 - 0x4E00 + 1
	firstHangul, hangulCount = 0xAC00, 0xD7A3 - 0xAC00 + 1
	caselessCount            = hanCount + hangulCount
)

// asciiTable has each character's place in its alphabet, whose radix is 0 if it is kept, and what stands for it in a
// template and in a shape.
var asciiTable = func() (table [utf8.RuneSelf]struct{ number, radix, template, shape byte }) {
	for c := range table {
		table[c].template, table[c].shape = byte(c), byte(c)
	}
	for _, first := range []class{lower, upper, digit} {
		for number := range byte(first.radix()) {
			known := &table[byte(first)+number]
			known.number, known.radix, known.template, known.shape = number, byte(first.radix()), byte(first), byte(first|(lower-upper))
		}
	}
	return table
}()

func (c class) radix() uint16 {
	switch c {
	case digit:
		return 10
	case caseless:
		return caselessCount
	}
	return 26
}

// caselessNumber returns a character's place in the caseless alphabet.
func caselessNumber(r rune) (number uint16, ok bool) {
	switch {
	case r >= firstHan && r < firstHan+hanCount:
		return uint16(r - firstHan), true
	case r >= firstHangul && r < firstHangul+hangulCount:
		return uint16(r - firstHangul + hanCount), true
	}
	return 0, false
}

func caselessRune(number uint16) rune {
	if number < hanCount {
		return firstHan + rune(number)
	}
	return firstHangul + rune(number-hanCount)
}

// A letter is what a character with case has in place of a number: its case, and an identity that both cases share.
type letter struct {
	class    class // kept for any other character
	identity rune
}

func letterOf(r rune) letter {
	switch {
	case isUpper(r):
		return letter{upper, fold(r)}
	case unicode.IsLower(r) || unicode.ToUpper(r) != r:
		return letter{lower, fold(r)}
	}
	return letter{}
}

// commonLetters is letterOf up to the end of Cyrillic, since each answer costs three searches of Unicode's tables.
var commonLetters = sync.OnceValue(func() []letter {
	table := make([]letter, 0x530)
	for r := range table {
		table[r] = letterOf(rune(r))
	}
	return table
})

// foreignClass classifies r, which starts rest and is in no alphabet. identity is the same for both its cases.
func foreignClass(r rune, rest string, afterCaseless bool) (c class, identity rune) {
	var l letter
	if common := commonLetters(); int(r) < len(common) {
		l = common[r]
	} else {
		l = letterOf(r)
	}
	switch {
	case r == utf8.RuneError: // perhaps a letter in another encoding
		return attached, unicode.MaxRune + rune(rest[0])
	case l.class != kept:
		return l.class, l.identity
	case unicode.IsNumber(r):
		return digit, r
	case isPunctuation(r):
		return kept, r
	case !afterCaseless && unicode.In(r, unicode.M, unicode.Lm, unicode.Cf, unicode.Latin):
		return attached, r
	}
	return caseless, r
}

func isUpper(r rune) bool { return unicode.IsUpper(r) || unicode.ToLower(r) != r }

// isPunctuation is false for symbols that can spell or depict something: ™, Ⓐ, braille, emoji.
func isPunctuation(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return !unicode.IsLetter(r) && r != '©' && r != '®'
	}
	return unicode.In(r, unicode.P, unicode.Z, unicode.Sc)
}

// fold gives both cases of a letter one number. The Turkish ı and İ are not forms of i.
func fold(r rune) rune {
	if folded := unicode.ToLower(unicode.ToUpper(r)); folded >= utf8.RuneSelf {
		return folded
	}
	return r
}

func trailingSpaces(text string) string { return text[len(strings.TrimRight(text, " ")):] }

// restyle returns text in the case, and with the trailing spaces, of a variant of its pseudonym.
func restyle(text, pseudonym string) string {
	var out []byte
	for _, model := range strings.TrimRight(pseudonym, " ") {
		r, size := utf8.DecodeRuneInString(text)
		styled := r
		if unicode.IsUpper(model) && !isUpper(r) {
			styled = unicode.ToUpper(r)
		} else if unicode.IsLower(model) {
			styled = unicode.ToLower(r)
		}
		if styled == r || (styled < utf8.RuneSelf) != (r < utf8.RuneSelf) {
			out = append(out, text[:size]...)
		} else {
			out = utf8.AppendRune(out, styled)
		}
		text = text[size:]
	}
	return string(out) + trailingSpaces(pseudonym)
}
