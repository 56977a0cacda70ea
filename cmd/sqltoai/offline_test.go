package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestWhatConnectsToNothingNeedsNoPassword(t *testing.T) {
	for _, server := range []string{
		"host = '127.0.0.1'\nuser = 'b'\npassword = '${ERP_PASSWORD}'",
		"connection_string = 'Password=${ERP_PASSWORD};Server=127.0.0.1;User Id=b'",
		"connection_string = '%ERP_PASSWORD%'",
	} {
		path, settings := shopHome(t), shopConfig+"[server]\n"+server+"\n"
		_ = os.WriteFile(path, []byte(settings), 0o600)
		t.Setenv("ERP_PASSWORD", "Server=127.0.0.1;User Id=b")
		reply, _, err := execute(t, "", "query", "sql_execute_query", "--store_result", "--query", "SELECT Id FROM Orders ORDER BY Id")
		var stored struct {
			ID string `json:"result_id"`
		}
		if err != nil || json.Unmarshal([]byte(reply), &stored) != nil {
			t.Fatal(reply, err)
		}
		os.Unsetenv("ERP_PASSWORD")
		want := func(part string, words ...string) {
			t.Helper()
			out, _, err := execute(t, "", words...)
			if err != nil {
				out = err.Error()
			}
			if !strings.Contains(out, part) {
				t.Errorf("with %s, %q gave %q", server, words, out)
			}
		}
		want("Id\r\n1", "export", stored.ID, "--format", "csv")
		want("Orders.Id in Shop: 2", "trail", "--report")
		want("Shop", "__complete", "scan", "")
		want("ERP_PASSWORD, which is not set", "query", "sql_list_tables")

		_ = os.WriteFile(path, []byte(settings+"[anonymizer.central]\ntable = 'Rules'"), 0o600)
		want("ERP_PASSWORD, which is not set", "export", stored.ID)
		_ = os.WriteFile(path, []byte(settings+"username = 'b'"), 0o600)
		want("Did you mean user?", "trail", "--report")
	}
}
