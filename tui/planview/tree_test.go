package planview

import "testing"

func TestACostHasNoExponent(t *testing.T) {
	for units, want := range map[float64]string{25720.4: "25,720", 100: "100", 12.345: "12.3", 0.0032831: "0.00328", 0.000001157: "0.00000116", 0: "0"} {
		if got := cost(units); got != want {
			t.Errorf("%v is written %q, want %q", units, got, want)
		}
	}
}
