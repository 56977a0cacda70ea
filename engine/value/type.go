// Package value holds SQL Server's column types and the values that fill them. It imports nothing of ours.
package value

import (
	"fmt"
	"strconv"
	"strings"
)

// Base is a system type. The order is SQL Server's type precedence: where two meet, the later one wins.
type Base uint8

// The system types.
const (
	Unknown Base = iota // an untyped NULL, or a type that could not be worked out
	Binary
	VarBinary
	Char
	VarChar
	NChar
	NVarChar
	UniqueIdentifier
	RowVersion
	Image
	Text
	NText
	Bit
	TinyInt
	SmallInt
	Int
	BigInt
	SmallMoney
	Money
	Decimal // also numeric
	Real
	Float
	Time
	Date
	SmallDateTime
	DateTime
	DateTime2
	DateTimeOffset
	XML
	Variant
	JSON
	Vector
	HierarchyID
	Geometry
	Geography
	CLR // a user's CLR type
)

var baseNames = [...]string{
	"unknown", "binary", "varbinary", "char", "varchar", "nchar", "nvarchar", "uniqueidentifier", "rowversion",
	"image", "text", "ntext", "bit", "tinyint", "smallint", "int", "bigint", "smallmoney", "money", "decimal",
	"real", "float", "time", "date", "smalldatetime", "datetime", "datetime2", "datetimeoffset", "xml",
	"sql_variant", "json", "vector", "hierarchyid", "geometry", "geography", "clr",
}

func (b Base) String() string { return baseNames[b] }

// Family groups the types whose values meet without a change of meaning.
type Family uint8

// The families.
const (
	OtherFamily Family = iota
	TextFamily
	NumberFamily // bit too
	DateFamily   // with a date part
	TimeFamily
	BinaryFamily
	GUIDFamily
)

// Max is the Length of varchar(max), nvarchar(max) and varbinary(max).
const Max = -1

// Type is a column's type. Fields that its base does not have are 0.
type Type struct {
	Base      Base
	Precision uint8 // of a decimal
	Scale     uint8 // of a decimal, or the digits after the second of time, datetime2 and datetimeoffset
	Length    int32 // in characters (not bytes) for text, bytes for binary, dimensions for a vector; or Max
}

// Family returns the type's family.
func (t Type) Family() Family {
	switch t.Base {
	case Char, VarChar, NChar, NVarChar, Text, NText:
		return TextFamily
	case Bit, TinyInt, SmallInt, Int, BigInt, SmallMoney, Money, Decimal, Real, Float:
		return NumberFamily
	case Date, SmallDateTime, DateTime, DateTime2, DateTimeOffset:
		return DateFamily
	case Time:
		return TimeFamily
	case Binary, VarBinary, Image, RowVersion:
		return BinaryFamily
	case UniqueIdentifier:
		return GUIDFamily
	}
	return OtherFamily
}

// IsText reports whether the type holds characters.
func (t Type) IsText() bool { return t.Family() == TextFamily }

// IsUnicode reports whether the type is nchar, nvarchar or ntext.
func (t Type) IsUnicode() bool { return t.Base == NChar || t.Base == NVarChar || t.Base == NText }

// IsInteger reports whether the type is tinyint, smallint, int or bigint.
func (t Type) IsInteger() bool { return t.Base >= TinyInt && t.Base <= BigInt }

// IsUnbounded reports whether the type is text or binary without a declared length.
func (t Type) IsUnbounded() bool {
	return t.Length == Max || t.Base == Text || t.Base == NText || t.Base == Image
}

// LongestLength is the greatest length short of max that the type's base can declare.
func (t Type) LongestLength() int32 {
	if t.IsUnicode() {
		return 4000
	}
	return 8000
}

// Digits returns how many digits an exact number type has before and after the point.
func (t Type) Digits() (whole, fraction int) {
	switch t.Base {
	case Bit:
		return 1, 0
	case TinyInt:
		return 3, 0
	case SmallInt:
		return 5, 0
	case Int:
		return 10, 0
	case BigInt:
		return 19, 0
	case SmallMoney:
		return 6, 4
	case Money:
		return 15, 4
	}
	return int(t.Precision) - int(t.Scale), int(t.Scale)
}

