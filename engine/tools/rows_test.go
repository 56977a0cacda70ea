package tools

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/enginetest"
	"sqltoai/engine/fault"
	"sqltoai/engine/result"
)

const (
	peopleScript = `
CREATE TABLE People (Id INT PRIMARY KEY, Email NVARCHAR(60), "Odd ]x; Code" VARCHAR(10), Total DECIMAL(10,2), Joined DATE, Photo BLOB, Active BIT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
INSERT INTO People SELECT i, 'person' || i || '@secret.example', CASE WHEN i % 10 > 0 THEN 'code' || (i % 3) END, i / 4.0,
	date('2020-01-01', '+' || i || ' days'), CASE WHEN i < 3 THEN x'0102' END, i % 2 FROM n;
CREATE TABLE Notes (Id INT, Body TEXT);
INSERT INTO Notes VALUES (1, replace(hex(zeroblob(20000)), '0', 'ä')), (2, '=1+1');`
	testInlineBytes = 4096
)

func people(t testing.TB, level config.Level, settings string) *engine.Engine {
	return enginetest.SQLite(t, level, peopleScript, settings)
}

// callRows calls a tool as an MCP client does, and checks what holds for every reply.
func callRows(t *testing.T, e *engine.Engine, name, arguments string) (Reply, error) {
	t.Helper()
	tool, err := Find(name, All())
	if err != nil {
		t.Fatal(err)
	}
	reply, err := tool.Call(t.Context(), e, json.RawMessage(arguments), Caller{InlineBytes: testInlineBytes})
	if text := fmt.Sprint(reply.Blocks(), err); strings.Contains(text, "cut short") || reply.Level == config.Anonymized && strings.Contains(text, "@secret.example") {
		t.Errorf("%s %s gave %.500s", name, arguments, text)
	}
	return reply, err
}

// rowsReply holds the fields of any reply about rows.
type rowsReply struct {
	Reply      `json:"-"`
	Rows       [][]any
	RowCount   int `json:"row_count"`
	Truncated  bool
	Stored     bool
	ResultID   string `json:"result_id"`
	Path       string
	NextOffset int  `json:"next_offset"`
	HasMore    bool `json:"has_more"`
}

func mustRows(t *testing.T, e *engine.Engine, name, arguments string) (got rowsReply) {
	t.Helper()
	reply, err := callRows(t, e, name, arguments)
	if err == nil {
		err = json.Unmarshal([]byte(reply.Data), &got)
	}
	if err != nil {
		t.Fatalf("%s %s: %v", name, arguments, err)
	}
	got.Reply = reply
	return got
}

func (r Reply) notes(text string) bool { return strings.Contains(strings.Join(r.Notices, "\n"), text) }

func TestRowLimits(t *testing.T) {
	e := people(t, config.ReadOnly, "")
	for arguments, want := range map[string]rowsReply{
		`"query": "SELECT Id FROM People"`:                                                      {RowCount: 100, Truncated: true},
		`"query": "SELECT Id FROM People WHERE Id <= @n", "parameters": {"n": 100}`:             {RowCount: 100},
		`"query": "SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3", "requested_row_limit": "2"`: {RowCount: 2, Truncated: true},
		`"query": "SELECT Id FROM People", "requested_row_limit": 5000`:                         {RowCount: 1000, Truncated: true, Stored: true},
		`"query": "SELECT * FROM People"`:                                                       {RowCount: 100, Truncated: true, Stored: true},
		`"query": "SELECT Id FROM People", "store_result": true`:                                {RowCount: 2000, Stored: true},
		`"query": "SELECT Id FROM People", "store_result": true, "requested_row_limit": 1500`:   {RowCount: 1500, Truncated: true, Stored: true},
		`"query": "SELECT Id FROM People WHERE Id < 0", "store_result": true`:                   {Stored: true},
		`"query": "SELECT Body FROM Notes", "result_format": "csv"`:                             {RowCount: 2, Stored: true},
	} {
		got := mustRows(t, e, "sql_execute_query", "{"+arguments+"}")
		if got.RowCount != want.RowCount || got.Truncated != want.Truncated || got.Stored != want.Stored || got.notes("more rows") != want.Truncated || got.Path != "" {
			t.Errorf("%s gave %q %.300s", arguments, got.Notices, got.Data)
		}
	}
}

