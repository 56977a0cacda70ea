// Package wording writes counts and lists the way that every message and screen does.
package wording

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Count writes a number, rounded, with its thousands apart.
func Count[N int | int64 | float64](n N) string {
	digits := strconv.FormatFloat(math.Round(float64(n)), 'f', 0, 64)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Counted writes "1 row" or "2,000 rows".
func Counted[N int | int64 | float64](n N, noun string) string { return WithNoun(Count(n), noun) }

// WithNoun is Counted for a figure that is written already.
func WithNoun(figure, noun string) string {
	if figure == "1" {
		return "1 " + noun
	}
	return figure + " " + noun + "s"
}

// Some lists at most so many names, and says how many more there are.
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Start returns at most so many bytes of a text, in whole characters.
func Start(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}
