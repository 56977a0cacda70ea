package eval

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

// ReadVector appends the numbers of a vector: a JSON array, or a blob of little-endian 32-bit floats.
// There must be that many dimensions, unless it is 0.
func ReadVector(vector []float32, d Datum, dimensions int) ([]float32, error) {
	const floatBytes = 4
	switch text := strings.TrimSpace(d.S); {
	case d.Kind == BlobKind && len(d.S)%floatBytes == 0:
		for at := 0; at < len(d.S); at += floatBytes {
			vector = append(vector, math.Float32frombits(binary.LittleEndian.Uint32([]byte(d.S[at:at+floatBytes]))))
		}
	case d.Kind == TextKind && strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
		for rest := text[1:]; rest != ""; {
			number, size := readNumber(rest)
			if size == 0 {
				return nil, errNoVector()
			}
			vector, rest = append(vector, number), rest[size:]
		}
	default:
		return nil, errNoVector()
	}
	if dimensions > 0 && len(vector) != dimensions {
		return nil, errorf("The vector dimensions %d and %d do not match.", len(vector), dimensions)
	}
	return vector, nil
}

func errNoVector() error {
	return errorf("A value is not a vector. Write one as a JSON array of numbers, such as '[0.1, 2]'.")
}

// readNumber reads a number with the comma or the closing bracket after it. Its size is 0 if there is none.
func readNumber(text string) (number float32, size int) {
	end := strings.IndexByte(text, ',')
	if end < 0 {
		end = len(text) - 1
	}
	parsed, err := strconv.ParseFloat(strings.TrimSpace(text[:end]), 32)
	if err != nil || math.IsNaN(parsed) || math.IsInf(parsed, 0) {
		return 0, 0
	}
	return float32(parsed), end + 1
}
