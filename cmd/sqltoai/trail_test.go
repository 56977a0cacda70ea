package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheTrailReportNamesWhatAQueryShowed(t *testing.T) {
	home := freshHome(t)
	report := func(words ...string) string {
		out, _, err := execute(t, "", append([]string{"trail", "--report"}, words...)...)
		if err != nil {
			return err.Error()
		}
		return out
	}
	if got := report(); !strings.Contains(got, "No message is recorded.") {
		t.Error(got)
	}
	for _, sql := range []string{"SELECT TOP 1 Name, Segment FROM Customers", "DELETE FROM Customers"} {
		_, _, _ = execute(t, "", "query", "sql_execute_query", "--query", sql) // the second is refused
	}
	for want, words := range map[string][]string{
		"in clear\n\n- Customers.Segment in DemoDB: 1\n\n## Columns seen masked\n\n- Customers.Name in DemoDB: 1\n": nil,
		"- Tool calls: 2\n- Refused: 1\n": {home, "--from", "2020-01-01"},
		"- Tool calls: 0\n":               {"--to", "2020-01-01"},
		"is not a date":                   {"--from", "yesterday"},
		"There is no trail at":            {filepath.Join(home, "absent")},
	} {
		if got := report(words...); !strings.Contains(got, want) {
			t.Errorf("%q: no %q in\n%s", words, want, got)
		}
	}
}
