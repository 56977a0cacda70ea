package trail

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"sqltoai/engine/config"
)

func records(settings config.Logging) []string {
	paths, _ := filepath.Glob(filepath.Join(Folder(settings), "*", "*"))
	return paths
}

func record(t testing.TB, settings config.Logging, entry Entry) {
	trail := Open(settings)
	defer trail.Close()
	if err := trail.Record(entry); err != nil {
		t.Error(err)
	}
}

func TestFormatIsPinned(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	settings.Trail.RetentionDays = 0
	record(t, settings, Entry{time.Date(2026, 3, 1, 11, 20, 30, 5e8, time.FixedZone("", 3600)), "7", "tools/call", "sql_execute_query",
		`{"a":"<b>"}`, "{}", 12, true, "editor 1", "reader", "Erp", "read_only_anonymized", []string{"T.Id"}, []string{"T.Name"}})
	got, _ := os.ReadFile(filepath.Join(settings.Folder, "mcp", "2026-03-01", "10-20-30-7-call.jsonl"))
	if want, _ := os.ReadFile("testdata/record.jsonl"); len(got) == 0 || !bytes.Equal(bytes.TrimSpace(got), bytes.TrimSpace(want)) {
		t.Errorf("got %s", got)
	}
}

func TestNoRecordIsOverwrittenOrStrays(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	now := time.Now()
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() { record(t, settings, Entry{Time: now, ID: "/../../x"}) })
	}
	writers.Wait()
	if err := Open(settings).Ready(); err != nil || len(records(settings)) != 20 {
		t.Errorf("%v: %v", err, records(settings))
	}
}

func TestRetention(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	for _, daysAgo := range []int{15, 14, 0} {
		record(t, settings, Entry{Time: time.Now().AddDate(0, 0, -daysAgo)})
	}
	if days, _ := os.ReadDir(Folder(settings)); len(days) != 2 || len(records(settings)) != 2 {
		t.Errorf("kept %v", records(settings))
	}
}

func TestUnwritable(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	_ = os.WriteFile(settings.Folder, nil, 0o600)
	if trail := Open(settings); trail.Ready() == nil || trail.Record(Entry{}) == nil {
		t.Error("no error")
	}
	settings.Trail.Enabled = false
	if trail := Open(settings); trail.Ready() != nil || trail.Record(Entry{}) != nil {
		t.Error("a trail that is off failed")
	}
}
