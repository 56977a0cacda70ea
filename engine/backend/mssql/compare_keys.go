package mssql

import (
	"strconv"

	"sqltoai/engine/tuning"
	"sqltoai/engine/value"
)

const (
	byCodePoint     = " COLLATE Latin1_General_BIN2"
	longestNVarChar = 4000
)

// exactKeys returns expressions over a column that group two values together only if they are the same. GROUP BY alone
// would ignore case, trailing spaces, trailing zero bytes and time zones, and refuses some types. The first is the
// value for a sample. other is the type of the column on the other side.
func exactKeys(column string, own, other value.Type) []string {
	asText, asBytes := "CAST("+column+" AS nvarchar(max))", "CAST("+column+" AS varbinary(max))"
	// Large values sort slowly, and make the server reserve kilobytes for each. Unlike a cast, this can cut nothing.
	if own.IsText() && !own.IsUnbounded() && own.Length > 0 && own.Length <= longestNVarChar {
		asText = "(" + column + " + N'')"
	}
	switch base := own.Base; {
	case isComparedAsText(own):
		return []string{asText + byCodePoint, "DATALENGTH(" + asText + ")"}
	case own.Family() == value.BinaryFamily, base >= value.HierarchyID:
		return []string{asBytes, "DATALENGTH(" + asBytes + ")"}
	case base == value.DateTimeOffset:
		return []string{"CAST(CAST(" + column + " AS datetimeoffset(7)) AS varchar(40))" + byCodePoint}
	case base == value.Variant:
		return []string{
			column, "CAST(" + column + " AS varbinary(8000))", "DATALENGTH(" + column + ")",
			"CAST(SQL_VARIANT_PROPERTY(" + column + ", 'BaseType') AS nvarchar(128))",
		}
	case meetAsDigits(own, other):
		return []string{digitsOf(column, own)}
	}
	return []string{column}
}

// sampleOf returns a column's first key in a type that is named, so that it reaches us whole from any server.
func sampleOf(key string, own, other value.Type) string {
	switch {
	case isComparedAsText(own), meetAsDigits(own, other):
		return "CAST(" + key + " AS nvarchar(max))"
	case own.Base == value.DateTimeOffset:
		return "CAST(" + key + " AS datetimeoffset(7))"
	case own.Base == value.Decimal:
		return asDecimal(key, own)
	}
	return key
}

func isComparedAsText(t value.Type) bool {
	return t.IsText() || t.Base == value.XML || t.Base == value.JSON || t.Base == value.Vector
}

func asDecimal(number string, t value.Type) string {
	_, scale := t.Digits()
	return "CAST(" + number + " AS decimal(38," + strconv.Itoa(scale) + "))"
}

// meetAsDigits reports whether two numbers are compared as text. The type that a union gives them may round one.
func meetAsDigits(a, b value.Type) bool { return tuning.IsExactNumber(a) && a != b }

// digitsOf spells a number with a point and no zero at the end of its fraction, and so alike at every scale.
func digitsOf(column string, t value.Type) string {
	text := "CAST(" + asDecimal(column, t) + " AS varchar(50))" // money itself would become text with two decimals
	pointed := "CASE WHEN CHARINDEX('.', " + text + ") = 0 THEN " + text + " + '.' ELSE " + text + " END"
	return "REPLACE(RTRIM(REPLACE(" + pointed + ", '0', ' ')), ' ', '0')" + byCodePoint
}
