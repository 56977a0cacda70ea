package eval

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"sqltoai/engine/value"
)

// NoStyle is the style of a CAST.
const NoStyle = -1

var anyBinary = value.Type{Base: value.VarBinary, Length: value.Max}

// Convert is CONVERT(to, d, style) for a datum of the type from.
func Convert(d Datum, from, to value.Type, style int) (Datum, error) {
	if d.IsNull() {
		return d, nil
	}
	if misfit(d, from) {
		return Datum{}, &Error{Value: Output(d, from).String(), Message: fmt.Sprintf(
			"A column of type %s holds a value of another kind. Leave such rows out with TRY_CAST(column AS %[1]s) IS NOT NULL.", from)}
	}
	if IsDynamic(from) || from.Family() == value.OtherFamily {
		from = [...]value.Type{IntKind: AnyInteger, RealKind: AnyFloat, TextKind: AnyText, BlobKind: anyBinary}[d.Kind]
	}
	if from.IsText() && d.Kind != TextKind {
		d = Text(Output(d, from).String())
	}
	switch to.Family() {
	case value.TextFamily:
		return toText(d, from, to, style)
	case value.NumberFamily:
		return toNumber(d, from, to)
	case value.DateFamily, value.TimeFamily:
		return toTime(d, from, to, style)
	case value.BinaryFamily:
		return toBinary(d, from, to, style)
	case value.GUIDFamily:
		if guid := strings.Trim(d.S, "{} "); d.Kind == TextKind && isGUID(guid) {
			return Text(strings.ToUpper(guid)), nil
		}
		return Datum{}, conversionFailed(d, from, to)
	}
	if to.Base == value.Vector {
		return toVector(d, int(to.Length))
	}
	if IsDynamic(to) && (IsTemporal(from) || isWide(d)) {
		return Text(Output(d, from).String()), nil
	}
	return d, nil
}

func conversionFailed(d Datum, from, to value.Type) error {
	return &Error{Value: Output(d, from).String(), Message: fmt.Sprintf(
		"Conversion failed when converting a %s value to data type %s. TRY_CAST gives NULL for such values.", from.Base, to.Base)}
}

func noConversion(from, to value.Type) error {
	err := errorf("Operand type clash: %s cannot be converted to %s.", from.Base, to.Base)
	if from.Family() == value.BinaryFamily || to.Family() == value.BinaryFamily {
		err = unsupported("A conversion from %s to %s", from.Base, to.Base)
	}
	err.illegal = true
	return err
}

func toText(d Datum, from, to value.Type, style int) (Datum, error) {
	text, err := spell(d, from, to, style)
	if err != nil {
		return Datum{}, err
	}
	// A text that is longer than its column declares stays whole: the privacy check took this cast for one that cuts nothing.
	roomy := from.IsText() && !from.IsUnbounded() && from.Length <= to.Length
	if limit := int(to.Length); limit > 0 && !roomy && len(text) > limit && utf8.RuneCountInString(text) > limit {
		switch {
		case from.IsInteger() && from.Base != value.BigInt && !to.IsUnicode():
			text = "*"
		case from.Family() == value.NumberFamily || from.Family() == value.GUIDFamily:
			return Datum{}, overflow(to)
		default:
			text = string([]rune(text)[:limit])
		}
	}
	if to.Base == value.Char || to.Base == value.NChar {
		text += strings.Repeat(" ", max(0, int(to.Length)-utf8.RuneCountInString(text)))
	}
	return Text(text), nil
}

