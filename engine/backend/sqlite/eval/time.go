package eval

import (
	"fmt"
	"math"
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
