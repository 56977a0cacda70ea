package spell

import (
	"slices"
	"testing"
)

func TestHint(t *testing.T) {
	candidates := []string{"query", "requested_row_limit"}
	for word, want := range map[string]string{
		"qurey":  "Did you mean query?",
		"limit":  "Did you mean requested_row_limit?",
		"banana": "Use one of: query, requested_row_limit.",
	} {
		if got := Hint(word, candidates); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestNearRanksTyposFirst(t *testing.T) {
	got := Near("custmer", []string{"Invoice", "Customers", "Customer", "Customer"}, 3)
	if want := []string{"Customer", "Customers"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
