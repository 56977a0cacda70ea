package schema

import (
	"strings"

	"sqltoai/engine/value"
)

// knownType is typeOf for a file that declares few types many times.
func (r *reader) knownType(declared []byte) value.Type {
	t, known := r.types[string(declared)]
	if !known {
		t = typeOf(string(declared))
		r.types[string(declared)] = t
	}
	return t
}

// typeOf returns SQL Server's type for a declared one. What SQLite would store in any way at all is a sql_variant.
func typeOf(declared string) value.Type {
	name, size, sized := strings.Cut(strings.ToLower(declared), "(")
	name = strings.TrimSpace(name)
	t, err := value.ParseType(declared, value.Max)
	switch has := func(part string) bool { return strings.Contains(name, part) }; {
	case name == "text" || name == "ntext":
		return value.Type{Base: value.NVarChar, Length: value.Max}
	case name == "timestamp" || strings.HasPrefix(name, "timestamp without"):
		return value.Type{Base: value.DateTime2, Scale: 7}
	case name == "timestamptz" || strings.HasPrefix(name, "timestamp with "):
		return value.Type{Base: value.DateTimeOffset, Scale: 7}
	case name == "real" || name == "float" || has("double") || !sized && (t.Base == value.Decimal || name == "number"):
		return value.Type{Base: value.Float}
	case name == "tinyint" && size == "1)" || name == "bool" || name == "boolean":
		return value.Type{Base: value.Bit}
	case name == "uuid" || name == "guid":
		return value.Type{Base: value.UniqueIdentifier}
	case name == "rowversion": // which masking would take for a harmless counter
		return typeOf("blob")
	case name == "number":
		return typeOf("decimal(" + size)
	case err == nil && (sized || t.Length == 0) && name != "sysname":
		return t
	case has("char") || has("clob") || has("text"):
		return value.Type{Base: value.NVarChar, Length: value.Max}
	case has("blob") || has("binary"):
		return value.Type{Base: value.VarBinary, Length: value.Max}
	case has("big") && has("int") || name == "int8":
		return value.Type{Base: value.BigInt}
	case has("int") && !has("point") && !has("interval"):
		return value.Type{Base: value.Int}
	case name == "datetime":
		return value.Type{Base: value.DateTime2, Scale: 7}
	}
	return value.Type{Base: value.Variant}
}
