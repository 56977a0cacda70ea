package eval

import (
	"strings"
	"time"

	"sqltoai/engine/value"
)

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
