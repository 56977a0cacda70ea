package plain

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAppendJSONSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"":                   `""`,
		`<a href="x">\`:      `"<a href=\"x\">\\"`,
		"a\r\n\tb":           `"a\r\n\tb"`,
		"\x00\x1b[0m\x7f":    `"\u0000\u001b[0m\u007f"`,
		"Köhler 王 😀 \ufffd":  "\"Köhler 王 😀 \ufffd\"",
		"\u009b\u2028\u202e": `"\u009b\u2028\u202e"`,
		"caf\xe9 \xf0\x9f":   `"caf\ufffd \ufffd\ufffd"`,
	} {
		if got := string(AppendJSON([]byte("x"), text)); got != "x"+want {
			t.Errorf("%q gives %s, want x%s", text, got, want)
		}
	}
}

func TestAppendJSONReadsBackAndIsSafeInATerminal(t *testing.T) {
	part := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(strings.Join(rapid.SliceOf(part).Draw(t, "parts"), ""), rapid.IntRange(1, 40).Draw(t, "times"))
		written := string(AppendJSON(nil, text))
		var read string
		if err := json.Unmarshal([]byte(written), &read); err != nil || read != string([]rune(text)) || Terminal(written) != written {
			t.Fatalf("%q was written as %s and read as %q: %v", text, written, read, err)
		}
	})
}

func BenchmarkAppendJSON(b *testing.B) {
	rows := strings.Repeat(`[17,"Jürgen Okafor","j.okafor@example.com","Lyon","37.12","2020-01-02"],`, 1000)
	b.SetBytes(int64(len(rows)))
	for out := []byte(nil); b.Loop(); {
		out = AppendJSON(out[:0], rows)
	}
}
