package mssql

import (
	"strings"
	"testing"

	"sqltoai/engine/backend/mssql/tdstest"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

func TestWhatAComparisonLeavesOutIsTriedAlone(t *testing.T) {
	b, _ := scripted(t, tdstest.On("HASH JOIN", tdstest.Error(8622, "No plan.")), tdstest.On("BEGIN TRAN;SELECT x FROM T ORDER BY 1 / y", tdstest.Error(8134, "Divide by zero.")))
	for other, words := range map[string]string{
		"SELECT x FROM T OPTION (HASH JOIN)": "8622", "SELECT x FROM T ORDER BY 1 / y": "8134", "SELECT x FROM T ORDER BY x OPTION (MAXDOP 1)": "did not answer",
	} {
		_, err := b.Compare(t.Context(), pairOf(t, "SELECT x FROM T", other, value.Int))
		wantFault(t, err, fault.SQL, words)
	}
	if empty := withoutRows(sensitive(t, "SELECT x FROM T OPTION (USE PLAN N'<p/>')").Script()); strings.Contains(empty, "PLAN") {
		t.Error(empty)
	}
}

func TestTheOrderOfAPageIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT a AS [2], b AS B, c AS b FROM T UNION SELECT 1, 2, 3 ORDER BY [2], b DESC, 2 OFFSET 1 ROWS": "ORDER BY c1, c3 DESC, c2 ",
		"((SELECT a, b, c FROM T)) ORDER BY d OFFSET 1 ROWS":                                                "(SELECT a, b, c FROM T\nORDER BY d OFFSET 1 ROWS",
		"((SELECT TOP 3 a, b, c FROM T)) ORDER BY a DESC":                                                   "(SELECT TOP 3 a, b, c FROM T\nORDER BY a DESC",
		"SELECT 1, 2, 3 FROM T ORDER BY COUNT(*)":                                                           "ORDER BY COUNT(*)\nOFFSET 0 ROWS",
	} {
		ctes, err := newSide(sensitive(t, text), []value.Column{{Name: "2"}, {Name: "B"}, {Name: "b"}}, "_a").ctes()
		if got := strings.Join(ctes, ","); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestTwoDocumentsRunAsTheyWereWritten(t *testing.T) {
	const union, plain = "SELECT x FROM T UNION SELECT 1 FOR XML AUTO", "WITH XMLNAMESPACES (DEFAULT 'u') SELECT x FROM U FOR XML PATH"
	text := tdstest.Columns{tdstest.Text("")}
	b, _ := scripted(t, tdstest.On(union, tdstest.Rows(text, []any{"<a"}, []any{"/>"})), tdstest.On(plain, tdstest.Rows(text, []any{"<a/>"})),
		tdstest.On("FROM Upper", tdstest.Rows(text, []any{"<A/>"})), tdstest.On("FROM None", tdstest.Rows(text)))
	for other, want := range map[string]string{
		plain:                              "[{[1 1] [0 0] [[] []]} <nil>]",
		"SELECT x FROM Upper FOR XML AUTO": "[{[1 1] [1 1] [[[<a/>]] [[<A/>]]]} <nil>]",
		"SELECT x FROM None FOR XML AUTO":  "[{[1 0] [1 0] [[[<a/>]] []]} <nil>]",
	} {
		got, err := b.Compare(t.Context(), pairOf(t, union, other, value.NText))
		wantPrinted(t, []any{got, err}, want)
	}
}

func TestANameThatMayMeanACTEIsNotCompared(t *testing.T) {
	_, err := newComparison(pairOf(t, "WITH Café AS (SELECT 1 AS x) SELECT x FROM cafe", "SELECT x FROM Cafe", value.Int)).request()
	wantFault(t, err, fault.Unsupported, "[cafe] may mean the CTE [Café]")
	if _, err := newComparison(pairOf(t, "WITH Café AS (SELECT x FROM 客户) SELECT x FROM CAFÉ", "SELECT x FROM Cafe", value.Int)).request(); err != nil {
		t.Error(err)
	}
}
