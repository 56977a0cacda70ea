package sqlite_test

import (
	"fmt"
	"math/big"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/backend"
	"sqltoai/engine/value"
)

func TestExpressions(t *testing.T) { runCases(t, openScript(t, numbers), "testdata/expressions.txt") }

func TestChinook(t *testing.T) { runCases(t, openFile(t, chinookPath(t)), "testdata/chinook.txt") }

func runCases(t *testing.T, b backend.Backend, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n\n")[1:] {
		sql, want, _ := strings.Cut(strings.TrimSpace(block), "\n")
		expect(t, b, sql, want)
	}
}

func TestDecimalsAreExact(t *testing.T) {
	b := openScript(t, numbers)
	number := rapid.StringMatching(`-?[1-9][0-9]{0,11}\.[0-9]{1,6}`)
	rapid.Check(t, func(r *rapid.T) {
		x, y := number.Draw(r, "x"), number.Draw(r, "y")
		table, err := run(t.Context(), b, fmt.Sprintf(`SELECT x + y, x - y, x * y, x / y, (SELECT SUM(n) FROM (VALUES (x), (y)) v(n)),
			(SELECT MAX(n) FROM (VALUES (x), (y)) v(n)), IIF(x < y, 1, 0) FROM (SELECT %s x, %s y) d`, x, y))
		if err != nil {
			r.Fatal(err)
		}
		a, _ := new(big.Rat).SetString(x)
		c, _ := new(big.Rat).SetString(y)
		greater, less := a, new(big.Rat)
		if a.Cmp(c) < 0 {
			greater, less = c, big.NewRat(1, 1)
		}
		sum := new(big.Rat).Add(a, c)
		for i, want := range []*big.Rat{sum, new(big.Rat).Sub(a, c), new(big.Rat).Mul(a, c), new(big.Rat).Quo(a, c), sum, greater, less} {
			scale := int64(table.Columns[i].Type.Scale)
			unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil)
			cut := new(big.Rat).SetFrac(new(big.Int).Quo(new(big.Int).Mul(want.Num(), unit), want.Denom()), unit)
			if got := table.Rows[0][i].String(); got != cut.FloatString(int(scale)) {
				r.Errorf("column %d is %s, want %s", i+1, got, cut.FloatString(int(scale)))
			}
		}
	})
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	b := openScript(t, numbers)
	asRegexp := strings.NewReplacer("!%", "%", "%", ".*", "_", ".")
	rapid.Check(t, func(r *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "B", "é", "%", "%", "_", "[ab]", "[^a]", "!%"}), 0, 5).Draw(r, "pattern"), "")
		text := rapid.StringOfN(rapid.SampledFrom([]rune("aAbÉ%")), 0, 5, -1).Draw(r, "text")
		got := spelled(run(t.Context(), b, "SELECT IIF(@text LIKE @pattern ESCAPE '!', 'true', 'false')",
			value.TextParameter("text", text), value.TextParameter("pattern", pattern)))
		if want := regexp.MustCompile("(?i)^" + asRegexp.Replace(pattern) + "$").MatchString(text); got != fmt.Sprintf("(%t)", want) {
			r.Errorf("got %s", got)
		}
	})
}
