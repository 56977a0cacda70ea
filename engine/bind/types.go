package bind

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"sqltoai/engine/tsql"
	"sqltoai/engine/value"
)

const maxPrecision = 38

var (
	bit     = value.Type{Base: value.Bit}
	integer = value.Type{Base: value.Int}
	bigint  = value.Type{Base: value.BigInt}
	float   = value.Type{Base: value.Float}
)

func nvarchar(length int32) value.Type { return value.Type{Base: value.NVarChar, Length: length} }
func varchar(length int32) value.Type  { return value.Type{Base: value.VarChar, Length: length} }

func decimal(precision, scale int) value.Type {
	return value.Type{Base: value.Decimal, Precision: uint8(precision), Scale: uint8(scale)}
}

func literalType(l *tsql.Literal) value.Type {
	switch l.Kind {
	case tsql.IntegerLiteral, tsql.DecimalLiteral:
		if _, err := strconv.ParseInt(l.Value, 10, 32); err == nil {
			return integer
		}
		return digitsType(l.Value)
	case tsql.FloatLiteral:
		return float
	case tsql.MoneyLiteral:
		return value.Type{Base: value.Money}
	case tsql.BinaryLiteral:
		return fitted(value.VarBinary, (len(l.Value)-1)/2)
	case tsql.StringLiteral:
		return fitted(value.VarChar, Units(l.Value))
	case tsql.NStringLiteral:
		return fitted(value.NVarChar, Units(l.Value))
	}
	return value.Type{}
}

// Units returns the length of text as SQL Server counts it, in UTF-16 code units.
func Units(text string) int {
	units := 0
	for _, r := range text {
		units += max(1, utf16.RuneLen(r))
	}
	return units
}

// fitted returns the type of a literal of that length.
func fitted(base value.Base, length int) value.Type {
	t := value.Type{Base: base, Length: int32(max(1, length))}
	if t.Length > t.LongestLength() {
		t.Length = value.Max
	}
	return t
}

// digitsType returns the smallest decimal that holds a number as written.
func digitsType(number string) value.Type {
	whole, fraction, _ := strings.Cut(number, ".")
	precision := max(1, len(strings.TrimLeft(whole, "0"))+len(fraction))
	return decimal(min(precision, maxPrecision), min(len(fraction), maxPrecision))
}

// Common returns the type that two values get when either may be chosen, as in CASE or UNION.
func Common(a, b value.Type) value.Type {
	if a.Base < b.Base {
		a, b = b, a
	}
	switch {
	case b.Base == value.Unknown:
		return a
	case a.Base == value.Decimal && b.Family() == value.NumberFamily:
		wholeA, scaleA := a.Digits()
		wholeB, scaleB := b.Digits()
		whole := max(wholeA, wholeB)
		scale := min(max(scaleA, scaleB), maxPrecision-whole)
		return decimal(whole+scale, scale)
	case a.Base == value.Time || a.Base == value.DateTime2 || a.Base == value.DateTimeOffset:
		if !b.IsText() {
			a.Scale = max(a.Scale, secondDigits(b))
		}
	case a.Base <= value.NVarChar:
		return sized(a, b, max(a.Length, b.Length))
	}
	return a
}

// sized returns the text or binary type of a result made from a and b, where a has the higher precedence.
func sized(a, b value.Type, length int32) value.Type {
	if a.IsUnbounded() || b.IsUnbounded() {
		a = varying(a)
		a.Length = value.Max
		return a
	}
	a.Length = min(length, a.LongestLength())
	return a
}

// varying returns the variable-length type of t's kind. Anything else becomes a varchar that holds its spelling.
func varying(t value.Type) value.Type {
	length := t.Length
	if t.IsUnbounded() {
		length = value.Max
	}
	switch {
	case t.IsUnicode():
		return nvarchar(length)
	case t.IsText():
		return varchar(length)
	case t.Family() == value.BinaryFamily:
		return value.Type{Base: value.VarBinary, Length: length}
	case t.Family() == value.OtherFamily && t.Base != value.Unknown:
		return nvarchar(value.Max)
	}
	return varchar(maxPrecision + 3)
}

