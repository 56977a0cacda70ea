package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"sqltoai/engine/value"
)

const (
	// SampleRows and SampleLength bound what is read: rows of each table, and characters of each value.
	SampleRows   = 500
	SampleLength = 400

	maxFlagValues  = 60
	maxFlagLength  = 40
	maxCodeLength  = 30
	maxLabelLength = SampleLength - 1
	// minEvidence is how many different numbers or dates it takes to see a pattern in them.
	minEvidence = 5
)

var shapes = sync.OnceValue(func() (s struct{ contact, phone, person *regexp.Regexp }) {
	// An e-mail address, an IBAN, a US social security number, an international phone number or an IP address.
	s.contact = regexp.MustCompile(`[\pL\d]@[\pL\d-]+\.\pL|\b[A-Z]{2}\d\d ?[A-Z\d]{4}( ?\d{4}){2}|\b\d{3}-\d\d-\d{4}\b|` +
		`\+\d[\d ()/.-]{7,}\d|\b(\d{1,3}\.){3}\d{1,3}\b`)
	s.phone = regexp.MustCompile(`\(\d{2,5}\) ?\d[\d -]{5,}|\b\d{3}[-.]\d{3}[-.]\d{4}\b|(^|\s)0\d{2,4}[ /]\d{5,}`)
	s.person = regexp.MustCompile(`(?i)^(male|female|m[aä]nnlich|weiblich|homme|femme|hombre|mujer|married|divorced|widowed|verheiratet|ledig|` +
		`geschieden|casad[oa]|solter[oa]|deceased|verstorben|pregnant|(mr|mrs|ms|miss|herr|frau|mme|sra?)\.?( .*)?)$`)
	return s
})

// distinct returns the different values of a column, without NULL and blank text.
func distinct(rows [][]value.Value, column int) []string {
	var values []string
	for _, row := range rows {
		if text := strings.TrimSpace(row[column].String()); text != "" {
			values = append(values, text)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// fits reports whether the values are what a column of that purpose holds. One that looks personal is enough to fail.
func fits(p purpose, values []string) bool {
	limit := maxCodeLength
	switch p {
	case label:
		limit = maxLabelLength
	case flag, country:
		limit = maxFlagLength
	}
	if p == flag && (len(values) > maxFlagValues || slices.Equal(values, []string{"F", "M"}) || slices.Equal(values, []string{"M", "W"})) {
		return false
	}
	return !slices.ContainsFunc(values, func(text string) bool {
		return utf8.RuneCountInString(text) > limit || looksPersonal(text, p) || p == document && !strings.ContainsAny(text, "0123456789")
	}) && !mostly(values, isCardNumber)
}

func looksPersonal(text string, p purpose) bool {
	s := shapes()
	// A work or a product may well be called "Mr. Brownstone".
	return p != label && s.person.MatchString(text) ||
		strings.ContainsAny(text, "@0123456789") && (s.contact.MatchString(text) || s.phone.MatchString(text))
}

func mostly(values []string, test func(string) bool) bool {
	passed := 0
	for _, text := range values {
		if test(text) {
			passed++
		}
	}
	return passed > 0 && passed*10 >= len(values)*9
}

// digitsOf returns a whole number's digits without separators, or "" for anything else.
func digitsOf(text string) string {
	if whole, fraction, ok := strings.Cut(text, "."); ok && strings.Trim(fraction, "0") == "" {
		text = whole
	}
	if strings.Trim(text, "0123456789 -") != "" {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, " ", ""), "-", "")
}

// isCardNumber applies Luhn's check, which one in ten other numbers passes.
func isCardNumber(text string) bool {
	digits, sum := digitsOf(text), 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return len(digits) >= 13 && len(digits) <= 19 && sum%10 == 0
}

// personalValues says why the numbers or dates of a column look personal, or returns "".
func personalValues(values []string, people bool, now time.Time) string {
	switch {
	case len(values) < minEvidence:
		return ""
	case mostly(values, isCardNumber):
		return "the sample passes the check for card numbers"
	case !people:
		return ""
	case spreadLikeBirths(values, now):
		return "the table is about people, and the sample is spread like dates of birth"
	case scatteredLikePhones(values):
		return "the table is about people, and the sample looks like phone or identity numbers"
	}
	return ""
}

// spreadLikeBirths is true for days that are nearly all an adult's age ago and cover many years.
func spreadLikeBirths(values []string, now time.Time) bool {
	const youngest, oldest, leastSpread = 15, 110, 12
	least, most := oldest, 0
	return mostly(values, func(text string) bool {
		day, ok := dayOf(text)
		age := now.Year() - day.Year()
		if ok = ok && age >= youngest && age <= oldest; ok {
			least, most = min(least, age), max(most, age)
		}
		return ok
	}) && most-least >= leastSpread
}

func dayOf(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if day, err := time.Parse(layout, strings.TrimSuffix(text, "T00:00:00")); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// scatteredLikePhones is true for long numbers that are neither round, as limits are, nor close together, as counters are.
func scatteredLikePhones(values []string) bool {
	const counterDigits = 4
	starts := map[string]bool{}
	return mostly(values, func(text string) bool {
		digits := digitsOf(text)
		if len(digits) < 9 || len(digits) > 13 || len(digits) != len(text) || strings.HasSuffix(digits, "000") {
			return false
		}
		starts[digits[:len(digits)-counterDigits]] = true
		return true
	}) && len(starts)*2 > len(values)
}
