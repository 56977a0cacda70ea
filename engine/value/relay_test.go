package value

import (
	"errors"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// feed reuses its row, as backends do. It returns how many rows it sent.
func feed(sink Sink, rows int, text string) (sent int, err error) {
	row := make([]Value, 2)
	for err = sink.Begin(make([]Column, len(row))); err == nil && sent < rows; sent++ {
		row[0], row[1] = OfInt(int64(sent)), OfText(text)
		err = sink.Row(row)
	}
	return sent, err
}

func TestARelayChangesNothingButTheTiming(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, limit := rapid.IntRange(0, 3000).Draw(t, "rows"), rapid.IntRange(1, 3000).Draw(t, "limit")
		ahead := rapid.SampledFrom([]int{0, limit, math.MaxInt}).Draw(t, "ahead")
		table := &Table{Limit: limit}
		relay := NewRelay(table, ahead)
		sent, err := feed(relay, rows, strings.Repeat("x", rapid.SampledFrom([]int{1, 100_000}).Draw(t, "size")))
		if err = errors.Join(err, relay.Close()); errors.Is(err, ErrEnough) != (rows > limit) || len(table.Rows) != min(rows, limit) {
			t.Fatalf("%d rows, %v", len(table.Rows), err)
		}
		if ahead <= limit && sent > limit+1 {
			t.Fatalf("read %d rows", sent)
		}
		for i, row := range table.Rows {
			if row[0].Int() != int64(i) {
				t.Fatalf("row %d is %v", i, row[0])
			}
		}
	})
}

type panicsLate struct{ Table }

func (p *panicsLate) Row(row []Value) error {
	if row[0].Int() == 100 {
		panic("late")
	}
	return nil
}

func TestARelayPanicsOnItsCallersGoroutine(t *testing.T) {
	for _, rows := range []int{101, 100_000} {
		func() {
			defer func() {
				if got := recover(); got != "late" {
					t.Errorf("%d rows: recovered %v", rows, got)
				}
			}()
			relay := NewRelay(&panicsLate{}, math.MaxInt)
			defer relay.Close()
			_, _ = feed(relay, rows, "")
		}()
	}
}
