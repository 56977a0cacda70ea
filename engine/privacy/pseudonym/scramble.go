package pseudonym

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is the alphabet from which a character's replacement comes. It shows nothing but case.
type class uint8

const (
	kept class = iota // punctuation and spaces
	lower
	upper
	digit
	caseless // becomes a Han character or a Hangul syllable, so that short names in those scripts stay different
	attached // a mark or modifier, until it takes the class of its neighbours
)

const (
	firstHan, hanCount       = 0x4E00, 0x9FA5 - 0x4E00 + 1
	firstHangul, hangulCount = 0xAC00, 0xD7A3 - 0xAC00 + 1
	caselessCount            = hanCount + hangulCount

	// A limb takes another symbol while its modulus is below this, which keeps it below 2^63.
	limbRoom = 1 << 48
	// chanceDomain is the number of values of a shape below which ordinary text may equal a pseudonym by chance.
	chanceDomain = 1_000_000_000
)

var radices = [8]uint64{lower: 26, upper: 26, digit: 10, caseless: caselessCount}

// shapeBytes stand for a class in the tweak. Both cases share one, and none is a kept character.
var shapeBytes = [8]byte{lower: 'a', upper: 'a', digit: '0', caseless: 'c'}

// A cell is one character: its place in its class's alphabet, or the character itself when it is kept.
type cell struct {
	symbol int32
	class  class
}

// scrambler replaces letters and digits by a permutation of all the values of the same shape. A character outside
// the alphabets, such as é, enters the tweak instead: it changes the whole pseudonym and shows nowhere, at the price
// that the key alone cannot undo it.
type scrambler struct {
	feistel
	cells   []cell
	symbols []int32 // the indexes of the cells that are replaced
	shape   []byte
}

// scramble appends the pseudonym of text to out and returns it with a keyed check of the value, which its variants
// in case and trailing spaces share. ok is false when text has nothing to replace.
func (s *scrambler) scramble(out []byte, text string) (_ []byte, check uint32, ok bool) {
	if !s.read(text) {
		return out, 0, false
	}
	check = s.check()
	s.permute(false)
	return s.write(out, text), check, true
}

// unscramble is the inverse of scramble for a value within the alphabets. For another it returns a wrong check.
func (s *scrambler) unscramble(pseudonym string) (text string, check uint32) {
	if !s.read(pseudonym) {
		return pseudonym, 0
	}
	s.permute(true)
	check = s.check()
	return string(s.write(nil, pseudonym)), check
}

// byChance reports whether text has a shape with so few values that a match may be chance.
func (s *scrambler) byChance(text string) bool { return s.read(text) && s.domain() < chanceDomain }

func (s *scrambler) check() uint32 {
	a, _ := s.mac(checkRound, s.halves[0])
	return uint32(a)
}

// read loads text into the network, and reports whether it has anything to replace.
func (s *scrambler) read(text string) bool {
	text = strings.TrimRight(text, " ")
	const lengthBytes = 4
	cells, symbols, shape := s.cells[:0], s.symbols[:0], append(s.shape[:0], make([]byte, lengthBytes)...)
	marks := false
	for i, r := range text {
		var c cell
		foreign := rune(0)
		if r < utf8.RuneSelf {
			c = asciiCell(r)
		} else {
			c, foreign = wideCell(r, text[i:], cells)
			marks = marks || c.class == attached
		}
		switch {
		case c.class == kept:
			shape = utf8.AppendRune(shape, r)
		case foreign != 0:
			shape = binary.LittleEndian.AppendUint32(append(shape, 'x'), uint32(foreign))
		default:
			shape = append(shape, shapeBytes[c.class&7])
		}
		if c.class != kept {
			symbols = append(symbols, int32(len(cells)))
		}
		cells = append(cells, c)
	}
	binary.LittleEndian.PutUint32(shape, uint32(len(shape)))
	s.cells, s.symbols, s.shape = cells, symbols, append(shape, make([]byte, -len(shape)&15)...)
	if len(symbols) == 0 {
		return false
	}
	if marks {
		giveCase(cells)
	}
	s.setTweak(s.shape)
	s.pack()
	return true
}

func asciiCell(r rune) cell {
	switch {
	case r >= 'a' && r <= 'z':
		return cell{r - 'a', lower}
	case r >= 'A' && r <= 'Z':
		return cell{r - 'A', upper}
	case r >= '0' && r <= '9':
		return cell{r - '0', digit}
	}
	return cell{r, kept}
}

