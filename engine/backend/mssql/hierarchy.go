package mssql

import (
	"fmt"
	"strconv"
	"strings"
)

// hierarchyLevel is how one range of the numbers in a hierarchyid is stored: a prefix, and then the bits of the
// number's distance from first (x) between fixed ones.
type hierarchyLevel struct {
	prefix, layout string
	first          int64
}

var hierarchyLevels = [...]hierarchyLevel{
	{"01", "xx", 0},
	{"100", "xx", 4},
	{"101", "xxx", 8},
	{"110", "xx0x1xxx", 16},
	{"1110", "xxx0xxx0x1xxx", 80},
	{"11110", "xxxxx0xxx0x1xxx", 1104},
	{"111110", "xxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx", 5200},
	{"111111", "xxxxxxxxxxxxxx0xxxxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx", 4294972496},
	{"00111", "xxx", -8},
	{"0010", "xx0x1xxx", -72},
	{"000110", "xxxxx0xxx0x1xxx", -4168},
	{"000101", "xxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx", -4294971464},
	{"000100", "xxxxxxxxxxxxxx0xxxxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx", -281479271682120},
}

// hierarchyPath spells a hierarchyid as its ToString does, such as /1/2/. It fails for bytes that are none.
func hierarchyPath(data []byte) (string, bool) {
	var digits []byte
	for _, b := range data {
		digits = fmt.Appendf(digits, "%08b", b)
	}
	path := []byte("/")
	for bits := string(digits); len(bits) >= 8 || strings.Contains(bits, "1"); { // the last byte is filled with zeros
		number, rest, ok := hierarchyNumber(bits)
		switch {
		case !ok:
			return "", false
		case rest[0] == '1':
			path = append(strconv.AppendInt(path, number, 10), '/')
		default: // a number before a dot is stored one higher, so that it sorts after its own descendants
			path = append(strconv.AppendInt(path, number-1, 10), '.')
		}
		bits = rest[1:]
	}
	return string(path), path[len(path)-1] == '/'
}

// hierarchyNumber reads the number that bits begin with. At least one bit follows it.
func hierarchyNumber(bits string) (number int64, rest string, ok bool) {
	for _, level := range hierarchyLevels {
		rest, found := strings.CutPrefix(bits, level.prefix)
		if !found || len(rest) <= len(level.layout) {
			continue
		}
		for i, want := range []byte(level.layout) {
			if want == 'x' {
				number = number<<1 | int64(rest[i]-'0')
			} else if rest[i] != want {
				return 0, "", false
			}
		}
		return level.first + number, rest[len(level.layout):], true
	}
	return 0, "", false
}
