package eval

import (
	"math"
	"slices"
	"strings"
	"time"
)

// parseISO reads yyyy-mm-dd, and a time and zone if they follow.
func parseISO(text string) (time.Time, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return time.Time{}, false
	}
	return atClock(digits(text[:4]), digits(text[5:7]), digits(text[8:10]), strings.TrimPrefix(text[10:], "T"))
}

// digits returns the number that a short run of digits spells, or else -1.
func digits(text string) int {
	n := 0
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return -1
		}
		n = n*10 + int(text[i]-'0')
	}
	if text == "" || len(text) > 9 {
		return -1
	}
	return n
}

// atClock joins a date and a text such as "", "13:05:59.25+01:00" or "1:05 PM".
func atClock(year, month, day int, clock string) (time.Time, bool) {
	zone, valid := time.UTC, true
	clock = strings.TrimSuffix(strings.TrimSpace(clock), "Z")
	if at := strings.IndexAny(clock, "+-"); at > 0 {
		hours, minutes, _ := strings.Cut(clock[at+1:], ":")
		offset := digits(hours)*3600 + digits(minutes)*60
		valid = digits(hours) >= 0 && digits(minutes) >= 0 && offset <= 14*3600
		if clock[at] == '-' {
			offset = -offset
		}
		zone, clock = time.FixedZone("", offset), strings.TrimSpace(clock[:at])
	}
	hour, minute, second, nanos, ok := parseClock(clock)
	moment := time.Date(year, time.Month(month), day, hour, minute, second, nanos, zone)
	return moment, valid && ok && year >= 1 && month >= 1 && month <= 12 && (day >= 1 && day <= 28 || moment.Day() == day)
}

func parseClock(clock string) (hour, minute, second, nanos int, ok bool) {
	if clock == "" {
		return 0, 0, 0, 0, true
	}
	half := ""
	if n := len(clock) - 2; n > 0 && clock[n+1]|' ' == 'm' {
		clock, half = strings.TrimSpace(clock[:n]), strings.ToUpper(clock[n:])
	}
	clock, fraction, _ := strings.Cut(clock, ".")
	var parts [4]int // the last is milliseconds, after a colon
	count := 0
	for part := range strings.SplitSeq(clock, ":") {
		if count == len(parts) || digits(part) < 0 {
			return 0, 0, 0, 0, false
		}
		parts[count] = digits(part)
		count++
	}
	hour, nanos = parts[0], parts[3]*1e6
	if fraction != "" {
		nanos = digits(fraction) * int(math.Pow10(9-len(fraction)))
	}
	switch {
	case half == "AM" && hour <= 12:
		hour %= 12
	case half == "PM" && hour < 12:
		hour += 12
	case half != "PM" && (half != "" || count == 1):
		return 0, 0, 0, 0, false
	}
	return hour, parts[1], parts[2], nanos, hour < 24 && parts[1] < 60 && parts[2] < 60 && nanos >= 0 && nanos < 1e9
}

// parseTime reads a date as SQL Server does in us_english: month first, unless the style says otherwise.
func parseTime(text string, style int) (time.Time, bool) {
	text = strings.TrimSpace(text)
	if moment, ok := parseISO(text); ok {
		return moment, true
	}
	date, clock := text, ""
	if end := strings.IndexByte(text, ':'); end >= 0 || strings.HasSuffix(strings.ToUpper(text), "M") {
		if end < 0 {
			end = len(strings.TrimRight(text, "AaPpMm "))
		}
		start := strings.LastIndexByte(text[:end], ' ') + 1
		date, clock = text[:start], text[start:]
	}
	year, month, day := parseDate(strings.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }), style%100)
	return atClock(year, month, day, clock)
}

// parseDate returns a year below 1 when the fields are no date.
func parseDate(fields []string, style int) (year, month, day int) {
	for i, field := range fields {
		if month = monthNamed(field); month > 0 {
			rest := slices.Concat(fields[:i], fields[i+1:])
			switch {
			case len(rest) == 1 && len(rest[0]) == 4:
				return digits(rest[0]), month, 1
			case len(rest) == 2 && len(rest[0]) == 4:
				return digits(rest[0]), month, digits(rest[1])
			case len(rest) == 2:
				return fullYear(rest[1]), month, digits(rest[0])
			}
		}
	}
	switch {
	case len(fields) == 0:
		return 1900, 1, 1
	case len(fields) == 1 && len(fields[0]) == 4:
		return digits(fields[0]), 1, 1
	case len(fields) == 1 && (len(fields[0]) == 6 || len(fields[0]) == 8):
		all, n := fields[0], len(fields[0])
		return fullYear(all[:n-4]), digits(all[n-4 : n-2]), digits(all[n-2:])
	case len(fields) != 3:
		return 0, 0, 0
	case len(fields[0]) == 4 || style == 2 || style == 11:
		return fullYear(fields[0]), digits(fields[1]), digits(fields[2])
	case style >= 3 && style <= 5:
		return fullYear(fields[2]), digits(fields[1]), digits(fields[0])
	}
	return fullYear(fields[2]), digits(fields[0]), digits(fields[1])
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.EqualFold(name, month.String()) || strings.EqualFold(name, month.String()[:3]) {
			return int(month)
		}
	}
	return 0
}

func fullYear(text string) int {
	year := digits(text)
	switch {
	case len(text) == 4 || year < 0:
		return year
	case len(text) > 2:
		return 0
	case year < 50:
		return 2000 + year
	}
	return 1900 + year
}
