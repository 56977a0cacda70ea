package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sqltoai/engine/value"
)

const (
	tick           = 100 * time.Nanosecond
	ticksPerSecond = 10_000_000
	ticksPerDay    = 86400 * ticksPerSecond
	ticks1900      = 693595 * ticksPerDay // day 0 of datetime, and the day of a time
	unixSeconds    = 719162 * 86400       // from year 1 to 1970
	maxDays        = 3652059              // from year 1 to 9999
	// InstantLength is how many bytes of a datetimeoffset's text give its instant. The rest is its offset in minutes.
	InstantLength = len("@") + 19
)

// ticksOf counts from year 1 to the time on a moment's own clock.
func ticksOf(moment time.Time) int64 {
	_, offset := moment.Zone()
	return (moment.Unix()+int64(offset)+unixSeconds)*ticksPerSecond + int64(moment.Nanosecond())/int64(tick)
}

func zoned(moment time.Time) Datum {
	_, offset := moment.Zone()
	return Text(fmt.Sprintf("@%019d%+04d", ticksOf(moment.UTC()), offset/60))
}

func isZoned(d Datum) bool {
	return d.Kind == TextKind && len(d.S) == InstantLength+4 && d.S[0] == '@' && strings.Trim(d.S[1:], "0123456789+-") == ""
}

func momentOf(d Datum) time.Time {
	if !isZoned(d) {
		return time.Unix(d.N/ticksPerSecond-unixSeconds, d.N%ticksPerSecond*int64(tick)).UTC()
	}
	ticks, _ := strconv.ParseInt(d.S[1:InstantLength], 10, 64)
	minutes, _ := strconv.Atoi(d.S[InstantLength:])
	return momentOf(Int(ticks)).In(time.FixedZone("", minutes*60))
}

// OfTime returns a moment as a datum of a date or time type, or NULL when the type cannot hold it.
func OfTime(moment time.Time, t value.Type) Datum {
	d, _ := fitTime(moment, t)
	return d
}

// fitTime rounds a moment as its type does.
func fitTime(moment time.Time, t value.Type) (Datum, error) {
	first, last := 1, 9999
	switch t.Base {
	case value.Date:
	case value.SmallDateTime:
		moment, first, last = moment.Round(time.Minute), 1900, 2079
	case value.DateTime:
		steps := math.Round(float64(moment.Nanosecond()) * 300 / 1e9)
		moment, first = moment.Truncate(time.Second).Add(time.Duration(math.Round(steps*10/3))*time.Millisecond), 1753
	default:
		if moment.Nanosecond() != 0 {
			moment = moment.Round(time.Duration(math.Pow10(9 - int(t.Scale))))
		}
	}
	if year := moment.Year(); year < first || year > last {
		return Datum{}, errorf("A date is out of the range of %s, which runs from the year %d to %d.", t.Base, first, last)
	}
	ticks := ticksOf(moment)
	switch t.Base {
	case value.DateTimeOffset:
		return zoned(moment), nil
	case value.Date:
		ticks -= ticks % ticksPerDay
	case value.Time:
		ticks = ticks1900 + ticks%ticksPerDay
	}
	return Int(ticks), nil
}

// storedTime reads the ways in which SQLite files keep dates: ISO 8601, Julian days, Unix time and yyyymmdd.
func storedTime(d Datum, t value.Type) (time.Time, bool) {
	const lastJulianDay, unixEpochDay, lastUnixSecond = 5373484.5, 2440587.5, 253402300799
	number := d.F + float64(d.N)
	switch {
	case d.Kind == TextKind && t.Base == value.Time:
		return parseTime(d.S, NoStyle)
	case d.Kind == TextKind:
		moment, ok := parseISO(d.S)
		if t.Base != value.DateTimeOffset && t.Base != value.Date {
			moment = moment.UTC()
		}
		return moment, ok
	case d.Kind == BlobKind || t.Base == value.Time || math.Abs(number) > lastUnixSecond*1000:
		return time.Time{}, false
	case d.N >= 10000101 && d.N <= 99991231:
		if moment, err := time.Parse("20060102", strconv.FormatInt(d.N, 10)); err == nil {
			return moment, true
		}
	case number > 1721425 && number < lastJulianDay:
		number = (number - unixEpochDay) * 86400
	case math.Abs(number) > lastUnixSecond:
		number /= 1000
	}
	return time.UnixMilli(int64(math.Round(number * 1000))).UTC(), true
}

