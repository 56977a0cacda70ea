package eval

import (
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/value"
)

func TestTheQuickWayShowsAStoredDateAsTheFullOneDoes(t *testing.T) {
	text := rapid.StringMatching(`(0000|0001|1700|2024|9999)-[01][0-3]-[0-3][019]([ T][0-2][0349]:[056][09](:[056][09]| PM|\+01))?`)
	types := rapid.SampledFrom([]value.Type{{Base: value.Date}, {Base: value.DateTime}, {Base: value.DateTime2}, {Base: value.SmallDateTime}})
	rapid.Check(t, func(r *rapid.T) {
		for range 20 {
			d, column := Text(text.Draw(r, "text")), types.Draw(r, "type")
			if got, want := OutputStored(d, column), Output(Stored(d, column), column); got != want {
				r.Errorf("got %#v, want %#v", got, want)
			}
		}
	})
}