// secondDigits returns how many digits after the second a date or time type has.
func secondDigits(t value.Type) uint8 {
	if t.Base == value.DateTime {
		return 3
	}
	return t.Scale
}

// commonOf is Common over bound expressions.
func (b *binder) commonOf(list []tsql.Expr) value.Type {
	var t value.Type
	for _, e := range list {
		t = Common(t, b.types[e])
	}
	if t.Base != value.Decimal {
		return t
	}
	t = value.Type{}
	for _, e := range list {
		t = Common(t, b.asDecimalOperand(e))
	}
	return t
}

// asDecimalOperand returns the type of an expression that meets a decimal: an integer literal has only its own digits.
func (b *binder) asDecimalOperand(e tsql.Expr) value.Type {
	if literal, ok := e.(*tsql.Literal); ok && literal.Kind == tsql.IntegerLiteral {
		return digitsType(literal.Value)
	}
	return b.types[e]
}

func (b *binder) binaryType(e *tsql.Binary) value.Type {
	left, right := b.types[e.Left], b.types[e.Right]
	t := Common(left, right)
	switch {
	case e.Op == "||":
		return concatenated(varying(left), varying(right))
	case e.Op == "<<" || e.Op == ">>":
		return left
	case t.Base == value.Unknown:
		return integer
	case e.Op == "+" && t.Base <= value.NVarChar:
		return concatenated(left, right)
	case t.Base == value.Decimal && left.Family() == right.Family():
		return decimalResult(e.Op, b.asDecimalOperand(e.Left), b.asDecimalOperand(e.Right))
	case t.Base == value.Decimal:
		return decimalResult(e.Op, t, t)
	}
	return t
}

func concatenated(a, b value.Type) value.Type {
	if a.Base < b.Base {
		a, b = b, a
	}
	return sized(a, b, a.Length+b.Length)
}

// decimalResult follows SQL Server's documented rules for the precision and scale of arithmetic.
func decimalResult(op string, a, b value.Type) value.Type {
	wholeA, scaleA := a.Digits()
	wholeB, scaleB := b.Digits()
	var whole, scale int
	switch op {
	case "*":
		whole, scale = wholeA+wholeB+1, scaleA+scaleB
	case "/":
		whole, scale = wholeA+scaleB, max(6, scaleA+wholeB+scaleB+1)
	case "%":
		whole, scale = min(wholeA, wholeB), max(scaleA, scaleB)
	default:
		whole = max(wholeA, wholeB)
		scale = min(max(scaleA, scaleB), maxPrecision-whole)
		return decimal(min(whole+scale+1, maxPrecision), scale)
	}
	if whole+scale > maxPrecision {
		return decimal(maxPrecision, min(scale, max(6, maxPrecision-whole)))
	}
	return decimal(max(1, whole+scale), scale)
}

// memberType returns the type of a method or property of xml, hierarchyid and the spatial types.
func memberType(name string, args []tsql.Expr) value.Type {
	switch strings.ToLower(name) {
	case "value":
		if len(args) == 2 {
			if literal, ok := args[1].(*tsql.Literal); ok {
				t, _ := value.ParseType(literal.Value, 1) // Unknown if it names no system type
				return t
			}
		}
	case "query":
		return value.Type{Base: value.XML}
	case "exist", "isdescendantof", "stintersects", "stcontains", "stwithin", "stequals", "stisvalid":
		return bit
	case "getlevel":
		return value.Type{Base: value.SmallInt}
	case "getancestor", "getdescendant", "getreparentedvalue":
		return value.Type{Base: value.HierarchyID}
	case "tostring", "stastext":
		return nvarchar(value.Max)
	case "lat", "long", "stx", "sty", "stdistance", "starea", "stlength":
		return float
	}
	return value.Type{}
}
