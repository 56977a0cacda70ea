package eval

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

const longestName = 128 // characters

func quoteName(c *Call) Datum {
	quote := "["
	if c.has(1) {
		quote = c.text(1)
	}
	for _, pair := range [...]string{"[]", "''", `""`, "()", "<>", "{}", "``"} {
		if len(quote) == 1 && strings.Contains(pair, quote) && len(c.runes(0)) <= longestName {
			return Text(pair[:1] + strings.ReplaceAll(c.text(0), pair[1:], pair[1:]+pair[1:]) + pair[1:])
		}
	}
	return Datum{}
}

// nameParts returns the up to four parts of a name such as a.[b.c]."d", from the right. It is nil for any other text.
func nameParts(text string) (parts []string) {
	var part []rune
	var closer rune // of the open quote
	for rest := []rune(text); len(rest) > 0; rest = rest[1:] {
		switch r := rest[0]; {
		case closer != 0 && r == closer && len(rest) > 1 && rest[1] == closer:
			part, rest = append(part, r), rest[1:]
		case closer != 0 && r == closer:
			closer = 0
		case closer == 0 && r == '[':
			closer = ']'
		case closer == 0 && r == '"':
			closer = r
		case closer == 0 && r == '.':
			parts, part = append(parts, string(part)), nil
		default:
			part = append(part, r)
		}
	}
	parts = append(parts, string(part))
	if closer != 0 || len(parts) > 4 || slices.ContainsFunc(parts, func(p string) bool { return utf8.RuneCountInString(p) > longestName }) {
		return nil
	}
	slices.Reverse(parts)
	return parts
}

func parseName(c *Call) Datum {
	if parts, wanted := nameParts(c.text(0)), c.int(1); wanted >= 1 && wanted <= int64(len(parts)) && parts[wanted-1] != "" {
		return Text(parts[wanted-1])
	}
	return Datum{}
}

// objectKey returns "schema.name" for the name of an object in the database that its second argument names, and else NULL.
func objectKey(c *Call) Datum {
	var parts [4]string
	copy(parts[:], nameParts(c.text(0)))
	if parts[3] != "" || parts[2] != "" && !strings.EqualFold(parts[2], c.text(1)) {
		return Datum{}
	}
	return Text(cmp.Or(parts[1], "dbo") + "." + parts[0])
}
