package budget

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sqltoai/engine/fault"
)

func fingerprint(text string) [16]byte {
	sum := sha256.Sum256([]byte(text))
	return [16]byte(sum[:])
}

// start stands for a process whose clock is *now.
func start(dir string, perHour int, now *time.Time) *Budget {
	b := New(dir, perHour, fingerprint)
	b.now = func() time.Time { return *now }
	return b
}

func guesses(texts ...string) (list []Guess) {
	for _, text := range texts {
		list = append(list, Guess{text, 1})
	}
	return list
}

func noon() *time.Time { return new(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range append(phrases, "pseudonym", "guesses_per_hour") {
		if !fault.Is(err, fault.WouldReveal) || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got %v, want a refusal with %q", err, phrase)
		}
	}
}

func TestRefusalSaysWhenGuessesReturn(t *testing.T) {
	dir, now := t.TempDir(), noon()
	b := start(dir, 3, now)
	check(t, b.Spend(guesses("Abel")))
	*now = now.Add(20 * time.Minute)
	check(t, b.Spend(guesses("Baum", "Cole", "Baum", "Abel")))
	wantRefusal(t, start(dir, 3, now).Spend(guesses("Dover")), "needs 1, and 0 of 3", "in 40 min, at 13:00 UTC")
	wantRefusal(t, b.Check(guesses("Dover", "Essen")), "in 60 min, at 13:20 UTC")
	wantRefusal(t, b.Spend([]Guess{{"Abel", 5}}), "more than a whole hour allows")
	wantRefusal(t, start(t.TempDir(), 0, now).Spend(guesses("Abel")), "0 of 0")
}

func TestAgainstAModel(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const perHour = 8
		dir, now, paid := t.TempDir(), noon(), map[Guess]time.Time{}
		processes := []*Budget{start(dir, perHour, now), start(dir, perHour, now)}
		guess := rapid.Custom(func(r *rapid.T) Guess {
			return Guess{rapid.StringMatching("[a-h]").Draw(r, "text"), rapid.SampledFrom([]int{1, 1, 1, 5}).Draw(r, "cost")}
		})
		for range 12 {
			*now = now.Add(time.Duration(rapid.IntRange(0, 30).Draw(r, "minutes")) * time.Minute)
			asked, after, used := rapid.SliceOfN(guess, 0, 4).Draw(r, "guesses"), map[Guess]time.Time{}, 0
			for _, g := range asked {
				after[g] = *now
			}
			for g, spent := range paid {
				if now.Sub(spent) < time.Hour {
					after[g] = spent
				}
			}
			for g := range after {
				used += g.Cost
			}
			spend := rapid.Bool().Draw(r, "spend")
			if err := processes[rapid.IntRange(0, 1).Draw(r, "process")].settle(asked, spend); (err == nil) != (used <= perHour) {
				r.Fatalf("with %d in use: %v", used, err)
			} else if err == nil && spend {
				paid = after
			}
		}
	})
}

func TestProcessesNeverOverspend(t *testing.T) {
	dir := t.TempDir()
	var granted atomic.Int32
	var group sync.WaitGroup
	for process := range 6 {
		group.Go(func() {
			b := New(dir, 50, fingerprint)
			for i := range 20 {
				if b.Spend(guesses(fmt.Sprint(process, "/", i))) == nil {
					granted.Add(1)
				}
			}
		})
	}
	if group.Wait(); granted.Load() != 50 {
		t.Errorf("%d guesses granted", granted.Load())
	}
}

func TestDamageNeverGrantsMore(t *testing.T) {
	dir, now := t.TempDir(), noon()
	b := start(dir, 2, now)
	check(t, b.Spend(guesses("Abel", "Baum")))
	intact, err := os.ReadFile(b.path)
	check(t, err)
	for at := range intact {
		flipped := append([]byte(nil), intact...)
		flipped[at] ^= 0x40
		for _, damaged := range [][]byte{intact[:at], flipped} {
			check(t, os.WriteFile(b.path, damaged, 0o600))
			check(t, os.Chtimes(b.path, *now, now.Add(time.Duration(at)*time.Hour))) // a time in the future too
			wantRefusal(t, start(dir, 2, now).Spend(guesses("Cole")), "damaged", "in 60 min")
		}
	}
	*now = now.Add(time.Hour)
	check(t, start(dir, 2, now).Spend(guesses("Cole")))
}

func TestFileOfVersionOneOpens(t *testing.T) {
	dir, now := t.TempDir(), noon()
	b := start(dir, 1, now)
	raw, err := hex.DecodeString("1c00000046dc4fb06df06ef6e0400d5c712f0e6f4115cb6100e258ddb801000001000000")
	check(t, err)
	check(t, os.WriteFile(b.path, append([]byte("sqltoai-guesses-v1\n"), append(raw, "left by a dying process"...)...), 0o600))
	check(t, b.Spend(guesses("Abel")))
	wantRefusal(t, b.Spend(guesses("Baum")), "0 of 1 per hour are left. Enough return in 60 min")
}

func TestFileStaysSmall(t *testing.T) {
	now := noon()
	b := start(t.TempDir(), 2, now)
	for i := range 1000 {
		*now = now.Add(time.Hour)
		check(t, b.Spend(guesses(fmt.Sprint(i))))
	}
	info, err := os.Stat(b.path)
	if check(t, err); info.Size() > 2*slack*entryBytes {
		t.Errorf("%d bytes", info.Size())
	}
}

func BenchmarkNewGuess(b *testing.B) {
	now := noon()
	budget := start(b.TempDir(), 200, now)
	for i := 0; b.Loop(); i++ {
		*now = now.Add(20 * time.Second)
		if err := budget.Spend(guesses(fmt.Sprint(i))); err != nil {
			b.Fatal(err)
		}
	}
}
