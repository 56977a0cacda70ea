package tuning

import (
	"testing"

	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

func TestOnlyATypeThatTheServerLostIsReplaced(t *testing.T) {
	typed := func(name string) value.Type {
		parsed, err := value.ParseType(name, 1)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for _, c := range []struct{ described, bound, want string }{
		{"text", "nvarchar(61)", "nvarchar(max)"}, {"varchar(max)", "nvarchar(80)", "nvarchar(max)"},
		{"varchar(80)", "nvarchar(80)", "varchar(80)"}, {"varchar(max)", "nvarchar(max)", "varchar(max)"},
		{"text", "text", "text"}, {"xml", "nvarchar(80)", "xml"}, {"text", "int", "text"},
	} {
		got := Retyped([]value.Column{{Type: typed(c.described)}}, []catalog.Column{{Type: typed(c.bound)}})
		if got[0].Type != typed(c.want) {
			t.Errorf("%v: got %v", c, got[0].Type)
		}
	}
}