// wideCell classifies r, which starts rest and is not ASCII. foreign identifies it, whatever its case, where it is
// replaced and its class's alphabet lacks it.
func wideCell(r rune, rest string, before []cell) (c cell, foreign rune) {
	switch {
	case r >= firstHan && r < firstHan+hanCount:
		return cell{r - firstHan, caseless}, 0
	case r >= firstHangul && r < firstHangul+hangulCount:
		return cell{r - firstHangul + hanCount, caseless}, 0
	case r == utf8.RuneError: // perhaps a letter in another encoding
		return cell{class: attached}, unicode.MaxRune + rune(rest[0])
	case isUpper(r):
		return cell{class: upper}, fold(r)
	case unicode.IsLower(r) || unicode.ToUpper(r) != r:
		return cell{class: lower}, fold(r)
	case unicode.IsNumber(r):
		return cell{class: digit}, r
	case isPunctuation(r):
		return cell{r, kept}, 0
	case unicode.In(r, unicode.M, unicode.Lm, unicode.Cf, unicode.Latin) &&
		(len(before) == 0 || before[len(before)-1].class != caseless):
		return cell{class: attached}, r
	}
	return cell{class: caseless}, r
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

// giveCase gives each attached cell the case of the letter after it, or else before it, so that it does not stand out.
func giveCase(cells []cell) {
	for i := range slices.Backward(cells) {
		if cells[i].class == attached && i+1 < len(cells) && (cells[i+1].class == lower || cells[i+1].class == upper) {
			cells[i].class = cells[i+1].class
		}
	}
	for i := range cells {
		if cells[i].class == attached {
			cells[i].class = lower
			if i > 0 && cells[i-1].class == upper {
				cells[i].class = upper
			}
		}
	}
}

// split divides the symbols between the halves.
func (s *scrambler) split() [2][]int32 {
	middle := len(s.symbols) / 2
	return [2][]int32{s.symbols[:middle], s.symbols[middle:]}
}

func (s *scrambler) pack() {
	if len(s.symbols) == 1 { // every radix is even, so a lone symbol has two halves as well
		c := s.cells[s.symbols[0]]
		s.halves[0] = append(s.halves[0][:0], limb{number: uint64(c.symbol % 2), modulus: 2})
		s.halves[1] = append(s.halves[1][:0], limb{number: uint64(c.symbol / 2), modulus: radices[c.class] / 2})
		return
	}
	for side, indexes := range s.split() {
		half, l := s.halves[side][:0], limb{modulus: 1}
		for _, index := range indexes {
			if l.modulus >= limbRoom {
				half, l = append(half, l), limb{modulus: 1}
			}
			c := s.cells[index]
			l.number += uint64(c.symbol) * l.modulus
			l.modulus *= radices[c.class&7]
			l.symbols++
		}
		s.halves[side] = append(half, l)
	}
}

func (s *scrambler) unpack() {
	if len(s.symbols) == 1 {
		s.cells[s.symbols[0]].symbol = int32(s.halves[0][0].number + 2*s.halves[1][0].number)
		return
	}
	for side, indexes := range s.split() {
		for _, l := range s.halves[side] {
			n := l.number
			for _, index := range indexes[:l.symbols] {
				// Division by a constant is several times faster than by radices[c.class].
				switch c := &s.cells[index]; c.class {
				case digit:
					c.symbol, n = int32(n%10), n/10
				case caseless:
					c.symbol, n = int32(n%caselessCount), n/caselessCount
				default:
					c.symbol, n = int32(n%26), n/26
				}
			}
			indexes = indexes[l.symbols:]
		}
	}
}

var firstOfClass = [8]rune{lower: 'a', upper: 'A', digit: '0', caseless: firstHan}

// write appends what the network now holds, and the trailing spaces of the text that was read.
func (s *scrambler) write(out []byte, text string) []byte {
	s.unpack()
	for _, c := range s.cells {
		r := firstOfClass[c.class&7] + c.symbol
		if c.class == caseless && c.symbol >= hanCount {
			r = firstHangul + c.symbol - hanCount
		}
		out = utf8.AppendRune(out, r)
	}
	return append(out, trailingSpaces(text)...)
}

func trailingSpaces(text string) string { return text[len(strings.TrimRight(text, " ")):] }

// restyle returns text in the case, and with the trailing spaces, of a variant of its pseudonym.
func restyle(text, pseudonym string) string {
	var out []byte
	for _, model := range strings.TrimRight(pseudonym, " ") {
		r, size := utf8.DecodeRuneInString(text)
		styled := r
		if wanted := asciiCell(model).class; wanted == upper && !isUpper(r) {
			styled = unicode.ToUpper(r)
		} else if wanted == lower {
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
