package trail

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// FuzzReadFile reads any file as the viewer and the report do. No part of it may go missing on the way.
func FuzzReadFile(f *testing.F) {
	for _, seed := range []string{theirAnswer + "\r\n" + theirRefusal, "\uFEFF" + theirNotification, ours, ours[:50] + "\n" + ours, "\xff\xfe{\x00"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "00-00-00-1"+FileSuffix)
	visible := func(text string) string {
		return strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "\uFEFF", "").Replace(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read strings.Builder
		for _, record := range ReadFile(put(t, path, text)) {
			read.WriteString(record.Raw)
			record.Reply()
			record.holds("select")
		}
		if utf8.ValidString(text) && visible(read.String()) != visible(text) {
			t.Fatalf("read %q", read.String())
		}
		report := NewSummary(callsOf(path)...).Markdown("")
		if strings.ContainsFunc(report, func(c rune) bool { return unicode.IsControl(c) && c != '\n' }) {
			t.Fatalf("the report holds a control character: %q", report)
		}
	})
}