// DayRange returns texts between which every ISO spelling of a moment lies, in whichever zone it is written.
func DayRange(d Datum) (from, to string) {
	moment := momentOf(d).UTC()
	if to = "a"; moment.Year() < 9999 {
		to = moment.AddDate(0, 0, 2).Format(time.DateOnly)
	}
	return moment.AddDate(0, 0, -1).Format(time.DateOnly), to
}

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

// dateStyles holds Go's layouts for the date and the time of CONVERT's styles, less 100. In them "_3" is an hour padded with a space.
var dateStyles = [...][2]string{
	0: {"Jan _2 2006", "_3:04PM"}, 1: {"01/02/2006"}, 2: {"2006.01.02"}, 3: {"02/01/2006"}, 4: {"02.01.2006"},
	5: {"02-01-2006"}, 6: {"02 Jan 2006"}, 7: {"Jan 02, 2006"}, 8: {"", "15:04:05"}, 9: {"Jan _2 2006", "_3:04:05.000PM"},
	10: {"01-02-2006"}, 11: {"2006/01/02"}, 12: {"20060102"}, 13: {"02 Jan 2006", "15:04:05.000"}, 14: {"", "15:04:05.000"},
	20: {"2006-01-02", "15:04:05"}, 21: {"2006-01-02", "15:04:05.000"}, 22: {"01/02/06", "_3:04:05 PM"}, 23: {"2006-01-02"},
	24: {"", "15:04:05"}, 25: {"2006-01-02", "15:04:05.000"}, 26: {"2006-01-02", "15:04:05.000"}, 27: {"2006-01-02", "15:04:05.000"},
}

func spellTime(moment time.Time, t value.Type, style int) (string, error) {
	legacy := t.Base == value.DateTime || t.Base == value.SmallDateTime
	if style == NoStyle {
		if style = 121; legacy {
			style = 100
		}
	}
	number := style % 100
	if style < 0 || style > 127 || style == 26 || style == 27 || number >= len(dateStyles) || dateStyles[number] == [2]string{} {
		return "", unsupported("This date style of CONVERT")
	}
	if style == 127 {
		moment = moment.UTC()
	}
	date, clock := dateStyles[number][0], dateStyles[number][1]
	if style >= 1 && style <= 12 && style != 9 {
		date = strings.Replace(date, "2006", "06", 1)
	}
	switch {
	case style >= 126 && moment.Nanosecond() == 0:
		clock = time.TimeOnly
	case !legacy:
		clock = strings.Replace(clock, ".000", strings.TrimSuffix(".0000000"[:t.Scale+1], "."), 1)
	}
	date, clock = moment.Format(date), moment.Format(clock)
	if clock = strings.Replace(clock, "_", " ", 1); strings.IndexByte(clock, ':') == 3 {
		clock = clock[1:]
	}
	if legacy && number < 20 {
		clock = strings.Replace(clock, ".", ":", 1)
	}
	between, zone := " ", moment.Format(" -07:00")
	if style >= 126 {
		between, zone = "T", moment.Format("-07:00")
	}
	switch {
	case t.Base == value.Time:
		return strings.TrimSpace(clock), nil
	case t.Base == value.Date || clock == "":
		return date, nil
	case t.Base == value.DateTimeOffset && style == 127:
		clock += "Z"
	case t.Base == value.DateTimeOffset:
		clock += zone
	}
	return strings.TrimPrefix(date+between+clock, between), nil
}
