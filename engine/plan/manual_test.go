package plan

import (
	"os"
	"strings"
	"testing"
)

func TestManualShowsRealOutput(t *testing.T) {
	code := access(OpIndexScan, "Orders", 40).where(equal(converted("nvarchar", column("Code")), named("@p"))).ran(3, 1000000, 1840)
	found := loops(code, oneOrder.flagged(`Lookup="1"`)).ran(3, 0, 1841)
	found.children[1].counters = `<RunTimeCountersPerThread Thread="0" ActualRows="3" ActualExecutions="3" ActualEndOfScans="0" ActualElapsedms="1"/>`
	found.children[1].body = `<Object Schema="[dbo]" Table="[Orders]" Index="[PK_Orders]"/>`
	found.children[1] = found.children[1].times(40)
	got := testPlan{
		root: found, text: "SELECT Total FROM dbo.Orders WHERE Code = @p",
		extra: took(1841, 1790) + parameter(`ParameterCompiledValue="N'A1'"`),
	}.read(t).Text()
	manual, err := os.ReadFile("../../docs/plans.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r\n", "\n"), got) {
		t.Errorf("docs/plans.md should show\n%s", got)
	}
}
