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
		want := rapid.SliceOfN(rapid.OneOf(rapid.Float32Range(-10, 10), rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32)), 1, 12).Draw(t, "vector")
		spelled := make([]string, len(want))
		for i, x := range want {
			spelled[i] = strconv.FormatFloat(float64(x), rapid.SampledFrom([]byte("efg")).Draw(t, "format"), -1, rapid.SampledFrom([]int{32, 64}).Draw(t, "bits"))
		}
		got, err := readVector(nil, Text("["+strings.Join(spelled, rapid.SampledFrom([]string{",", ", ", " ,\n"}).Draw(t, "comma"))+"]"))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%v: %v, %v", spelled, got, err)
		}
	})
	for _, text := range []string{"", "[]", "[", "[1,]", "[,1]", "[-]", "[ ]", "[0.1]2]", "[NaN]", "[1e99]", "[[1]]", "1.5"} {
		if got, err := readVector(nil, Text(text)); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}

func TestANumberIsReadAsStrconvDoesHoweverLongItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits := strings.Repeat("0", rapid.IntRange(0, 8).Draw(t, "zeros")) + strings.Repeat("9", rapid.IntRange(0, 22).Draw(t, "nines"))
		number := rapid.StringMatching(`-?[09]\.`).Draw(t, "start") + digits + rapid.StringMatching(`[0-9/:]{0,4}`).Draw(t, "end")
		want, wantErr := strconv.ParseFloat(number, 32)
		got, err := readVector(nil, Text("["+number+strings.Repeat(",0.5", 10)+"]"))
		if (err == nil) != (wantErr == nil) || err == nil && (len(got) != 11 || got[0] != float32(want)) {
			t.Fatalf("%s: %v, %v", number, got, err)
		}
	})
}
