package wording

import "testing"

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(-123456), "-123,456"},
		{Count(999.5), "1,000"},
		{Counted(0, "row"), "0 rows"},
		{Counted(1.2, "row"), "1 row"},
		{Counted(int64(1001), "row"), "1,001 rows"},
		{Some([]string{"a", "b"}, 2), "a, b"},
		{Some([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{Start("añb", 2), "a"},
		{Start("añb", 9), "añb"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
