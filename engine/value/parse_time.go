package value

import (
	"math"
	"strings"
	"time"
)

// ParseTime reads a date (2024-03-01 or 20240301), a time (10:00, 10:00:00 or 10:00:00.1234567), or both with a T or
// a space between them and an optional zone (Z, +05:30, +0530 or +05). The type is date, time(7), datetime2(7) or
// datetimeoffset(7), after the parts that are there. Without a zone the moment is in UTC; a time alone is on 1900-01-01.
func ParseTime(text string) (time.Time, Type, bool) {
	day, rest, ok := cutDate(text)
	t := Type{Base: DateTime2, Scale: 7}
	switch {
	case !ok:
		day, rest, t.Base = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), text, Time
	case rest == "":
		return day, Type{Base: Date}, true
	case rest[0] == 'T' || rest[0] == 't' || rest[0] == ' ':
		rest = rest[1:]
	default:
		return time.Time{}, Type{}, false
	}
	zone, zoneOK := time.UTC, true
	if at := strings.IndexAny(rest, "Zz+-"); at >= 0 && t.Base != Time {
		zone, zoneOK = readZone(rest[at:])
		rest, t.Base = strings.TrimSuffix(rest[:at], " "), DateTimeOffset
	}
	clock, ok := readClock(rest)
	if !ok || !zoneOK {
		return time.Time{}, Type{}, false
	}
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), zone), t, true
}

func cutDate(text string) (day time.Time, rest string, ok bool) {
	layout := "20060102"
	if len(text) > 4 && text[4] == '-' {
		layout = time.DateOnly
	}
	if len(text) < len(layout) || !hasShape(text[:4], "9999") {
		return time.Time{}, "", false
	}
	day, err := time.Parse(layout, text[:len(layout)])
	return day, text[len(layout):], err == nil && day.Year() > 0
}

func readClock(text string) (time.Time, bool) {
	const finest = "15:04:05.1234567"
	layout := time.TimeOnly
	if len(text) == len("15:04") {
		layout = "15:04"
	}
	if len(text) < 5 || !hasShape(text[:5], "99:99") || len(strings.TrimRight(text, "0")) > len(finest) {
		return time.Time{}, false
	}
	clock, err := time.Parse(layout, text)
	return clock, err == nil
}

func readZone(text string) (*time.Location, bool) {
	const maxOffset = 14 * 60 * 60
	for _, layout := range [...]string{"Z07:00", "Z0700", "Z07"} {
		if moment, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			_, offset := moment.Zone()
			return time.FixedZone("", offset), -maxOffset <= offset && offset <= maxOffset
		}
	}
	return nil, false
}

func parseMoment(text string, t Type) (Value, error) {
	moment, written, ok := ParseTime(text)
	_, offset := moment.Zone()
	switch {
	case t.Base == Time && (!ok || written.Base != Time):
		return Value{}, misfit(t, "write a time such as 13:45:00")
	case t.Base != Time && (!ok || written.Base == Time):
		return Value{}, misfit(t, "write an ISO 8601 date such as 2024-03-01 or 2024-03-01T13:45:00")
	case offset != 0 && t.Base != DateTimeOffset:
		return Value{}, misfit(t, "only datetimeoffset keeps a time zone")
	}
	if reason := lostOf(moment, t); reason != "" {
		return Value{}, misfit(t, reason)
	}
	return OfTime(moment, t), nil
}

// lostOf says why the type cannot hold the moment, or nothing if it can.
func lostOf(moment time.Time, t Type) string {
	nanoseconds := moment.Nanosecond()
	switch t.Base {
	case Date:
		if !moment.Equal(moment.Truncate(24 * time.Hour)) {
			return "it has a time of day"
		}
	case SmallDateTime:
		if moment.Second() != 0 || nanoseconds != 0 {
			return "it has seconds"
		}
		if moment.Year() < 1900 || !moment.Before(time.Date(2079, 6, 7, 0, 0, 0, 0, time.UTC)) {
			return "it is not between 1900-01-01 and 2079-06-06"
		}
	case DateTime:
		if last := nanoseconds % 1e7; last != 0 && last != 3e6 && last != 7e6 {
			return "the milliseconds of a datetime end in 0, 3 or 7; datetime2 is finer"
		}
		if moment.Year() < 1753 {
			return "it is before 1753"
		}
	default:
		if nanoseconds%int(math.Pow10(9-int(t.Scale))) != 0 {
			return "it has too many digits after the second"
		}
		if year := moment.UTC().Year(); year < 1 || year > 9999 {
			return "it is out of range"
		}
	}
	return ""
}
