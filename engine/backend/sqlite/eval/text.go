package eval

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding/charmap"

	"sqltoai/engine/value"
)

// MaxBytes is the size of the largest text, or packed table, that a query may build.
const MaxBytes = 64 << 20

// ErrTooLarge is the failure of a query that passes MaxBytes.
var ErrTooLarge = &Error{Message: "A value or an intermediate result is larger than 64 MiB. Narrow the query."}

func textFunction(f func(string) string) Builtin {
	return scalar(1, 1, func(c *Call) Datum { return Text(f(c.text(0))) })
}

func trimmer(trim func(text, characters string) string) Builtin {
	return scalar(1, 2, func(c *Call) Datum {
		if !c.has(1) {
			return Text(trim(c.text(0), " "))
		}
		characters := c.text(1)
		if !c.Collation.CaseSensitive {
			characters = strings.ToUpper(characters) + strings.ToLower(characters)
		}
		return Text(trim(c.text(0), characters))
	})
}

// cut returns the characters from one place up to another, as far as the text has them. Binary values are cut by bytes.
func (c *Call) cut(bounds func(size int64) (from, to int64), length int64) Datum {
	if length < 0 {
		return c.fail(errorf("Invalid length parameter passed to the LEFT, RIGHT or SUBSTRING function. The length cannot be negative."))
	}
	clamp := func(size int) (int64, int64) {
		from, to := bounds(int64(size))
		return min(max(from, 0), int64(size)), min(max(to, from, 0), int64(size))
	}
	if c.Result.Family() == value.BinaryFamily {
		data := c.as(0, anyBinary).S
		from, to := clamp(len(data))
		return Blob(data[from:to])
	}
	text := c.runes(0)
	from, to := clamp(len(text))
	return Text(string(text[from:to]))
}

func left(c *Call) Datum {
	return c.cut(func(int64) (int64, int64) { return 0, c.int(1) }, c.int(1))
}

func right(c *Call) Datum {
	return c.cut(func(size int64) (int64, int64) { return size - c.int(1), size }, c.int(1))
}

func substring(c *Call) Datum {
	start, length := c.int(1)-1, min(c.intOr(2, 1<<40), 1<<40)
	return c.cut(func(int64) (int64, int64) { return start, start + length }, length)
}

func charIndex(c *Call) Datum {
	needle, text := c.Collation.Keys(c.text(0)), []rune(c.Collation.Keys(c.text(1)))
	skipped := min(max(c.intOr(2, 1), 1)-1, int64(len(text)))
	before, _, found := strings.Cut(string(text[skipped:]), needle)
	if !found || needle == "" {
		return Int(0)
	}
	return Int(int(skipped) + utf8.RuneCountInString(before) + 1)
}

func replace(c *Call) Datum {
	text, needle, with := c.runes(0), c.Collation.Keys(c.text(1)), c.text(2)
	if needle == "" {
		return Text(string(text))
	}
	var out strings.Builder
	for piece := range strings.SplitSeq(c.Collation.Keys(string(text)), needle) {
		kept := utf8.RuneCountInString(piece)
		out.WriteString(string(text[:kept]))
		if text = text[kept:]; len(text) > 0 {
			out.WriteString(with)
			text = text[utf8.RuneCountInString(needle):]
		}
		if out.Len() > MaxBytes {
			return c.fail(ErrTooLarge)
		}
	}
	return Text(out.String())
}

func translate(c *Call) Datum {
	from, to := []rune(c.Collation.Keys(c.text(1))), c.runes(2)
	if len(from) != len(to) {
		return c.fail(errorf("The second and third arguments of TRANSLATE must have the same number of characters."))
	}
	return Text(strings.Map(func(r rune) rune {
		if at := slices.Index(from, c.Collation.key(r)); at >= 0 {
			return to[at]
		}
		return r
	}, c.text(0)))
}

func stuff(c *Call) Datum {
	text, start, length := c.runes(0), c.int(1), c.int(2)
	if start < 1 || start > int64(len(text)) || length < 0 || c.Args[2].IsNull() {
		return Datum{}
	}
	rest := text[start-1:]
	return Text(string(text[:start-1]) + c.text(3) + string(rest[min(length, int64(len(rest))):]))
}

// repeat gives as many whole copies as the result's type has room for.
func (c *Call) repeat(text string, count int64) Datum {
	if size := int64(utf8.RuneCountInString(text)); size > 0 && !c.Result.IsUnbounded() {
		count = min(count, int64(c.Result.LongestLength())/size)
	}
	switch {
	case count < 0:
		return Datum{}
	case float64(count)*float64(len(text)) > MaxBytes:
		return c.fail(ErrTooLarge)
	}
	return Text(strings.Repeat(text, int(count)))
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// join joins the arguments from the first on that are not NULL.
func (c *Call) join(first int, separator string) Datum {
	parts := make([]string, 0, 8)
	for i := first; c.has(i); i++ {
		if !c.Args[i].IsNull() {
			parts = append(parts, c.text(i))
		}
	}
	return Text(strings.Join(parts, separator))
}

func firstCharacter(code func(r rune) rune) Builtin {
	return scalar(1, 1, func(c *Call) Datum {
		for _, r := range c.text(0) {
			return Int(code(r))
		}
		return Datum{}
	})
}

func asciiCode(r rune) rune {
	if code, ok := charmap.Windows1252.EncodeRune(r); ok {
		return rune(code)
	}
	return '?'
}

func character(last int64, decode func(code int64) rune) Builtin {
	return scalar(1, 1, func(c *Call) Datum {
		if code := c.int(0); code >= 0 && code <= last {
			return Text(string(decode(code)))
		}
		return Datum{}
	})
}

func dataLength(c *Call) Datum {
	switch t := c.Types[0]; {
	case t.IsUnicode():
		return Int(2 * len(utf16.Encode(c.runes(0))))
	case t.IsText():
		return Int(len(c.runes(0)))
	case t.IsInteger() || t.Family() == value.BinaryFamily || IsDynamic(t):
		return Int(len(c.as(0, anyBinary).S))
	}
	return c.fail(unsupported("DATALENGTH of %s", c.Types[0].Base))
}

func str(c *Call) Datum {
	x, width, places := decimal.NewFromFloatWithExponent(c.float(0), -30), int(c.intOr(1, 10)), c.intOr(2, 0)
	if width < 1 || width > 8000 || places < 0 {
		return Datum{}
	}
	for places = min(places, 16); places >= 0; places-- {
		if text := x.StringFixed(int32(places)); len(text) <= width {
			return Text(strings.Repeat(" ", width-len(text)) + text)
		}
	}
	return Text(strings.Repeat("*", width))
}

func isNumeric(c *Call) Datum {
	if d := c.Args[0]; d.Kind != TextKind {
		return Bool(!d.IsNull() && !IsTemporal(c.Types[0]))
	}
	text := strings.TrimSpace(c.text(0))
	_, asFloat := parseNumber(text, AnyFloat)
	_, asMoney := parseNumber(text, value.Type{Base: value.Money})
	return Bool(text != "" && (asFloat || asMoney || len(text) == 1 && strings.ContainsAny(text, "+-.,$")))
}

func stringSplit(c *Call) Datum {
	separator := c.text(1)
	if utf8.RuneCountInString(separator) != 1 {
		return c.fail(errorf("The separator of STRING_SPLIT must be one character."))
	}
	var table []byte
	for i, piece := range strings.Split(c.text(0), separator) {
		table = Pack(table, Text(piece), Int(i+1))
	}
	return Blob(string(table))
}
