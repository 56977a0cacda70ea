package system

import (
	"slices"

	"sqltoai/engine/value"
)

// typeIDs holds SQL Server's numbers for its types, by value.Base.
var typeIDs = [value.CLR + 1]int{
	0, 173, 165, 175, 167, 239, 231, 36, 189, 34, 35, 99, 104, 48, 52, 56, 127, 122, 60, 106, 59, 62, 41, 40, 58, 61, 42, 43, 241, 98, 244, 255, 128, 129, 130,
}

// size is the max_length, precision and scale of sys.columns.
type size struct{ bytes, precision, scale int }

func sizeOf(t value.Type) size {
	whole, fraction := t.Digits()
	scale := int(t.Scale)
	clock := size{[...]int{3, 3, 3, 4, 4, 5, 5, 5}[min(scale, 7)], len("12:00:00") + scale + min(scale, 1), scale}
	switch t.Base {
	case value.Bit, value.TinyInt:
		return size{1, whole, 0}
	case value.SmallInt, value.Int, value.BigInt:
		return size{1 << (t.Base - value.TinyInt), whole, 0}
	case value.SmallMoney, value.Money:
		return size{4 << (t.Base - value.SmallMoney), whole + fraction, fraction}
	case value.Decimal:
		class, _ := slices.BinarySearch([]int{9, 19, 28}, whole+fraction)
		return size{5 + 4*class, whole + fraction, fraction}
	case value.Float:
		return size{8, 53, 0}
	case value.Date:
		return size{3, 10, 0}
	case value.SmallDateTime:
		return size{4, 16, 0}
	case value.DateTime:
		return size{8, 23, 3}
	case value.Time:
		return clock
	case value.DateTime2:
		return size{clock.bytes + 3, clock.precision + len("2024-01-01 "), scale}
	case value.DateTimeOffset:
		return size{clock.bytes + 5, clock.precision + len("2024-01-01  +00:00"), scale}
	case value.UniqueIdentifier:
		return size{bytes: 16}
	case value.Variant:
		return size{bytes: 8016}
	}
	switch {
	case t.Length <= 0:
		return size{bytes: value.Max}
	case t.IsUnicode():
		return size{bytes: 2 * int(t.Length)}
	}
	return size{bytes: int(t.Length)}
}
