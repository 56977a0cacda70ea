package eval

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVectorsAreReadInEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.OneOf(rapid.Float32Range(-10, 10), rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32)), 1, 5).Draw(t, "vector")
		spelled := make([]string, len(want))
		for i, x := range want {
			spelled[i] = strconv.FormatFloat(float64(x), rapid.SampledFrom([]byte("efg")).Draw(t, "format"), -1, rapid.SampledFrom([]int{32, 64}).Draw(t, "bits"))
		}
		got, err := readVector(nil, Text("["+strings.Join(spelled, rapid.SampledFrom([]string{",", ", ", " ,\n"}).Draw(t, "comma"))+"]"))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%v: %v, %v", spelled, got, err)
		}
	})
	for _, text := range []string{"", "[]", "[", "[1,]", "[,1]", "[-]", "[ ]", "[0.1]2]", "[NaN]", "[1e99]", "[[1]]", "[0.123:5678]", "[0.1/345678]", "[0.12é5678]", "1.5"} {
		if got, err := readVector(nil, Text(text)); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}
