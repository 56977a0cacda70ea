package tools

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/result"
	"sqltoai/engine/trail"
)

const stubKey = "stub-key-1"

// providerStub plays the Messages API on the loopback address. Its last answer repeats.
type providerStub struct {
	mu     sync.Mutex
	bodies []string
}

func (s *providerStub) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies
}

func withProvider(t *testing.T, level config.Level, answers ...http.HandlerFunc) (*engine.Engine, *providerStub) {
	stub := &providerStub{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/messages" || r.Header.Get("Authorization") != "Bearer "+stubKey {
			t.Errorf("a request to %s has other credentials than the configured key", r.URL)
		}
		stub.mu.Lock()
		answer := answers[min(len(stub.bodies), len(answers)-1)]
		stub.bodies = append(stub.bodies, string(body))
		stub.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("SQLTOAI_STUB_KEY", stubKey)
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "not-this-one")
	return people(t, level, "[ask]\napi_key_env = 'SQLTOAI_STUB_KEY'\nbase_url = '"+server.URL+"'"), stub
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":%s}]}`, result.Marshal(text))
	}
}

func proposes(sql string) http.HandlerFunc {
	return says(`{"sql":` + result.Marshal(sql) + `,"explanation":"Because."}`)
}

func failsWith(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After-Ms", "1")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, `{"type":"error","error":{"type":"api_error","message":"no, `+stubKey+`"}}`)
	}
}

func recorded(t *testing.T, e *engine.Engine) (entries []trail.Entry) {
	files, _ := filepath.Glob(filepath.Join(trail.Folder(e.Config().Logging), "*", "*"+trail.FileSuffix))
	for _, file := range files {
		var entry trail.Entry
		data, _ := os.ReadFile(file)
		if err := json.Unmarshal(data, &entry); err != nil || strings.Contains(string(data), stubKey) {
			t.Errorf("%s: %v", data, err)
		}
		entries = append(entries, entry)
	}
	return entries
}

func TestAskSendsTheRelevantSchemaAndNoRow(t *testing.T) {
	e, stub := withProvider(t, config.Anonymized, proposes("SELECT 1/0 FROM People"))
	reply, err := callRows(t, e, "sql_ask", `{"question":"Which people have an email?"}`)
	if want := `{"sql":"SELECT 1/0 FROM People","explanation":"Because."}`; err != nil || strings.TrimSpace(reply.Data) != want {
		t.Fatalf("without execute: %s, %v", reply.Data, err)
	}
	sent := stub.requests()[0]
	if !strings.Contains(sent, "Email nvarchar(60), masked") || !strings.Contains(sent, "Total decimal(10,2), visible") ||
		strings.Contains(sent, "Notes") || strings.Contains(sent, "secret.example") {
		t.Errorf("sent %s", sent)
	}
	if entries := recorded(t, e); len(entries) != 1 || entries[0].Args != sent || !entries[0].Success || !strings.Contains(entries[0].Response, "Because.") {
		t.Errorf("recorded %+v", entries)
	}
	if _, err = callRows(t, e, "sql_ask", `{"question":"Which people?","execute":true}`); !fault.Is(err, fault.SQL) || len(stub.requests()) != 2 {
		t.Errorf("an error in running must not go to the provider: %v", err)
	}
	if _, err = callRows(t, e, "sql_ask", `{"question":"Wie viele Zebras?"}`); !fault.Is(err, fault.NotFound) || len(stub.requests()) != 2 {
		t.Errorf("a question about nothing: %v", err)
	}
}

func TestAskRepairsOnceAndKeepsPseudonyms(t *testing.T) {
	var pseudonym string
	quoting := func(format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { proposes(fmt.Sprintf(format, pseudonym))(w, r) }
	}
	e, stub := withProvider(t, config.Anonymized,
		quoting("SELECT LEFT(Email, 3) FROM People WHERE Email = '%s'"), quoting("SELECT Id, Email FROM People WHERE Email = '%s'"), proposes("DELETE People"))
	pseudonym = fmt.Sprint(mustRows(t, e, "sql_execute_query", `{"query":"SELECT Email FROM People WHERE Id = 77"}`).Rows[0][0])
	got := mustRows(t, e, "sql_ask", `{"question":"Who of the people is `+pseudonym+`?","execute":true}`)
	if fmt.Sprint(got.Rows) != "[[77 "+pseudonym+"]]" || !got.notes("Because.") {
		t.Errorf("%+v", got)
	}
	if sent := stub.requests(); len(sent) != 2 || !strings.Contains(sent[1], "SQL-AI-0111") || strings.Contains(sent[1], "secret.example") {
		t.Errorf("sent %q", sent)
	}
	if _, err := callRows(t, e, "sql_ask", `{"question":"Remove all people","execute":true}`); !fault.Is(err, fault.NotAllowed) || len(stub.requests()) != 4 {
		t.Errorf("after %d requests: %v", len(stub.requests()), err)
	}
}

func TestAskNamesTheProvidersFailures(t *testing.T) {
	hangs := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for name, c := range map[string]struct {
		answers  []http.HandlerFunc
		code     fault.Code
		requests int
	}{
		"a wrong key":        {[]http.HandlerFunc{failsWith(401)}, fault.CannotConnect, 1},
		"an unknown model":   {[]http.HandlerFunc{failsWith(404)}, fault.BadArgument, 1},
		"a rate limit":       {[]http.HandlerFunc{failsWith(429)}, fault.OverLimit, 3},
		"a passing overload": {[]http.HandlerFunc{failsWith(529), proposes("SELECT 1")}, 0, 2},
		"a redirect":         {[]http.HandlerFunc{failsWith(307)}, fault.Unsupported, 1},
		"prose":              {[]http.HandlerFunc{says("Gladly!")}, fault.SQL, 2},
		"no query":           {[]http.HandlerFunc{proposes("")}, 0, 1},
		"silence":            {[]http.HandlerFunc{hangs}, fault.Timeout, 1},
	} {
		t.Run(name, func(t *testing.T) {
			e, stub := withProvider(t, config.ReadOnly, c.answers...)
			if c.code == fault.Timeout {
				e.Config().Ask.Timeout = 500 * time.Millisecond
			}
			_, err := callRows(t, e, "sql_ask", `{"question":"people","execute":true}`)
			if (err != nil || c.code != 0) && !fault.Is(err, c.code) || strings.Contains(fmt.Sprint(err), stubKey) {
				t.Errorf("got %v, want %s", err, c.code)
			}
			if len(stub.requests()) != c.requests || len(recorded(t, e)) != c.requests {
				t.Errorf("%d requests, %d records", len(stub.requests()), len(recorded(t, e)))
			}
		})
	}
}

func TestAskSendsNothingThatItMayNot(t *testing.T) {
	e, stub := withProvider(t, config.SchemaOnly, proposes("SELECT 1"))
	_, running := callRows(t, e, "sql_ask", `{"question":"people","execute":true}`)
	e.Config().Logging.Folder = filepath.Join(e.Databases()[0].File, "not a folder")
	_, unrecorded := callRows(t, e, "sql_ask", `{"question":"people"}`)
	t.Setenv("SQLTOAI_STUB_KEY", "")
	_, keyless := callRows(t, e, "sql_ask", `{"question":"people"}`)
	if !fault.Is(running, fault.NotAllowed) || !strings.Contains(fmt.Sprint(unrecorded), "trail") ||
		!strings.Contains(fmt.Sprint(keyless), "SQLTOAI_STUB_KEY") || len(stub.requests()) > 0 {
		t.Errorf("%v\n%v\n%v\nafter %d requests", running, unrecorded, keyless, len(stub.requests()))
	}
}
