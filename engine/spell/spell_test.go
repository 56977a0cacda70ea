package spell

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"query", "requested_row_limit", "object_name", "read_only", "read_only_anonymized", "k"}
	for word, want := range map[string]string{
		"qurey": "query", "ObjectName": "object_name", "limit": "requested_row_limit", "readonly": "read_only",
		"read_only_anonymised": "read_only_anonymized", "sql_query": "query", "banana": "",
	} {
		if got := Nearest(word, candidates); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
