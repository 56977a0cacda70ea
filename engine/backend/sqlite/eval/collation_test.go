package eval

import (
	"testing"

	"pgregory.net/rapid"
)

func TestACommonStartDecidesNoOrder(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAäÄöb1-山")), 1, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		collation := rapid.SampledFrom(Collations()).Draw(t, "collation")
		start := rapid.StringMatching(`[a-c]{0,20}ä?`).Draw(t, "start")
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		if got, want := collation.Compare([]byte(start+a), []byte(start+b)), collation.Compare([]byte(a), []byte(b)); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
