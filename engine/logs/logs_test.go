package logs

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"sqltoai/engine/config"
)

func logPath(settings config.Logging, name string, daysAgo int) string {
	return filepath.Join(settings.Folder, name, name+"-"+time.Now().UTC().AddDate(0, 0, -daysAgo).Format(time.DateOnly)+".log")
}

func TestLogsAreSharedAndSplitByLevel(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	first, second := Open(settings, io.Discard), Open(settings, io.Discard)
	first.Debug("unwanted")
	if _, err := os.Stat(settings.Folder); err == nil {
		t.Error("the folder was made before there was anything to write")
	}
	var writers sync.WaitGroup
	for _, logs := range []*Logs{first, second} {
		writers.Go(func() {
			defer logs.Close()
			for range 100 {
				logs.Info("ran", "query", "two\nlines")
			}
			logs.Error("failed")
		})
	}
	writers.Wait()
	for name, want := range map[string]int{"app": 202, "error": 2} {
		if text, _ := os.ReadFile(logPath(settings, name, 0)); strings.Count(string(text), "\n") != want {
			t.Errorf("the %s log holds %s", name, text)
		}
	}
}

func TestRetention(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	kept := map[string]bool{logPath(settings, "app", 30): true, logPath(settings, "app", 31): false, logPath(settings, "app", 31) + ".mine": true}
	for path := range kept {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = os.WriteFile(path, nil, 0o600)
	}
	logs := Open(settings, io.Discard)
	logs.Info("ran")
	logs.Close()
	for path, want := range kept {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAnUnwritableLogComplainsOnce(t *testing.T) {
	settings := config.Default(t.TempDir()).Logging
	_ = os.WriteFile(settings.Folder, nil, 0o600)
	var stderr strings.Builder
	logs := Open(settings, &stderr)
	logs.Info("one")
	logs.Info("two")
	if strings.Count(stderr.String(), "\n") != 1 {
		t.Errorf("stderr holds %q", stderr.String())
	}
}
