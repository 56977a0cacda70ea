// Package budget limits how many different guesses may meet masked values in any hour, over all processes.
package budget

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"sqltoai/engine/fault"
	"sqltoai/engine/filelock"
)

const window = time.Hour

// Guess is a constant that meets a masked value. Two guesses are the same when both fields are.
type Guess struct {
	Text string
	Cost int
}

// Budget is safe for concurrent use.
type Budget struct {
	path        string
	perHour     int
	fingerprint func(string) [16]byte
	now         func() time.Time

	mu sync.Mutex
	// paid says when the guesses last read were spent, so that a repeat touches no file.
	paid map[[16]byte]time.Time
}

// New returns the budget of a state folder. fingerprint is a keyed hash: no guess is stored as it is.
func New(stateDir string, perHour int, fingerprint func(string) [16]byte) *Budget {
	return &Budget{path: filepath.Join(stateDir, "guesses"), perHour: perHour, fingerprint: fingerprint, now: time.Now}
}

// Spend pays for the guesses that were not paid for in the last hour: for all of them, or, with an error, for none.
func (b *Budget) Spend(guesses []Guess) error { return b.settle(guesses, true) }

// Check returns the error that Spend would, and spends nothing.
func (b *Budget) Check(guesses []Guess) error { return b.settle(guesses, false) }

func (b *Budget) settle(guesses []Guess, spend bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.unpaid(guesses, b.now())) == 0 {
		return nil
	}
	return filelock.Do(b.path, func() error {
		now := b.now()
		book, err := readLedger(b.path, now)
		if err != nil {
			return err
		}
		b.paid = make(map[[16]byte]time.Time, len(book.live))
		for _, e := range book.live {
			b.paid[e.print] = e.spent
		}
		due := b.unpaid(guesses, now)
		switch {
		case len(due) == 0:
			return nil
		case total(book.live)+total(due) > int64(b.perHour):
			return b.refusal(book.live, total(due), now)
		case !spend:
			return nil
		}
		return book.add(due)
	})
}

func (b *Budget) unpaid(guesses []Guess, now time.Time) []entry {
	var due []entry
	listed := map[[16]byte]bool{}
	for _, guess := range guesses {
		if guess.Cost <= 0 {
			continue
		}
		print := b.fingerprint(strconv.Itoa(guess.Cost) + " " + guess.Text)
		if spent, ok := b.paid[print]; !listed[print] && (!ok || now.Sub(spent) >= window) {
			listed[print] = true
			due = append(due, entry{print, now, min(int64(guess.Cost), allGuesses)})
		}
	}
	return due
}

func total(entries []entry) (sum int64) {
	for _, e := range entries {
		sum += e.cost
	}
	return sum
}

func (b *Budget) refusal(live []entry, need int64, now time.Time) error {
	limit, used := int64(b.perHour), total(live)
	when := "That is more than a whole hour allows: use fewer constants."
	if need <= limit {
		slices.SortFunc(live, func(a, b entry) int { return a.spent.Compare(b.spent) })
		last := 0
		for left := used - live[0].cost; left+need > limit; left -= live[last].cost {
			last++
		}
		back := live[last].spent.Add(window)
		when = fmt.Sprintf("Enough return in %d min, at %s UTC.",
			(back.Sub(now)+time.Minute-1)/time.Minute, back.Add(time.Minute-1).UTC().Format("15:04"))
	}
	if used >= allGuesses {
		when = fmt.Sprintf("The record of guesses, %s, was damaged, so all count as spent. %s", b.path, when)
	}
	return fault.New(fault.WouldReveal, "Comparing masked values with new constants spends guesses: this query needs %d, and %d of "+
		"%d per hour are left. %s Instead, select the column and filter by a pseudonym from the result, which is free, as is a "+
		"constant used in the last hour. The owner can raise guesses_per_hour under [anonymizer].",
		need, max(limit-used, 0), limit, when)
}
