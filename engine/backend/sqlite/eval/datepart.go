package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"sqltoai/engine/value"
)

// The date parts. Functions get one as their first argument.
const (
	year = iota
	quarter
	month
	week
	isoWeek
	dayOfYear
	weekday
	day
	hour
	minute
	second
	millisecond
	microsecond
	nanosecond
	zoneOffset
)

var partNames = [...]string{
	"YEAR YY YYYY", "QUARTER QQ Q", "MONTH MM M", "WEEK WK WW", "ISO_WEEK ISOWK ISOWW", "DAYOFYEAR DY Y", "WEEKDAY DW W",
	"DAY DD D", "HOUR HH", "MINUTE MI N", "SECOND SS S", "MILLISECOND MS", "MICROSECOND MCS", "NANOSECOND NS", "TZOFFSET TZ",
}

// partTicks is the length of each part that has a fixed one, and partMonths that of the others.
var (
	partTicks = [zoneOffset + 1]int64{
		week: 7 * ticksPerDay, dayOfYear: ticksPerDay, weekday: ticksPerDay, day: ticksPerDay, hour: 3600 * ticksPerSecond,
		minute: 60 * ticksPerSecond, second: ticksPerSecond, millisecond: 10_000, microsecond: 10, nanosecond: 1,
	}
	partMonths = [zoneOffset + 1]int{year: 12, quarter: 3, month: 1}
)

// DatePart returns the number of the date part with that upper-case name, or -1.
func DatePart(name string) int {
	return slices.IndexFunc(partNames[:], func(names string) bool { return strings.Contains(" "+names+" ", " "+name+" ") })
}

// TakesDatePart reports whether a function's first argument is the number of a date part.
func TakesDatePart(function string) bool {
	return slices.Contains([]string{"DATE_BUCKET", "DATEADD", "DATEDIFF", "DATEDIFF_BIG", "DATENAME", "DATEPART", "DATETRUNC"}, function)
}

func partOf(moment time.Time, part int64) int {
	switch part {
	case year:
		return moment.Year()
	case quarter:
		return (int(moment.Month()) + 2) / 3
	case month:
		return int(moment.Month())
	case week: // the first holds January 1, and each starts on a Sunday
		return (moment.YearDay()+5-int(moment.Weekday()))/7 + 1
	case isoWeek:
		_, number := moment.ISOWeek()
		return number
	case dayOfYear:
		return moment.YearDay()
	case weekday:
		return int(moment.Weekday()) + 1
	case day:
		return moment.Day()
	case hour:
		return moment.Hour()
	case minute:
		return moment.Minute()
	case second:
		return moment.Second()
	case zoneOffset:
		_, offset := moment.Zone()
		return offset / 60
	}
	return moment.Nanosecond() / int(math.Pow10(3*int(nanosecond-part)))
}

func partFunction(part int64) Builtin {
	return scalar(1, 1, func(c *Call) Datum { return Int(partOf(c.time(0), part)) })
}

func dateName(c *Call) Datum {
	moment := c.time(1)
	switch c.int(0) {
	case month:
		return Text(moment.Month().String())
	case weekday:
		return Text(moment.Weekday().String())
	case zoneOffset:
		return Text(moment.Format("-07:00"))
	}
	return Text(strconv.Itoa(partOf(moment, c.int(0))))
}

func (c *Call) wrongPart(function string) Datum {
	name, _, _ := strings.Cut(partNames[c.int(0)], " ")
	return c.fail(errorf("The datepart %s is not supported by %s for this data type.", strings.ToLower(name), function))
}

// addMonths stays in the month that it reaches: January 31 and one month is the last of February.
func addMonths(moment time.Time, months int64) time.Time {
	first := moment.AddDate(0, int(min(max(months, -maxDays), maxDays)), 1-moment.Day())
	return first.AddDate(0, 0, min(moment.Day(), first.AddDate(0, 1, -1).Day())-1)
}

func addTicks(moment time.Time, ticks int64) time.Time {
	return moment.AddDate(0, 0, int(ticks/ticksPerDay)).Add(time.Duration(ticks%ticksPerDay) * tick)
}

func dateAdd(c *Call) Datum {
	part, count, moment := c.int(0), c.int(1), c.time(2)
	switch base := c.Types[2].Base; {
	case part == isoWeek || part == zoneOffset || base == value.Date && part > day || base == value.Time && part <= day:
		return c.wrongPart("DATEADD")
	case math.Abs(float64(count))*float64(max(partTicks[part], int64(partMonths[part])*28*ticksPerDay)) > maxDays*ticksPerDay:
		return c.fail(overflow(c.Result))
	case partMonths[part] > 0:
		return c.ofTime(addMonths(moment, count*int64(partMonths[part])))
	case part == nanosecond:
		return c.ofTime(moment.Add(time.Duration(count)))
	case part == millisecond && c.Result.Base == value.DateTime:
		return c.check(fitTime(addTicks(moment, count*partTicks[part]), c.Result))
	}
	return c.ofTime(addTicks(moment, count*partTicks[part]))
}

