package tools

import (
	"fmt"
	"strings"
	"testing"

	"sqltoai/engine/config"
)

func TestWriteReplies(t *testing.T) {
	e := people(t, config.ReadWrite, "")
	call := func(more string) string {
		reply, err := callRows(t, e, "sql_execute_write", more)
		if err != nil {
			return err.Error()
		}
		return strings.Join(reply.Blocks(), "\n")
	}
	for _, c := range [][2]string{
		{`{"query":"DELETE People WHERE Id = @id","parameters":{"id":1}}`, `{"committed":true,"affected_rows":1,"messages":[],"results":[]}`},
		{`{"query":"PRINT 'hi' DELETE People OUTPUT deleted.Id WHERE Id = 2","result_format":"csv"}`, "Committed. Rows affected: 1.\nMessage: \"hi\"\nId\r\n2"},
		{`{"query":"SELECT 1 a; PRINT 'p'; SELECT 2 b WHERE 1=0; SELECT 1/0"}`, `{"committed":false,"affected_rows":null,"messages":["p"],"results":[` +
			`{"columns":["a"],"types":["int"],"rows":[[1]],"row_count":1,"truncated":false},{"columns":["b"],"types":["int"],"rows":[],"row_count":0,"truncated":false}]}`},
		{`{"query":"UPDATE People SET Total = 0 OUTPUT inserted.*; SELECT * FROM Notes"}`, "Do not repeat it"},
	} {
		if got := call(c[0]); !strings.Contains(got, c[1]) {
			t.Errorf("%s:\n got %.400s\nwant %s", c[0], got, c[1])
		}
	}
	if got := mustRows(t, e, "sql_execute_query", `{"query":"SELECT COUNT(*) FROM People WHERE Total = 0"}`); fmt.Sprint(got.Rows) != "[[1998]]" {
		t.Errorf("a cut reply lost the write: %v", got.Rows)
	}
}
