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
	cases      map[rune][]rune
	gaps       [8]gap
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
		register(translate.LeastWithPrefix, (*index).withPrefix, false), register(translate.GreatestWithPrefix, (*index).withPrefix, true),
		register(translate.LeastDate, (*index).dates, false), register(translate.GreatestDate, (*index).dates, true))
}

func (c *conn) index(tableArg, columnArg sqlite3.Value) (*index, error) {
	key := append(append(append(make([]byte, 0, 128), tableArg.RawText()...), 0), columnArg.RawText()...)
	if x := c.indexes[string(key)]; x != nil {
		return x, nil
	}
	table, name := tableArg.Text(), columnArg.Text()
	x := &index{spans: map[string]span{}, cases: map[rune][]rune{}}
	c.indexes[string(key)] = x
	collation, err := schema.IndexOrder(c.Conn, table, name)
	if x.noCase = collation == "NOCASE"; err != nil || collation != "BINARY" && !x.noCase {
		return x, err
	}
	name = "t." + translate.Quote(name)
	// The plus keeps SQLite from planning the statement anew for each value.
	x.next, err = c.prepare("SELECT " + name + " FROM main." + translate.Quote(table) + " AS t WHERE " + name + " >= +? ORDER BY 1 LIMIT 1")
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
	if found, known := x.spans[d.S]; known && d.Kind == eval.TextKind {
		return found, nil
	}
	found, err := x.starts(d, "!") // which follows the space
	if len(x.spans) == maxSpans {
		clear(x.spans)
	}
	if d.Kind == eval.TextKind {
		x.spans[d.S] = found
	}
	return found, err
}

// withPrefix bounds the stored texts that start with one, whatever their case.
func (x *index) withPrefix(d eval.Datum) (span, error) { return x.starts(d, "\xff") }

// starts bounds the stored texts that start with a spelling of one, and go on with less than end.
func (x *index) starts(d eval.Datum, end string) (span, error) {
	text := strings.TrimRight(d.S, " ")
	if x.next == nil || d.Kind != eval.TextKind || !utf8.ValidString(text) || utf8.RuneCountInString(text) > longestKey {
		return everything(), nil
	}
	w := walk{index: x, end: end, found: span{eval.Text("!"), eval.Text("")}} // which is empty
	for _, r := range text {
		w.candidate = append(w.candidate, x.casesOf(r)[0])
	}
	w.visit(0)
	return w.found, w.err
}

// casesOf returns the ways to write a character that the index tells apart, in its order.
func (x *index) casesOf(r rune) []rune {
	cases := x.cases[r]
	if cases == nil {
		cases = eval.Cases(r)
		for i := range cases {
			cases[i] = x.fold(cases[i])
		}
		slices.Sort(cases)
		cases = slices.Compact(cases)
		x.cases[r] = cases
	}
	return cases
}

// fold returns a character as the index orders it.
func (x *index) fold(r rune) rune {
	if x.noCase && r >= 'A' && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// gap says that no text is stored from one text up to the next that is, or up to the end.
type gap struct {
	from, next string
	last       bool
}

// gapAt returns the gap that starts at a text or holds it. The spellings that are not stored tend to fall into a few
// wide gaps, such as that of all lower-case keys, so the last ones used are kept.
func (x *index) gapAt(text string) (gap, error) {
	at := slices.IndexFunc(x.gaps[:], func(g gap) bool { return g != gap{} && g.from <= text && (g.last || text <= g.next) })
	if at < 0 {
		next, err := x.from(eval.Text(text))
		if err != nil {
			return gap{last: true}, err
		}
		at = len(x.gaps) - 1
		x.gaps[at] = gap{text, x.folded(next.S), next.Kind != eval.TextKind}
	}
	found := x.gaps[at]
	copy(x.gaps[1:], x.gaps[:at])
	x.gaps[0] = found
	return found, nil
}

// walk goes through the spellings of a text in the index's order, and skips all that start in a way that nothing stored does.
type walk struct {
	*index
	candidate []rune // the spelling that is being tried; from the depth of the visit on, the least one
	end       string
	found     span
	err       error
}

// visit tries the spellings that share the candidate's characters before depth.
func (w *walk) visit(depth int) {
	candidate := string(w.candidate)
	stored, err := w.gapAt(candidate)
	if w.err = errors.Join(w.err, err); stored.last {
		return
	}
	if strings.HasPrefix(stored.next, candidate) && stored.next[len(candidate):] < w.end {
		if w.found.greatest.S == "" {
			w.found.least = eval.Text(candidate)
		}
		w.found.greatest = eval.Text(candidate + w.end)
	}
	// A later spelling first differs at some character. Up to there, something stored must start as the candidate does.
	shared := 0
	for _, r := range stored.next {
		if shared == len(w.candidate) || r != w.candidate[shared] {
			break
		}
		shared++
	}
	for at := min(shared, len(w.candidate)-1); at >= depth; at-- {
		cases := w.casesOf(w.candidate[at])
		for _, w.candidate[at] = range cases[1:] {
			w.visit(at + 1)
		}
		w.candidate[at] = cases[0]
	}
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
