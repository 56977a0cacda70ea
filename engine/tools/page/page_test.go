package page

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sqltoai/engine/fault"
)

func TestPagesFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOf(rapid.StringMatching(`(a{0,90}é{0,200}\n){1,4}`)).Draw(t, "items")
		maxItems, maxBytes := rapid.IntRange(0, 5).Draw(t, "maxItems"), rapid.IntRange(100, 900).Draw(t, "bytes")
		var d Document
		d.Items("", len(items), func(i int) string { return items[i] })
		var whole, cursor string
		for more := true; more; {
			from, _ := ParseCursor(cursor)
			p, err := d.Page(from, maxItems, maxBytes)
			if err != nil || len(p.Text) > maxBytes || !utf8.ValidString(p.Text) || p.More && p.Text == "" {
				t.Fatalf("%q: %v", p.Text, err)
			}
			whole, cursor, more = whole+p.Text, p.Next.String(), p.More
		}
		if whole != strings.Join(items, "") {
			t.Fatalf("got %q", whole)
		}
	})
}

func TestEachPageIsWholeMarkdown(t *testing.T) {
	var d Document
	d.Table("T", []string{"A"}, 30, func(int) []string { return []string{"cell"} })
	d.SQL("", strings.Repeat("SELECT '```'\n", 30))
	for p := (Page{More: true}); p.More; {
		p, _ = d.Page(p.Next, 0, 200)
		if strings.Contains(p.Text, "cell") != strings.Contains(p.Text, "| A |\n|---|") ||
			strings.Contains(p.Text, "SELECT") != (strings.Count(p.Text, "````") == 2) || len(p.Text) > 200 {
			t.Error(p.Text)
		}
	}
	if _, err := d.Page(Cursor{Item: 31}, 0, 0); !fault.Is(err, fault.BadArgument) {
		t.Errorf("past the end: %v", err)
	}
	if _, err := ParseCursor("-1"); !fault.Is(err, fault.BadArgument) {
		t.Errorf("a wrong cursor: %v", err)
	}
}
