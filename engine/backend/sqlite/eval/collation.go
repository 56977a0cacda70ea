package eval

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Collation says which differences between two texts count. Trailing spaces never do.
// The zero value is SQL Server's usual one: accents count and case does not.
type Collation struct{ CaseSensitive, AccentBlind, Binary bool }

// CollationNamed reads a name such as Latin1_General_CS_AS.
func CollationNamed(name string) (Collation, bool) {
	name = strings.ToUpper(name)
	if strings.Contains(name, "_BIN") {
		return Collation{CaseSensitive: true, Binary: true}, true
	}
	return Collation{CaseSensitive: strings.Contains(name, "_CS_"), AccentBlind: strings.Contains(name, "_AI")},
		name == "DATABASE_DEFAULT" || name == "CATALOG_DEFAULT" || strings.Contains(name, "LATIN1_GENERAL_")
}

// Collations lists those that a connection must be given. SQLite has the binary one.
func Collations() []Collation {
	return []Collation{{}, {CaseSensitive: true}, {AccentBlind: true}, {CaseSensitive: true, AccentBlind: true}}
}

// Name returns what the collation is called in SQLite.
func (c Collation) Name() string {
	name := "ci"
	switch {
	case c.Binary:
		return "rtrim"
	case c.CaseSensitive:
		name = "cs"
	}
	if c.AccentBlind {
		return name + "_ai"
	}
	return name + "_as"
}

// InstantCollation is what SQLite calls CompareInstants.
const InstantCollation = "instant"

// CompareInstants orders two datetimeoffset values.
func CompareInstants(a, b []byte) int {
	return bytes.Compare(a[:min(len(a), InstantLength)], b[:min(len(b), InstantLength)])
}

// Compare orders by letters first, then by accents, then by case. Punctuation comes before digits, and those before letters.
func (c Collation) Compare(a, b []byte) int {
	a, b = trimSpaces(a), trimSpaces(b)
	accents, cases := 0, 0
	for {
		same := commonASCII(a, b)
		if a, b = a[same:], b[same:]; len(a) == 0 || len(b) == 0 {
			break
		}
		x, xSize := decode(a)
		y, ySize := decode(b)
		a, b = a[xSize:], b[ySize:]
		if x == y {
			continue
		}
		if order := cmp.Compare(weight(x), weight(y)); order != 0 {
			return order
		}
		if accents == 0 && !c.AccentBlind {
			accents = cmp.Compare(fold(x), fold(y))
		}
		if cases == 0 && c.CaseSensitive {
			cases = int(Bool(unicode.IsUpper(x)).N - Bool(unicode.IsUpper(y)).N)
		}
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), accents, cases)
}

// commonASCII returns how many ASCII characters both texts start with. Sorting spends most of its time here.
func commonASCII(a, b []byte) (same int) {
	const word, highBits = 8, 0x8080808080808080
	length := min(len(a), len(b))
	for ; same+word <= length; same += word {
		x := binary.LittleEndian.Uint64(a[same:])
		if stop := x ^ binary.LittleEndian.Uint64(b[same:]) | x&highBits; stop != 0 {
			return same + bits.TrailingZeros64(stop)/8
		}
	}
	for same < length && a[same] == b[same] && a[same] < utf8.RuneSelf {
		same++
	}
	return same
}

func trimSpaces(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

// decode keeps different bytes that are not UTF-8 different.
func decode(text []byte) (rune, int) {
	r, size := utf8.DecodeRune(text)
	if r == utf8.RuneError && size == 1 {
		return unicode.MaxRune + rune(text[0]), 1
	}
	return r, size
}

// fold returns one character for all the cases of a letter.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		if r >= 'a' && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}

// bare returns a Latin, Greek or Cyrillic letter without its accents.
func bare(r rune) rune {
	const lastAlphabetic = 0x1fff
	if r < utf8.RuneSelf || r > lastAlphabetic {
		return r
	}
	for _, pair := range [...][2]rune{{'Ø', 'O'}, {'Ł', 'L'}, {'Đ', 'D'}, {'Ð', 'D'}, {'Æ', 'A'}, {'Œ', 'O'}, {'ß', 'S'}, {'ı', 'I'}} {
		if r == pair[0] {
			return pair[1]
		}
	}
	var buffer [utf8.UTFMax]byte
	if parts := norm.NFD.Properties(utf8.AppendRune(buffer[:0], r)).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	return r
}

func weight(r rune) rune {
	const class = 1 << 24
	if r = fold(r); r >= utf8.RuneSelf {
		r = fold(bare(r))
	}
	switch {
	case r >= 'A' && r <= 'Z' || r >= utf8.RuneSelf && unicode.IsLetter(r):
		return 2*class + r
	case r >= '0' && r <= '9':
		return class + r
	}
	return r
}

// key returns the same character for all that the collation calls equal.
func (c Collation) key(r rune) rune {
	switch {
	case c.AccentBlind && c.CaseSensitive && unicode.IsLower(r):
		return unicode.ToLower(bare(fold(r)))
	case c.AccentBlind:
		return fold(bare(fold(r)))
	case c.CaseSensitive:
		return r
	}
	return fold(r)
}

// Keys returns the same text for all that the collation calls equal, but for trailing spaces. It has as many characters.
func (c Collation) Keys(text string) string { return strings.Map(c.key, text) }

// Cases returns the characters that the default collation calls equal to r, and r itself.
func Cases(r rune) []rune {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	return cases
}
