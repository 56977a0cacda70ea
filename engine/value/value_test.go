package value

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAMomentIsSpelledByItsOwnClock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 60*rapid.IntRange(-840, 840).Draw(t, "offset"))
		moment := time.Date(rapid.IntRange(1, 9999).Draw(t, "year"), 1, rapid.IntRange(1, 365).Draw(t, "day"),
			0, 0, rapid.IntRange(0, 86399).Draw(t, "second"), rapid.IntRange(0, 1e9-1).Draw(t, "fraction"), zone)
		for base, layout := range map[Base]string{Date: time.DateOnly, Time: "15:04:05.9999999", DateTime2: "2006-01-02T15:04:05.9999999"} {
			if got, want := OfTime(moment, Type{Base: base}).String(), moment.Format(layout); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}
