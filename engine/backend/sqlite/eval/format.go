package eval

import (
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"sqltoai/engine/value"
)

// format is FORMAT for the common .NET formats of the culture en-US. It refuses the others.
func format(c *Call) Datum {
	if c.has(2) && !strings.EqualFold(c.text(2), "en-US") {
		return c.fail(unsupported("FORMAT with a culture other than en-US"))
	}
	var text string
	var ok bool
	switch t := c.Types[0]; {
	case t.Family() == value.DateFamily:
		text, ok = formatTime(c.time(0), c.text(1))
	case IsExact(t):
		text, ok = formatNumber(c.decimal(), c.text(1))
	case t.IsInteger():
		text, ok = formatNumber(decimal.NewFromInt(c.int(0)), c.text(1))
	case isFloat(t):
		text, ok = formatNumber(decimal.NewFromFloat(c.float(0)), c.text(1))
	}
	if !ok {
		return c.fail(unsupported("FORMAT of %s with this format", c.Types[0].Base))
	}
	return Text(text)
}

// timeFormats pairs .NET's standard formats, and then the fields of its custom ones, with Go's layouts.
var timeFormats = [...][2]string{
	{"d", "1/2/2006"}, {"D", "Monday, January 2, 2006"}, {"g", "1/2/2006 3:04 PM"}, {"G", "1/2/2006 3:04:05 PM"},
	{"t", "3:04 PM"}, {"T", "3:04:05 PM"}, {"s", "2006-01-02T15:04:05"}, {"Y", "January 2006"}, {"y", "January 2006"},
}

var timeFields = [...][2]string{
	{"yyyy", "2006"}, {"yy", "06"}, {"MMMM", "January"}, {"MMM", "Jan"}, {"MM", "01"}, {"M", "1"}, {"dddd", "Monday"},
	{"ddd", "Mon"}, {"dd", "02"}, {"d", "2"}, {"HH", "15"}, {"hh", "03"}, {"h", "3"}, {"mm", "04"}, {"m", "4"},
	{"ss", "05"}, {"s", "5"}, {"fff", ".000"}, {"tt", "PM"},
}

func layoutOf(table [][2]string, format string) (string, bool) {
	for _, pair := range table {
		if pair[0] == format {
			return pair[1], true
		}
	}
	return "", false
}

func formatTime(moment time.Time, format string) (string, bool) {
	if len(format) <= 1 {
		layout, ok := layoutOf(timeFormats[:], format)
		return moment.Format(layout), ok
	}
	var out strings.Builder
	for format != "" {
		piece, rest := format[:1], format[1:]
		switch {
		case piece == "H" && !strings.HasPrefix(rest, "H"): // for which Go has no layout
			piece = strconv.Itoa(moment.Hour())
		case strings.ContainsAny(piece, "dfFghHKmMstyz%"):
			rest = strings.TrimLeft(format, piece)
			layout, ok := layoutOf(timeFields[:], format[:len(format)-len(rest)])
			if !ok {
				return "", false
			}
			piece = strings.TrimPrefix(moment.Format(layout), ".")
		case piece == "'" || piece == `"`:
			piece, rest, _ = strings.Cut(rest, piece)
		case piece == `\` && rest != "":
			piece, rest = rest[:1], rest[1:]
		}
		out.WriteString(piece)
		format = rest
	}
	return out.String(), true
}

func formatNumber(x decimal.Decimal, format string) (string, bool) {
	if format == "" || len(format) > 100 {
		return "", false
	}
	places := digits(format[1:])
	if len(format) == 1 {
		places = 2
	}
	if places >= 0 && places < 100 {
		switch format[0] | ' ' {
		case 'n':
			return groupDigits(x.StringFixed(int32(places))), true
		case 'f':
			return x.StringFixed(int32(places)), true
		case 'p':
			return groupDigits(x.Shift(2).StringFixed(int32(places))) + "%", true
		case 'c':
			if x = x.Round(int32(places)); x.IsNegative() {
				return "($" + groupDigits(x.Neg().StringFixed(int32(places))) + ")", true
			}
			return "$" + groupDigits(x.StringFixed(int32(places))), true
		case 'd':
			return formatPicture(x, strings.Repeat("0", max(digits(format[1:]), 1)))
		}
	}
	return formatPicture(x, format)
}

// formatPicture takes a format such as "$#,##0.00" or "0.0%".
func formatPicture(x decimal.Decimal, format string) (string, bool) {
	picture, currency := strings.CutPrefix(format, "$")
	picture, percent := strings.CutSuffix(picture, "%")
	whole, fraction, _ := strings.Cut(picture, ".")
	if picture == "" || strings.Trim(whole, "#0,") != "" || strings.HasSuffix(whole, ",") || strings.Trim(fraction, "#0") != "" {
		return "", false
	}
	if percent {
		x = x.Shift(2)
	}
	x = x.Round(int32(len(fraction)))
	text, decimals, _ := strings.Cut(x.Abs().String(), ".")
	text = strings.TrimLeft(text, "0")
	text = strings.Repeat("0", max(0, len(strings.TrimLeft(strings.ReplaceAll(whole, ",", ""), "#"))-len(text))) + text
	if strings.Contains(whole, ",") {
		text = groupDigits(text)
	}
	if decimals += strings.Repeat("0", max(0, len(strings.TrimRight(fraction, "#"))-len(decimals))); decimals != "" {
		text += "." + decimals
	}
	if currency {
		text = "$" + text
	}
	if percent {
		text += "%"
	}
	if x.IsNegative() {
		text = "-" + text
	}
	return text, true
}
