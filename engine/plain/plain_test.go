package plain_test

import (
	"testing"

	"sqltoai/engine/plain"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{plain.Terminal("a\x1b[2J\u009b\u202e\nb"), "a␛[2J��␊b"},
		{plain.TerminalLines("a\r\n\tb\rc\x07"), "a\n\tb␍c␇"},
		{plain.Markdown("a|b\n<i>[x](y) *z* `c` _d"), "a\\|b<br>\\<i>[x]\\(y) \\*z\\* \\`c\\` \\_d"},
		{plain.Markdown("[CRONUS AG$Sales Line].No_ postal_code"), "[CRONUS AG$Sales Line].No_ postal_code"},
		{plain.CodeBlock("sql", "```\x1b"), "````sql\n```␛\n````\n"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
