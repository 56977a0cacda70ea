package guard

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"sqltoai/engine/tsql"
)

type sample struct {
	Name, SQL string
	Accept    bool
}

func samples(t testing.TB) []sample {
	data, err := os.ReadFile("testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for line := range bytes.Lines(data) {
		var s sample
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

// A sample is accepted when it passes the guard and names no other database.
func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		query, err := Check(s.SQL)
		accepted := err == nil && !slices.ContainsFunc(query.Objects(), func(n tsql.Name) bool { return n.Database != "" })
		if accepted != s.Accept {
			t.Errorf("%s: accepted = %v, want %v (%v)\n%s", s.Name, accepted, s.Accept, err, s.SQL)
		}
	}
}

// accepted returns the samples that only read.
func accepted(t testing.TB) (queries []string) {
	for _, s := range samples(t) {
		if s.Accept {
			queries = append(queries, s.SQL)
		}
	}
	return queries
}