func TestCSVSaysWhenItChangesText(t *testing.T) {
	e := people(t, config.ReadOnly, "[results]\nformat = 'csv'")
	reply, err := callRows(t, e, "sql_execute_query", `{"query": "SELECT Body FROM Notes WHERE Id = 2"}`)
	if err != nil || reply.Data != "Body\r\n\"'=1+1\"\r\n" || !reply.notes("apostrophe") {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestWithoutAStoreRepliesAreClipped(t *testing.T) {
	e := people(t, config.ReadOnly, "[results]\nstore = false")
	long := mustRows(t, e, "sql_execute_query", `{"query": "SELECT * FROM Notes"}`)
	if long.RowCount != 2 || !strings.HasSuffix(long.Rows[0][1].(string), result.ClipMark) || !long.notes(result.ClipMark) {
		t.Errorf("%q %.300s", long.Notices, long.Data)
	}
	many := mustRows(t, e, "sql_execute_query", `{"query": "SELECT * FROM People"}`)
	if !many.Truncated || !many.notes(fmt.Sprintf("first %d rows", len(many.Rows))) {
		t.Errorf("%q %.300s", many.Notices, many.Data)
	}
	if _, err := callRows(t, e, "sql_execute_query", `{"query": "SELECT 1", "store_result": true}`); !fault.Is(err, fault.BadArgument) {
		t.Errorf("got %v", err)
	}
}

func TestStoredRowsAreMaskedAndPaged(t *testing.T) {
	e := people(t, config.Anonymized, "[results]\ninclude_path = true")
	stored := mustRows(t, e, "sql_execute_query", `{"query": "SELECT Id, Email FROM People ORDER BY Id", "store_result": true}`)
	if file, err := os.ReadFile(stored.Path); err != nil || strings.Contains(string(file), "secret") {
		t.Errorf("the file holds %.200s, %v", file, err)
	}
	seen := 0
	for page := (rowsReply{HasMore: true}); page.HasMore; {
		page = mustRows(t, e, "sql_get_result", fmt.Sprintf(`{"result_id": %q, "offset": %d, "limit": 500}`, stored.ResultID, page.NextOffset))
		for _, row := range page.Rows {
			if seen++; row[0] != float64(seen) {
				t.Fatalf("row %d is %v", seen, row)
			}
		}
		if !page.notes("People.Email") || !slices.Equal(page.MaskedColumns, []string{"People.Email"}) || page.Level != config.Anonymized {
			t.Fatalf("%+v", page.Reply)
		}
	}
	if seen != 2000 {
		t.Errorf("%d rows", seen)
	}
}

func TestALargeRowIsReadInChunks(t *testing.T) {
	e := people(t, config.ReadOnly, "")
	id := mustRows(t, e, "sql_execute_query", `{"query": "SELECT Body FROM Notes ORDER BY Id"}`).ResultID
	if page := mustRows(t, e, "sql_get_result", fmt.Sprintf(`{"result_id": %q}`, id)); !page.notes("sql_read_result_chunk") || page.NextOffset != 1 {
		t.Errorf("%q", page.Notices)
	}
	text := ""
	for reply := (Reply{}); !reply.notes("the end"); text += reply.Data {
		var err error
		if reply, err = callRows(t, e, "sql_read_result_chunk", fmt.Sprintf(`{"result_id": %q, "offset_bytes": %d}`, id, len(text))); err != nil {
			t.Fatal(err)
		}
	}
	var whole rowsReply
	if err := json.Unmarshal([]byte(text), &whole); err != nil || whole.Rows[0][0] != strings.Repeat("ä", 40000) {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}

func TestAFailedQueryStoresNothing(t *testing.T) {
	e := people(t, config.ReadOnly, "")
	_, err := callRows(t, e, "sql_execute_query", `{"query": "SELECT Email, 1 / (Id - 1999) FROM People", "store_result": true}`)
	if left, _ := os.ReadDir(e.Config().Results.Folder); !fault.Is(err, fault.SQL) || len(left) > 0 {
		t.Errorf("got %v, left %v", err, left)
	}
}

func TestAStoredResultObeysThePresentConfiguration(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b"} {
		enginetest.Exec(t, filepath.Join(folder, name), "CREATE TABLE T (Name NVARCHAR(20)); INSERT INTO T VALUES ('Abel')")
	}
	open := func(file, level, more string) *engine.Engine {
		return enginetest.Open(t, fmt.Sprintf("[sqlite]\nErp = '%s'\n[databases]\n%s = ['Erp']\n[results]\nfolder = '%s'\n%s",
			filepath.Join(folder, file), level, filepath.Join(folder, "results"), more))
	}
	const masked, visible = "read_only_anonymized", "[[anonymizer.rules]]\ncolumn = 'Name'\ntreatment = 'visible'"
	for name, c := range map[string]struct {
		then, now *engine.Engine
		want      fault.Code
	}{
		"the same rules":  {open("a", masked, visible), open("a", masked, visible), 0},
		"a looser level":  {open("a", masked, ""), open("a", "read_only", ""), 0},
		"now anonymized":  {open("a", "read_only", ""), open("a", masked, ""), fault.NotAllowed},
		"now schema_only": {open("a", masked, ""), open("a", "schema_only", ""), fault.NotAllowed},
		"a rule is gone":  {open("a", masked, visible), open("a", masked, ""), fault.WouldReveal},
		"another mode":    {open("a", masked, ""), open("a", masked, "[anonymizer]\nmode = 'hash'"), fault.WouldReveal},
		"another file":    {open("a", "read_only", ""), open("b", "read_only", ""), fault.DatabaseNotAllowed},
		"now unlisted":    {open("a", "read_only", ""), people(t, config.ReadOnly, "[results]\nfolder = '"+filepath.Join(folder, "results")+"'"), fault.DatabaseNotAllowed},
	} {
		id := mustRows(t, c.then, "sql_execute_query", `{"query": "SELECT Name FROM T", "store_result": true}`).ResultID
		stored, byFile := c.now.OpenResultFile(t.Context(), filepath.Join(folder, "results", id+".jsonl"))
		if byFile == nil {
			stored.Close()
		}
		_, byPage := callRows(t, c.now, "sql_get_result", fmt.Sprintf(`{"result_id": %q}`, id))
		_, byChunk := callRows(t, c.now, "sql_read_result_chunk", fmt.Sprintf(`{"result_id": %q}`, id))
		for _, err := range []error{byFile, byPage, byChunk} {
			if (err != nil || c.want != 0) && !fault.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
	}
}

func TestValidateQuery(t *testing.T) {
	e := people(t, config.Anonymized, "")
	reply, err := callRows(t, e, "sql_validate_query", `{"query": "SELECT Id, Email FROM People"}`)
	want := `{"valid":true,"columns":[{"name":"Id","type":"int","masked":false},{"name":"Email","type":"nvarchar(60)","masked":true}]}` + "\n"
	if err != nil || reply.Data != want || !reply.notes("no TOP") || len(reply.MaskedColumns) > 0 {
		t.Errorf("%+v, %v", reply, err)
	}
	reply, err = callRows(t, e, "sql_validate_query", `{"query": "SELECT TOP 1 Id`+strings.Repeat(", Id", 499)+` FROM People"}`)
	if err != nil || !strings.Contains(reply.Data, `"column_count":500`) {
		t.Errorf("%+v, %v", reply, err)
	}
	if _, err := callRows(t, e, "sql_validate_query", `{"query": "SELECT 1", "parameters": {"a b": 1}}`); !fault.Is(err, fault.BadArgument) {
		t.Errorf("got %v", err)
	}
}

func TestValidationFindsWhatOnlyTheDatabaseKnows(t *testing.T) {
	for _, level := range []config.Level{config.SchemaOnly, config.Anonymized, config.ReadOnly} {
		expectAnswers(t, people(t, level, ""), `
sql_validate_query query=SELECT Id, COUNT(*) FROM People => 0102 ;; GROUP BY
sql_validate_query query=SELECT Id FROM People WHERE COUNT(*) > 1 => 0102 ;; HAVING
sql_validate_query query=SELECT ABS(Id, 2) FROM People => 0102
sql_validate_query query=SELECT Id FROM People FOR JSON PATH => 0112
sql_validate_query query=SELECT TOP (@n) 1 / 0 FROM People;parameters={"n":1} => "valid":true`)
	}
}
