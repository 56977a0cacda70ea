package mssql

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/value"
)

// serialized writes an int as four bytes, a rune as one, and a float as eight.
func serialized(fields ...any) (data []byte) {
	for _, field := range fields {
		switch field := field.(type) {
		case int:
			data = binary.LittleEndian.AppendUint32(data, uint32(field))
		case rune:
			data = append(data, byte(field))
		case float64:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(field))
		}
	}
	return data
}

var spatialSamples = []struct {
	base value.Base
	data []byte
	want string
}{
	{value.Geography, serialized(4326, '\x01', '\x0C', 47.65, -122.35), "POINT (-122.35 47.65)"},
	{value.Geometry, serialized(25832, '\x01', '\x0E', 5e6, 10.0, 7.5), "SRID=25832;POINT (5000000 10 NULL 7.5)"},
	{value.Geometry, serialized(0, '\x01', '\x14', 1.0, 2.0, 3.0, 4.0), "LINESTRING (1 2, 3 4)"},
	{value.Geometry, serialized(0, '\x01', '\x04', 0, 0, 1, -1, -1, '\x01'), "POINT EMPTY"},
	{value.Geometry, serialized(0, '\x01', '\x05', 3, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 8.0, 9.0, math.NaN(), 1, '\x01', 0, 1, -1, 0, '\x02'),
		"LINESTRING (0 1 8, 2 3 9, 4 5)"},
	{value.Geometry, serialized(0, '\x02', '\x04', 3, 0.0, 0.0, 1.0, 1.0, 2.0, 0.0, 1, '\x02', 0, 1, -1, 0, '\x08'), "CIRCULARSTRING (0 0, 1 1, 2 0)"},
	{value.Geometry, serialized(0, '\x01', '\x04',
		10, 0.0, 0.0, 9.0, 0.0, 9.0, 9.0, 0.0, 0.0, 5.0, 1.0, 6.0, 2.0, 6.0, 1.0, 5.0, 1.0, 7.0, 7.0, 8.0, 8.0,
		4, '\x02', 0, '\x00', 4, '\x01', 8, '\x01', 9,
		6, -1, 0, '\x07', 0, 0, '\x03', 0, -1, '\x02', 0, 2, '\x04', 3, 2, '\x01', 3, 3, '\x01'),
		"GEOMETRYCOLLECTION (POLYGON ((0 0, 9 0, 9 9, 0 0), (5 1, 6 2, 6 1, 5 1)), LINESTRING EMPTY, MULTIPOINT ((7 7), (8 8)))"},
	{value.Geography, serialized(4326, '\x02', '\x24', 0, 0, 1, -1, -1, '\x0B'), "0xE61000000224000000000000000001000000FFFFFFFFFFFFFFFF0B"},
}

func TestSpatialValuesAreWellKnownText(t *testing.T) {
	for _, c := range spatialSamples {
		wantPrinted(t, bytesValue(c.data, c.base), c.want)
	}
}

func TestDamagedSpatialValuesAreWholeTextOrHex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sample := rapid.SampledFrom(spatialSamples).Draw(t, "sample")
		data := append([]byte{}, sample.data...)
		for range 3 {
			data[len(data)-1-rapid.IntRange(0, len(data)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		}
		data = data[:len(data)-rapid.IntRange(0, 1).Draw(t, "cut")]
		text := bytesValue(data, sample.base).String()
		if text != value.OfBytes(data).String() && strings.Count(text, "(") != strings.Count(text, ")") {
			t.Fatal(text)
		}
	})
}
