package mssql

import (
	"strings"

	"sqltoai/engine/tuning"
	"sqltoai/engine/value"
)

// exactKeys returns expressions over a column that group two values together only if they are the same. GROUP BY alone
// would ignore case, trailing spaces, trailing zero bytes and time zones, and refuses some types. The first is the
// value for a sample. other is the type of the column on the other side.
func exactKeys(column string, own, other value.Type) []string {
	asText, asBytes := "CAST("+column+" AS nvarchar(max))", "CAST("+column+" AS varbinary(max))"
	switch base := own.Base; {
	case own.IsText(), base == value.XML, base == value.JSON, base == value.Vector:
		return []string{asText + " COLLATE Latin1_General_BIN2", "DATALENGTH(" + asText + ")"}
	case own.Family() == value.BinaryFamily, base >= value.HierarchyID:
		return []string{asBytes, "DATALENGTH(" + asBytes + ")"}
	case base == value.DateTimeOffset:
		return []string{column, "DATEPART(TZOFFSET, " + column + ")"}
	case base == value.Variant:
		return []string{
			column, "CAST(" + column + " AS varbinary(8000))", "DATALENGTH(" + column + ")",
			"CAST(SQL_VARIANT_PROPERTY(" + column + ", 'BaseType') AS nvarchar(128))",
		}
	case meetAsDigits(own, other):
		return []string{digitsOf(column, own, other)}
	}
	return []string{column}
}

// meetAsDigits reports whether two numbers are compared as text. The type that a union gives them may round one.
func meetAsDigits(a, b value.Type) bool { return tuning.IsExactNumber(a) && a != b }

// digitsOf spells a number with as many decimals as either side has.
func digitsOf(column string, own, other value.Type) string {
	_, scale := own.Digits()
	_, otherScale := other.Digits()
	if own.Base == value.Money || own.Base == value.SmallMoney { // as text it would have two decimals
		column = "CAST(" + column + " AS decimal(19,4))"
	}
	padding := strings.Repeat("0", max(otherScale-scale, 0))
	if scale == 0 && padding != "" {
		padding = "." + padding
	}
	return "(CAST(" + column + " AS varchar(50)) + '" + padding + "') COLLATE Latin1_General_BIN2"
}
