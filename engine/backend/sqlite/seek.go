package sqlite

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/backend/sqlite/schema"
	"sqltoai/engine/backend/sqlite/translate"
)

const (
	longestKey = 450     // characters; a longer text is compared row by row
	maxSpans   = 100_000 // remembered for one column
)

// index answers, for a column that leads one of the file's indexes, where in it the matches of a value can lie.
// The index orders by bytes, so the spellings of one key ("ab", "AB", "Ab ") are far apart. Most are not stored, and a
// few probes find those that are.
type index struct {
	next       *sqlite3.Stmt // the least value from a given one on; nil when the index has an order that we do not know
	noCase     bool          // the index ignores the case of ASCII letters
	hasNumbers bool
	spans      map[string]span
}

type span struct{ least, greatest eval.Datum }

func everything() span { return span{eval.Text(""), eval.Blob(strings.Repeat("\xff", 64))} }

func (c *conn) registerSeeks() error {
	register := func(name string, bound func(*index, eval.Datum) (span, error), greatest bool) error {
		return c.CreateFunction(name, 3, ours, func(ctx sqlite3.Context, args ...sqlite3.Value) {
			d := argument(args[2])
			if d.IsNull() {
				return
			}
			var found span
			x, err := c.index(args[0], args[1])
			if err == nil {
				found, err = bound(x, d)
			}
			switch {
			case err != nil:
				c.fail(ctx, err)
			case greatest:
				setResult(ctx, found.greatest)
			default:
				setResult(ctx, found.least)
			}
		})
	}
	return errors.Join(
		register(translate.LeastSpelling, (*index).spellings, false), register(translate.GreatestSpelling, (*index).spellings, true),
		register(translate.LeastDate, (*index).dates, false), register(translate.GreatestDate, (*index).dates, true))
}

func (c *conn) index(tableArg, columnArg sqlite3.Value) (*index, error) {
	key := append(append(append(make([]byte, 0, 128), tableArg.RawText()...), 0), columnArg.RawText()...)
	if x := c.indexes[string(key)]; x != nil {
		return x, nil
	}
	table, name := tableArg.Text(), columnArg.Text()
	x := &index{spans: map[string]span{}}
	c.indexes[string(key)] = x
	collation, err := schema.IndexOrder(c.Conn, table, name)
	if x.noCase = collation == "NOCASE"; err != nil || collation != "BINARY" && !x.noCase {
		return x, err
	}
	name = "t." + translate.Quote(name)
	x.next, err = c.prepare("SELECT " + name + " FROM main." + translate.Quote(table) + " AS t WHERE " + name + " >= ? ORDER BY 1 LIMIT 1")
	if err != nil {
		return x, err
	}
	first, err := x.from(eval.Real(math.Inf(-1)))
	x.hasNumbers = first.Kind == eval.IntKind || first.Kind == eval.RealKind
	return x, err
}

func (c *conn) forgetIndexes() {
	for _, x := range c.indexes {
		x.next.Close()
	}
	clear(c.indexes)
}

func (x *index) from(d eval.Datum) (found eval.Datum, err error) {
	if err := bindDatum(x.next, 1, d); err != nil {
		return found, err
	}
	if x.next.Step() {
		found = column(x.next, 0)
	}
	return found, errors.Join(x.next.Err(), x.next.Reset())
}

// dates bounds the stored spellings of the dates from, or up to, one. Dates stored as numbers come before all texts.
func (x *index) dates(d eval.Datum) (span, error) {
	from, to := eval.DayRange(d)
	found := span{eval.Text(from), eval.Text(to)}
	if x.next == nil {
		found.greatest = everything().greatest
	}
	if x.next == nil || x.hasNumbers {
		found.least = eval.Real(math.Inf(-1))
	}
	return found, nil
}

// spellings bounds the stored texts that equal one, whatever their case and trailing spaces.
func (x *index) spellings(d eval.Datum) (span, error) {
	text := strings.TrimRight(d.S, " ")
	if found, known := x.spans[text]; known && d.Kind == eval.TextKind {
		return found, nil
	}
	if x.next == nil || d.Kind != eval.TextKind || !utf8.ValidString(text) || utf8.RuneCountInString(text) > longestKey {
		return everything(), nil
	}
	w := walk{index: x, found: span{eval.Text("!"), eval.Text("")}} // which is empty
	for _, r := range text {
		cases := eval.Cases(r)
		for i := range cases {
			cases[i] = x.fold(cases[i])
		}
		slices.Sort(cases)
		w.cases, w.candidate = append(w.cases, slices.Compact(cases)), append(w.candidate, cases[0])
	}
	w.visit(0)
	if len(x.spans) == maxSpans {
		clear(x.spans)
	}
	x.spans[text] = w.found
	return w.found, w.err
}

// fold returns a character as the index orders it.
func (x *index) fold(r rune) rune {
	if x.noCase && r >= 'A' && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// walk goes through the spellings of a text in the index's order, and skips all that start in a way that nothing stored does.
type walk struct {
	*index
	cases     [][]rune // of each character, in order
	candidate []rune   // the spelling that is being tried; from the depth of the visit on, the least one
	stored    string   // the least stored text that is not below the last candidate
	probed    bool
	ended     bool
	found     span
	err       error
}

func (w *walk) visit(depth int) {
	candidate := string(w.candidate)
	if !w.ended && (!w.probed || w.stored < candidate) {
		var next eval.Datum
		next, w.err = w.from(eval.Text(candidate))
		w.stored, w.probed, w.ended = w.folded(next.S), true, next.Kind != eval.TextKind
	}
	if w.ended || !strings.HasPrefix(w.stored, string(w.candidate[:depth])) {
		return
	}
	for depth < len(w.cases) && len(w.cases[depth]) == 1 {
		depth++
	}
	if depth == len(w.cases) {
		if end := candidate + "!"; w.stored < end { // '!' follows the space
			if w.found.greatest.S == "" {
				w.found.least = eval.Text(candidate)
			}
			w.found.greatest = eval.Text(end)
		}
		return
	}
	for _, r := range w.cases[depth] {
		w.candidate[depth] = r
		w.visit(depth + 1)
	}
	w.candidate[depth] = w.cases[depth][0]
}

// folded is fold for a stored text, which need not be valid UTF-8.
func (x *index) folded(text string) string {
	if !x.noCase {
		return text
	}
	bytes := []byte(text)
	for i, b := range bytes {
		bytes[i] = byte(x.fold(rune(b)))
	}
	return string(bytes)
}
