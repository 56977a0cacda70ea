package eval

import (
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"
)

func TestUnitsAreSpelledAsDecimalsAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, scale := rapid.Int64Range(-unitLimit, unitLimit).Draw(t, "n"), rapid.Int32Range(0, FloatDigits).Draw(t, "scale")
		if got, want := spellUnits(n, int(scale)), decimal.New(n, -scale).StringFixed(scale); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
