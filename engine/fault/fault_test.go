package fault_test

import (
	"testing"

	"sqltoai/engine/fault"
)

func TestAnErrorNamesAsMuchOfItsPlaceAsIsKnown(t *testing.T) {
	for want, err := range map[string]*fault.Error{
		"[SQL-AI-0102] No.":                   {Code: fault.SQL, Message: "No."},
		"[SQL-AI-0102] Line 2: No.":           {Code: fault.SQL, Message: "No.", Line: 2},
		"[SQL-AI-0102] Line 2, column 7: No.": {Code: fault.SQL, Message: "No.", Line: 2, Column: 7},
	} {
		if got := err.Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
