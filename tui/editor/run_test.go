package editor

import (
	"strings"
	"testing"

	"sqltoai/engine/fault"
	"sqltoai/engine/history"
)

func TestAServersErrorIsMarkedOnTheEditorsLine(t *testing.T) {
	const text = "SELECT 1;\n\nSELECT Id,\n  Nope FROM T"
	for _, c := range []struct{ message, want, marked string }{
		{"SQL Server error 207, line 2: No. SQL Server error 8, line 1: No.", "SQL Server error 207, line 4: No. SQL Server error 8, line 3: No.", "Nope"},
		{"SQL Server error 207, line 99: No.", "SQL Server error 207, line 101: No.", "Nope"},
		{"SQL Server error 8134 in Rate, line 2: No.", "SQL Server error 8134 in Rate, line 2: No.", ""},
	} {
		p := New(nil, nil, history.Open(t.TempDir()), Actions{})
		p.Show(text)
		got, marked := fault.From(p.locate(fault.New(fault.SQL, "%s", c.message), text, strings.Index(text, "SELECT Id"), len(text))), ""
		if p.flaw != nil {
			marked = text[p.flaw.Start:p.flaw.End]
		}
		if got.Message != c.want || got.Line != 0 || marked != c.marked {
			t.Errorf("%q became %q and marked %q", c.message, got, marked)
		}
	}
}

// The refusal of a short pseudonym asks for this form.
func TestAParameterCanSayThatItIsAPseudonym(t *testing.T) {
	for answer, want := range map[string]string{`{"value": "Xy", "masked": true}`: "Xy", `{"value": 1}`: `{"value": 1}`} {
		if got, err := parameter("p", answer); err != nil || got.Value.String() != want {
			t.Errorf("%s became %v, %v", answer, got, err)
		}
	}
}
