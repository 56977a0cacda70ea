package value

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Parse returns the value of type t that text spells. What would have to be cut or rounded to fit is refused,
// except that real and float take the nearest number that they have. Errors never quote the text.
func Parse(text string, t Type) (Value, error) {
	trimmed := strings.TrimSpace(text)
	switch t.Family() {
	case NumberFamily:
		return parseNumber(trimmed, t)
	case DateFamily, TimeFamily:
		return parseMoment(trimmed, t)
	case BinaryFamily:
		return parseBinary(trimmed, t)
	case GUIDFamily:
		return parseGUID(trimmed)
	case TextFamily:
		if t.Length > 0 && lengthIn(text, t) > int(t.Length) {
			return Value{}, misfit(t, "it is too long")
		}
	}
	return OfText(text), nil
}

func misfit(t Type, reason string) error {
	return fmt.Errorf("the value does not fit %s: %s", t, reason)
}

// lengthIn counts as the type's declared length does.
func lengthIn(text string, t Type) (length int) {
	for _, r := range text {
		length++
		if t.IsUnicode() && utf16.RuneLen(r) == 2 {
			length++
		}
	}
	return length
}

func parseBinary(text string, t Type) (Value, error) {
	digits, marked := strings.CutPrefix(strings.ToLower(text), "0x")
	data, err := hex.DecodeString(digits)
	switch {
	case !marked || err != nil:
		return Value{}, misfit(t, "write 0x and two hexadecimal digits for each byte")
	case t.Length > 0 && len(data) > int(t.Length), t.Base == RowVersion && len(data) > 8:
		return Value{}, misfit(t, "it is too long")
	}
	return OfBytes(data), nil
}

func parseGUID(text string) (Value, error) {
	if len(text) > 2 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	if !hasShape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") {
		return Value{}, misfit(Type{Base: UniqueIdentifier}, "write hexadecimal digits in groups of 8-4-4-4-12")
	}
	return OfSpelling(strings.ToUpper(text)), nil
}

// hasShape reports whether text is shape with a digit for each 9 and a hexadecimal digit for each x.
func hasShape(text, shape string) bool {
	if len(text) != len(shape) {
		return false
	}
	for i := range len(shape) {
		allowed := shape[i : i+1]
		switch allowed {
		case "9":
			allowed = "0123456789"
		case "x":
			allowed = "0123456789abcdefABCDEF"
		}
		if strings.IndexByte(allowed, text[i]) < 0 {
			return false
		}
	}
	return true
}

func parseNumber(text string, t Type) (Value, error) {
	if t.Base == Bit && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		return OfBool(strings.EqualFold(text, "true")), nil
	}
	number, ok := readNumeral(text)
	if !ok {
		return Value{}, misfit(t, "it is not a number such as -12.5")
	}
	if t.Base == Real || t.Base == Float {
		return parseFloat(text, t)
	}
	whole, scale := t.Digits()
	switch {
	case len(strings.TrimRight(number.fraction, "0")) > scale:
		return Value{}, misfit(t, "it has too many digits after the point")
	case len(number.whole) > whole:
		return Value{}, misfit(t, "it is out of range")
	}
	spelling := number.spell(scale)
	if t.Base == Decimal {
		return OfSpelling(spelling), nil
	}
	// The other types are integers, money in units of 0.0001.
	units, err := strconv.ParseInt(strings.Replace(spelling, ".", "", 1), 10, 64)
	least, most := unitRange(t.Base)
	switch {
	case err != nil || units < least || units > most:
		return Value{}, misfit(t, "it is out of range")
	case t.Base == Bit:
		return OfBool(units == 1), nil
	case t.IsInteger():
		return OfInt(units), nil
	}
	return OfSpelling(spelling), nil
}

func unitRange(base Base) (least, most int64) {
	switch base {
	case Bit:
		return 0, 1
	case TinyInt:
		return 0, math.MaxUint8
	case SmallInt:
		return math.MinInt16, math.MaxInt16
	case Int, SmallMoney:
		return math.MinInt32, math.MaxInt32
	}
	return math.MinInt64, math.MaxInt64
}

func parseFloat(text string, t Type) (Value, error) {
	bits := 64
	if t.Base == Real {
		bits = 32
	}
	nearest, err := strconv.ParseFloat(text, bits)
	if err == nil && t.Base == Real { // 0.1 stays 0.1, without the noise of widening
		nearest, err = strconv.ParseFloat(strconv.FormatFloat(nearest, 'g', -1, 32), 64)
	}
	if err != nil {
		return Value{}, misfit(t, "it is out of range")
	}
	return OfFloat(nearest), nil
}

// numeral is an exact decimal number. whole has no leading zeros.
type numeral struct {
	negative        bool
	whole, fraction string
}

// maxExponent is past the range of every type, and keeps the digits of a numeral few.
const maxExponent = 400

// readNumeral reads digits with an optional sign, point and exponent.
func readNumeral(text string) (numeral, bool) {
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(text), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	if !negative {
		mantissa = strings.TrimPrefix(mantissa, "+")
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, point := whole+fraction, len(whole)
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return numeral{}, false
	}
	if scaled {
		shift, err := strconv.Atoi(exponent)
		if err != nil || shift < -maxExponent || shift > maxExponent {
			return numeral{}, false
		}
		point += shift
		digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
		point = max(point, 0)
	}
	return numeral{
		negative: negative && strings.Trim(digits, "0") != "",
		whole:    strings.TrimLeft(digits[:point], "0"),
		fraction: digits[point:],
	}, true
}

// spell writes the number with exactly scale digits after the point. Any further ones must be zeros.
func (n numeral) spell(scale int) string {
	text := n.whole
	if text == "" {
		text = "0"
	}
	if n.negative {
		text = "-" + text
	}
	if scale > 0 {
		text += "." + (n.fraction + strings.Repeat("0", scale))[:scale]
	}
	return text
}

// DecimalFor returns the smallest decimal type that keeps the digits of a number, or the widest when none does.
func DecimalFor(text string) Type {
	const maxPrecision = 38
	number, _ := readNumeral(strings.TrimSpace(text))
	whole := min(len(number.whole), maxPrecision)
	scale := min(len(number.fraction), maxPrecision-whole)
	return Type{Base: Decimal, Precision: uint8(max(whole+scale, 1)), Scale: uint8(scale)}
}
