package result

import (
	"fmt"
	"runtime"
	"testing"

	"sqltoai/engine/value"
)

var (
	orderColumns = []value.Column{
		{Name: "Id", Type: value.Type{Base: value.Int}}, {Name: "Name", Type: textType}, {Name: "Email", Type: textType},
		{Name: "Total", Type: value.Type{Base: value.Money}}, {Name: "Day", Type: value.Type{Base: value.Date}},
	}
	orderRow = []value.Value{
		value.OfInt(1234567), value.OfText("Xqvrel Tomwyk"), value.OfText("pqe.vnakrd@wuzmple.kom"),
		value.OfSpelling("1299.5000"), value.OfSpelling("2024-03-01"),
	}
)

func storeOrders(b *testing.B, store Store, rows int) *Stored {
	draft, err := store.Create()
	if err != nil {
		b.Fatal(err)
	}
	_ = draft.Begin(orderColumns)
	for range rows {
		if err := draft.Row(orderRow); err != nil {
			b.Fatal(err)
		}
	}
	stored, err := draft.Commit(Origin{}, false)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { stored.Close() })
	return stored
}

// BenchmarkStore shows that memory and the time of a page do not grow with the result. It writes 800 MB.
func BenchmarkStore(b *testing.B) {
	for _, rows := range []int{1_000_000, 10_000_000} {
		store := newStore(b)
		var stored *Stored
		b.Run(fmt.Sprint(rows, "/write"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				stored = storeOrders(b, store, rows)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "process-MB")
		})
		for name, offset := range map[string]int{"first": 0, "last": rows - 100} {
			b.Run(fmt.Sprint(rows, "/", name, "-page"), func(b *testing.B) {
				if stored == nil {
					stored = storeOrders(b, store, rows)
				}
				for b.Loop() {
					opened, err := store.Open(stored.ID)
					if err != nil {
						b.Fatal(err)
					}
					if _, _, err := opened.Page(offset, ReplyOptions{MaxBytes: 32768, MaxRows: 100}); err != nil {
						b.Fatal(err)
					}
					opened.Close()
				}
			})
		}
	}
}