func spell(d Datum, from, to value.Type, style int) (string, error) {
	switch {
	case IsTemporal(from):
		return spellTime(momentOf(d), from, style)
	case from.Base == value.Decimal:
		return spellDecimal(d, scaleOf(from)), nil
	case IsExact(from) && (style == 2 || style == 126):
		return spellDecimal(d, 4), nil
	case IsExact(from) && style > 0:
		return groupDigits(spellDecimal(d, 2)), nil
	case IsExact(from):
		return spellDecimal(d, 2), nil
	case isFloat(from):
		return spellFloat(d.F+float64(d.N), style), nil
	case from.Family() == value.BinaryFamily && (style == 1 || style == 2):
		return value.OfBytes([]byte(d.S)).String()[2*(style-1):], nil
	case from.Family() == value.BinaryFamily:
		return encodingOf(to).NewDecoder().String(d.S)
	case from.Base == value.Bit:
		from = AnyInteger
	}
	return Output(d, from).String(), nil
}

func encodingOf(t value.Type) encoding.Encoding {
	if t.IsUnicode() {
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return charmap.Windows1252
}

func spellFloat(f float64, style int) string {
	text := strconv.FormatFloat(f, 'g', 6, 64)
	switch style {
	case 1:
		text = strconv.FormatFloat(f, 'e', 7, 64)
	case 2, 126:
		text = strconv.FormatFloat(f, 'e', 15, 64)
	case 3:
		text = strconv.FormatFloat(f, 'e', 16, 64)
	}
	if e := strings.IndexByte(text, 'e'); e >= 0 && len(text) == e+4 { // the exponent has three digits
		return text[:e+2] + "0" + text[e+2:]
	}
	return text
}

// groupDigits puts commas between the thousands of a spelled number.
func groupDigits(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

func toNumber(d Datum, from, to value.Type) (Datum, error) {
	switch {
	case from.IsText():
		parsed, ok := parseNumber(d.S, to)
		if !ok {
			return Datum{}, conversionFailed(d, from, to)
		}
		d = parsed
	case from.Base == value.DateTime || from.Base == value.SmallDateTime:
		if d = Real(float64(d.N-ticks1900) / ticksPerDay); to.IsInteger() {
			d.F = math.Round(d.F)
		}
	case from.Family() == value.BinaryFamily && to.IsInteger() && len(d.S) <= 8:
		d = Int(int64(binary.BigEndian.Uint64(append(make([]byte, 8-len(d.S)), d.S...))))
	case from.Family() != value.NumberFamily:
		return Datum{}, noConversion(from, to)
	case IsExact(from) && from.Base != value.Decimal && to.IsInteger():
		d = ofDecimal(decimalOf(d, 0)) // money is rounded, all else is cut off
	case IsExact(from) && d.Kind == RealKind:
		d = settle(d, scaleOf(from))
	}
	return fitNumber(d, to)
}

// settle rounds a stored float to its column's scale.
func settle(d Datum, scale int) Datum {
	if n, ok := units(d, scale); ok && scale <= FloatDigits {
		return ofUnits(n, scale)
	}
	return ofDecimal(decimalOf(d, scale))
}

func fitNumber(d Datum, to value.Type) (Datum, error) {
	if IsExact(to) {
		whole, scale := to.Digits()
		if n, ok := units(d, scale); ok && scale <= FloatDigits && math.Abs(float64(n)) < math.Pow10(whole+scale) {
			return ofUnits(n, scale), nil
		}
		return fitDecimal(decimalOf(d, scale), to)
	}
	f := d.F + float64(d.N)
	if isWide(d) {
		x := decimalOf(d, wideScale)
		if f = x.InexactFloat64(); to.IsInteger() {
			d = ofDecimal(x.Truncate(0))
		}
	}
	switch {
	case to.Base == value.Bit:
		return Bool(f != 0), nil
	case to.Base == value.Real && math.Abs(f) <= math.MaxFloat32:
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
		return Real(f), nil
	case to.Base == value.Float:
		return Real(f), nil
	case d.Kind == RealKind && math.Abs(f) < math.MaxInt64:
		d = Int(int64(f))
	}
	bits := 8 << max(to.Base-value.TinyInt, 0)
	if d.Kind != IntKind || !to.IsInteger() || to.Base == value.TinyInt && d.N>>8 != 0 ||
		to.Base != value.TinyInt && d.N>>(bits-1) != d.N>>63 {
		return Datum{}, overflow(to)
	}
	return d, nil
}

func parseNumber(text string, to value.Type) (Datum, bool) {
	text = strings.Trim(text, " ")
	switch {
	case text == "":
		return Int(0), to.Base != value.Decimal
	case to.Base == value.Bit && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return Bool(len(text) == len("true")), true
	case to.Base == value.Bit || to.IsInteger():
		n, err := strconv.ParseInt(text, 10, 64)
		return Int(n), err == nil
	case isFloat(to):
		f, err := strconv.ParseFloat(text, 64)
		return Real(f), err == nil && strings.Trim(text, "+-.0123456789eE") == ""
	case to.Base != value.Decimal:
		text = strings.ReplaceAll(strings.Replace(text, "$", "", 1), ",", "")
	}
	const longest = 200
	if len(text) > longest || strings.Trim(strings.TrimLeft(text, "+-"), ".0123456789") != "" {
		return Datum{}, false
	}
	x, err := decimal.NewFromString(text)
	return ofDecimal(x.Round(int32(scaleOf(to)))), err == nil
}

func toTime(d Datum, from, to value.Type, style int) (Datum, error) {
	switch {
	case IsTemporal(from):
		return fitTime(momentOf(d), to)
	case from.IsText():
		if moment, ok := parseTime(d.S, style); ok {
			return fitTime(moment, to)
		}
		return Datum{}, conversionFailed(d, from, to)
	case from.Family() == value.NumberFamily && (to.Base == value.DateTime || to.Base == value.SmallDateTime):
		days, _ := fitNumber(d, AnyFloat)
		if math.Abs(days.F) > maxDays {
			return Datum{}, overflow(to)
		}
		whole, fraction := math.Modf(days.F)
		return fitTime(momentOf(Int(ticks1900+int64(whole)*ticksPerDay)).Add(time.Duration(fraction*float64(24*time.Hour))), to)
	}
	return Datum{}, noConversion(from, to)
}

func toBinary(d Datum, from, to value.Type, style int) (Datum, error) {
	size, data := int(to.Length), d.S
	switch {
	case from.IsText() && (style == 1 || style == 2):
		digits, prefixed := strings.CutPrefix(strings.ToLower(d.S), "0x")
		decoded, err := hex.DecodeString(digits)
		if err != nil || prefixed != (style == 1) {
			return Datum{}, conversionFailed(d, from, to)
		}
		data = string(decoded)
	case from.IsText():
		data, _ = encoding.ReplaceUnsupported(encodingOf(from).NewEncoder()).String(d.S)
	case from.IsInteger() && d.Kind == IntKind:
		width := 1 << (from.Base - value.TinyInt)
		if size > 0 && (size < width || to.Base == value.Binary) {
			width = size
		}
		padded := binary.BigEndian.AppendUint64(make([]byte, width), uint64(d.N))
		data = string(padded[len(padded)-width:])
	case from.Family() != value.BinaryFamily:
		return Datum{}, noConversion(from, to)
	case !from.IsUnbounded() && from.Length <= to.Length:
		size = max(size, len(data)) // as for text
	}
	if to.Base == value.Binary {
		data += strings.Repeat("\x00", max(0, size-len(data)))
	}
	if size > 0 && len(data) > size {
		data = data[:size]
	}
	return Blob(data), nil
}

func cast(try bool) Builtin {
	return Builtin{Least: 1, Most: 2, Run: func(c *Call) Datum {
		d, err := Convert(c.Args[0], c.Types[0], c.Result, int(c.intOr(1, NoStyle)))
		if failure, ok := errors.AsType[*Error](err); ok && try && !failure.Unsupported && !failure.illegal {
			return Datum{}
		}
		return c.check(d, err)
	}}
}