// boundaries counts the starts of a part that lie between year 1 and a moment.
func boundaries(moment time.Time, part int64) int64 {
	switch {
	case partMonths[part] > 0:
		return int64((moment.Year()*12 + int(moment.Month()) - 1) / partMonths[part])
	case part == week: // year 1 starts on a Monday
		return (ticksOf(moment) + ticksPerDay) / partTicks[week]
	}
	return ticksOf(moment) / partTicks[part]
}

func dateDiff(c *Call) Datum {
	part := c.int(0)
	if part == isoWeek || part == zoneOffset {
		return c.wrongPart("DATEDIFF")
	}
	count := Int(boundaries(c.time(2).UTC(), part) - boundaries(c.time(1).UTC(), part))
	if part == nanosecond {
		count = c.integerArithmetic('*', count.N, int64(tick))
	}
	return c.check(Convert(count, AnyInteger, c.Result, NoStyle))
}

func dateTrunc(c *Call) Datum {
	part, moment := c.int(0), c.time(1)
	midnight := addTicks(moment, -ticksOf(moment)%ticksPerDay)
	switch {
	case part == weekday || part >= nanosecond:
		return c.wrongPart("DATETRUNC")
	case partMonths[part] > 0:
		return c.ofTime(midnight.AddDate(0, -(int(moment.Month())-1)%partMonths[part], 1-moment.Day()))
	case part == week:
		return c.ofTime(midnight.AddDate(0, 0, -int(moment.Weekday())))
	case part == isoWeek:
		return c.ofTime(midnight.AddDate(0, 0, -(int(moment.Weekday())+6)%7))
	}
	return c.ofTime(addTicks(moment, -ticksOf(moment)%partTicks[part]))
}

// dateBucket returns the start of the span, of that many parts from an origin, that holds a moment.
func dateBucket(c *Call) Datum {
	part, width, moment := c.int(0), c.int(1), c.time(2)
	origin := momentOf(Int(int64(ticks1900)))
	if c.has(3) {
		origin = c.time(3)
	}
	switch months := int64(partMonths[part]); {
	case part == isoWeek || part == dayOfYear || part == weekday || part > millisecond:
		return c.wrongPart("DATE_BUCKET")
	case width < 1 || width > maxDays/7:
		return c.fail(errorf("The width of DATE_BUCKET must be a number from 1 to %d.", maxDays/7))
	case c.Types[2].Base == value.DateTimeOffset:
		return c.fail(unsupported("DATE_BUCKET of a datetimeoffset"))
	case months > 0:
		passed := boundaries(moment, month) - boundaries(origin, month)
		if addMonths(origin, passed).After(moment) {
			passed--
		}
		return c.ofTime(addMonths(origin, floorTo(passed, width*months)))
	}
	return c.ofTime(addTicks(origin, floorTo(ticksOf(moment)-ticksOf(origin), width*partTicks[part])))
}

// floorTo returns the greatest multiple of step that is no more than n.
func floorTo(n, step int64) int64 { return n - (n%step+step)%step }

func endOfMonth(c *Call) Datum {
	moment := addMonths(c.time(0), c.intOr(1, 0))
	return c.ofTime(moment.AddDate(0, 1, -moment.Day()))
}

// fromParts returns a function whose arguments are the parts from the first on: year, month, day, hour, minute,
// second, fraction and the fraction's digits.
func fromParts(first, count int) Builtin {
	return scalar(count, count, func(c *Call) Datum {
		p := [8]int{1900, 1, 1, 0, 0, 0, 0, 3}
		for i := range count {
			p[first+i] = int(c.int(i))
		}
		nanos := p[6] * int(math.Pow10(9-min(max(p[7], 0), 9)))
		moment := time.Date(p[0], time.Month(p[1]), p[2], p[3], p[4], p[5], nanos, time.UTC)
		if [6]int(p[:6]) != [6]int{moment.Year(), int(moment.Month()), moment.Day(), moment.Hour(), moment.Minute(), moment.Second()} {
			return c.fail(errorf("Cannot construct data type %s: some of the arguments have values that are not valid.", c.Result.Base))
		}
		return c.check(fitTime(moment, c.Result))
	})
}

// dateArithmetic adds or subtracts datetimes, each of which counts as the time since 1900.
func (c *Call) dateArithmetic(op byte) Datum {
	for _, t := range c.Types {
		if op != '+' && op != '-' || IsTemporal(t) && t.Base != value.DateTime && t.Base != value.SmallDateTime {
			return c.fail(errorf("The operator %c cannot be used with %s. Use DATEADD or DATEDIFF.", op, c.Result.Base))
		}
	}
	span := ticksOf(c.time(1)) - ticks1900
	if op == '-' {
		span = -span
	}
	return c.ofTime(addTicks(c.time(0), span))
}

func isDate(c *Call) Datum {
	d, err := Convert(c.Args[0], c.Types[0], value.Type{Base: value.DateTime}, NoStyle)
	return Bool(err == nil && !d.IsNull() && (IsTemporal(c.Types[0]) || strings.TrimSpace(c.Args[0].S) != ""))
}
