package tdstest

import (
	"math"
	"reflect"
)

// Types on the wire.
const (
	typeNull   = 0x1F
	typeInt    = 0x26
	typeDate   = 0x28
	typeBit    = 0x68
	typeFloat  = 0x6D
	typeBinary = 0xA5
	typeText   = 0xE7
	typeCLR    = 0xF0
)

const (
	unlimited   = 0xFFFF         // the length of a (max) type, and of a NULL in a shorter one
	nullChunked = math.MaxUint64 // the length of a NULL in a (max) type
)

// Column is a column of a result set.
type Column struct {
	name       string
	typeInfo   []byte
	appendCell func(b []byte, cell any) []byte
}

// Columns is the header of a result set.
type Columns []Column

// Int is an int column. Its cells are of any signed integer type.
func Int(name string) Column { return fixed(name, typeInt, 4, integerBits) }

// BigInt is a bigint column. Its cells are of any signed integer type.
func BigInt(name string) Column { return fixed(name, typeInt, 8, integerBits) }

// Float is a float column of float64 cells.
func Float(name string) Column {
	return fixed(name, typeFloat, 8, func(cell any) uint64 { return math.Float64bits(cell.(float64)) })
}

// Bit is a bit column of bool cells.
func Bit(name string) Column {
	return fixed(name, typeBit, 1, func(cell any) uint64 {
		if cell.(bool) {
			return 1
		}
		return 0
	})
}

// Text is an nvarchar(max) column of string cells.
func Text(name string) Column {
	return chunked(name, textInfo(unlimited), func(cell any) []byte { return utf16Bytes(cell.(string)) })
}

// NVarChar is an nvarchar(length) column of string cells.
func NVarChar(name string, length int) Column {
	return Column{name, textInfo(uint16(2 * length)), func(b []byte, cell any) []byte {
		if cell == nil {
			return le.AppendUint16(b, unlimited)
		}
		text := utf16Bytes(cell.(string))
		return append(le.AppendUint16(b, uint16(len(text))), text...)
	}}
}

// Binary is a varbinary(max) column of []byte cells.
func Binary(name string) Column { return chunked(name, []byte{typeBinary, 0xFF, 0xFF}, cellBytes) }

// CLR is a column of a CLR type, such as geography, with []byte cells.
func CLR(name, typeName string) Column {
	info := []byte{typeCLR, 0xFF, 0xFF}
	info = appendShortText(appendShortText(appendShortText(info, "master"), "sys"), typeName)
	return chunked(name, le.AppendUint16(info, 0), cellBytes)
}

// Raw is a column of any type, given as its TYPE_INFO. Each cell is a []byte as on the wire, length included.
func Raw(name string, typeInfo []byte) Column {
	return Column{name, typeInfo, func(b []byte, cell any) []byte { return append(b, cellBytes(cell)...) }}
}

func integerBits(cell any) uint64 { return uint64(reflect.ValueOf(cell).Int()) }

func cellBytes(cell any) []byte { return cell.([]byte) }

func textInfo(size uint16) []byte {
	return append(le.AppendUint16([]byte{typeText}, size), 0x09, 0x04, 0xD0, 0x00, 0x34) // SQL_Latin1_General_CP1_CI_AS
}

func fixed(name string, wireType, size byte, bits func(any) uint64) Column {
	return Column{name, []byte{wireType, size}, func(b []byte, cell any) []byte {
		if cell == nil {
			return append(b, 0)
		}
		b = le.AppendUint64(append(b, size), bits(cell))
		return b[:len(b)-8+int(size)]
	}}
}

func chunked(name string, typeInfo []byte, encode func(any) []byte) Column {
	return Column{name, typeInfo, func(b []byte, cell any) []byte {
		if cell == nil {
			return le.AppendUint64(b, nullChunked)
		}
		data := encode(cell)
		b = le.AppendUint64(b, uint64(len(data)))
		if len(data) > 0 {
			b = append(le.AppendUint32(b, uint32(len(data))), data...)
		}
		return le.AppendUint32(b, 0)
	}}
}