// String spells the type as T-SQL declares it, such as "nvarchar(60)" or "decimal(10,2)".
func (t Type) String() string {
	name := t.Base.String()
	switch {
	case t.Base == Decimal:
		return name + "(" + strconv.Itoa(int(t.Precision)) + "," + strconv.Itoa(int(t.Scale)) + ")"
	case t.Base == Time || t.Base == DateTime2 || t.Base == DateTimeOffset:
		return name + "(" + strconv.Itoa(int(t.Scale)) + ")"
	case t.Length == Max:
		return name + "(max)"
	case t.Length > 0:
		return name + "(" + strconv.Itoa(int(t.Length)) + ")"
	}
	return name
}

// BaseNamed returns the system type with that name or synonym, in any letter case.
func BaseNamed(name string) (Base, bool) {
	name = strings.ToLower(name)
	switch name {
	case "numeric", "dec":
		return Decimal, true
	case "integer":
		return Int, true
	case "double precision":
		return Float, true
	case "timestamp":
		return RowVersion, true
	case "character":
		return Char, true
	case "char varying", "character varying":
		return VarChar, true
	case "national char", "national character":
		return NChar, true
	case "national char varying", "national character varying", "sysname":
		return NVarChar, true
	case "national text":
		return NText, true
	case "binary varying":
		return VarBinary, true
	}
	for base := Binary; base < CLR; base++ {
		if baseNames[base] == name {
			return base, true
		}
	}
	return Unknown, false
}

// NewType returns the system type with that name and arguments ("18", "2" or "max").
// Text and binary types without an argument get defaultLength: 30 in a cast, 1 in a declaration.
func NewType(name string, args []string, defaultLength int32) (Type, error) {
	base, ok := BaseNamed(name)
	if !ok {
		return Type{}, fmt.Errorf("%q is not a system type", name)
	}
	t, valid := Type{Base: base}, true
	arg := func(i, absent, least, most int) int {
		if i >= len(args) {
			return absent
		}
		n, err := strconv.Atoi(args[i])
		valid = valid && err == nil && n >= least && n <= most
		return n
	}
	allowed := 1
	switch base {
	case Binary, VarBinary, Char, VarChar, NChar, NVarChar:
		switch {
		case strings.EqualFold(name, "sysname"):
			t.Length, allowed = 128, 0
		case len(args) > 0 && strings.EqualFold(args[0], "max"):
			t.Length, valid = Max, base == VarBinary || base == VarChar || base == NVarChar
		default:
			t.Length = int32(arg(0, int(defaultLength), 1, int(t.LongestLength())))
		}
	case Decimal:
		t.Precision = uint8(arg(0, 18, 1, 38))
		t.Scale, allowed = uint8(arg(1, 0, 0, int(t.Precision))), 2
	case Time, DateTime2, DateTimeOffset:
		t.Scale = uint8(arg(0, 7, 0, 7))
	case Float:
		if arg(0, 53, 1, 53) <= 24 {
			t.Base = Real
		}
	case Vector:
		t.Length, allowed = int32(arg(0, 0, 1, 16000)), 2
	case XML: // may name a schema collection
	default:
		allowed = 0
	}
	if !valid || len(args) > allowed {
		return Type{}, fmt.Errorf("%s cannot have the size (%s)", name, strings.Join(args, ","))
	}
	return t, nil
}

// ParseType is NewType for a whole declaration, such as "decimal(18, 2)".
func ParseType(declaration string, defaultLength int32) (Type, error) {
	name, rest, sized := strings.Cut(strings.TrimSpace(declaration), "(")
	var args []string
	if sized {
		list, closed := strings.CutSuffix(rest, ")")
		if !closed {
			return Type{}, fmt.Errorf("%q lacks its closing parenthesis", declaration)
		}
		for arg := range strings.SplitSeq(list, ",") {
			args = append(args, strings.TrimSpace(arg))
		}
	}
	return NewType(strings.TrimSpace(name), args, defaultLength)
}
