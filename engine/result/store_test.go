package result

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

func storeIn(folder string) Store {
	return Store{Folder: folder, Lifetime: time.Hour, MaxResultBytes: 4 << 30, QuotaBytes: 4 << 30}
}

func newStore(t testing.TB) Store { return storeIn(filepath.Join(t.TempDir(), "results")) }

func put(store Store, table *value.Table) (*Stored, error) {
	draft, err := store.Create()
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	if err := send(table, draft); err != nil && !errors.Is(err, value.ErrEnough) {
		return nil, err
	}
	return draft.Commit(Origin{Database: "Erp"}, table.Truncated)
}

func mustPut(t testing.TB, store Store, table *value.Table) *Stored {
	t.Helper()
	stored, err := put(store, table)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stored.Close() })
	return stored
}

// kilobytes returns a table with that many rows of about a kilobyte.
func kilobytes(rows int) *value.Table {
	return texts(slices.Repeat([]string{strings.Repeat("x", 1000)}, rows)...)
}

func files(store Store) []string {
	paths, _ := filepath.Glob(filepath.Join(store.Folder, "*"))
	return paths
}

func TestExportIsTheInlineText(t *testing.T) {
	for _, table := range []*value.Table{sample(), texts(), kilobytes(300)} {
		stored := mustPut(t, newStore(t), table)
		for _, format := range formats {
			var out strings.Builder
			if err := stored.Export(t.Context(), &out, format); err != nil || out.String() != format.Text(table) {
				t.Errorf("%s: %.200s, %v", format, &out, err)
			}
		}
		digest := sha256.Sum256([]byte(JSON.Text(table)))
		if stored.SHA256 != hex.EncodeToString(digest[:]) || stored.ByteCount != int64(len(JSON.Text(table))) {
			t.Errorf("%+v", stored.Info)
		}
		if rows, err := stored.Rows(0, 0); err != nil || !reflect.DeepEqual(rows, table.Rows) || !slices.Equal(stored.Columns, table.Columns) {
			t.Errorf("%v %.5v, %v", stored.Columns, rows, err)
		}
	}
}

func TestPagesAndChunksHoldEverythingOnce(t *testing.T) {
	store := newStore(t)
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(awkwardText().Draw(t, "piece"), rapid.SampledFrom([]int{1, 1, 50, 4000}).Draw(t, "times"))
		})
		cells := rapid.SliceOfN(cell, 0, 12).Draw(t, "cells")
		stored, err := put(store, texts(cells...))
		if err != nil {
			t.Fatal(err)
		}
		defer stored.Close()
		options := ReplyOptions{MaxBytes: rapid.IntRange(1024, 40000).Draw(t, "bytes"), MaxRows: rapid.IntRange(1, 9).Draw(t, "rows")}
		whole := readChunks(t, stored, 8*options.MaxBytes)
		if whole != JSON.Text(texts(cells...)) {
			t.Fatal("the chunks differ from the result")
		}
		if got := readPages(t, stored, options, whole); !slices.Equal(got, cells) {
			t.Fatalf("%d rows, want %d", len(got), len(cells))
		}
		if text, err := stored.Describe(options); err != nil || len(text) > options.MaxBytes || !json.Valid([]byte(text)) {
			t.Fatalf("%s, %v", text, err)
		}
	})
}

func readChunks(t *rapid.T, stored *Stored, size int) (whole string) {
	for int64(len(whole)) < stored.ByteCount {
		chunk, err := stored.Chunk(int64(len(whole)), size)
		if err != nil || chunk == "" || len(chunk) > size || !utf8.ValidString(chunk) {
			t.Fatalf("a chunk of %d bytes, %v", len(chunk), err)
		}
		whole += chunk
	}
	return whole
}

func readPages(t *rapid.T, stored *Stored, options ReplyOptions, whole string) (cells []string) {
	for p := (page{HasMore: true}); p.HasMore; {
		text, clipped, err := stored.Page(p.NextOffset, options)
		if p = (page{}); err != nil || len(text) > options.MaxBytes || json.Unmarshal([]byte(text), &p) != nil {
			t.Fatalf("a page of %d bytes, %v", len(text), err)
		}
		if clipped {
			p.Rows = []byte("[" + whole[p.ClippedRow.Offset:][:p.ClippedRow.Length] + "]")
		}
		var rows [][]any
		if err := json.Unmarshal(p.Rows, &rows); err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			cells = append(cells, row[1].(string))
		}
	}
	return cells
}

func TestBadOffsets(t *testing.T) {
	table := texts("山")
	stored := mustPut(t, newStore(t), table)
	_, _, pastRows := stored.Page(2, ReplyOptions{MaxRows: 1})
	_, pastBytes := stored.Chunk(stored.ByteCount+1, 10)
	_, inside := stored.Chunk(int64(strings.Index(JSON.Text(table), "山"))+1, 10)
	for _, err := range []error{pastRows, pastBytes, inside} {
		if !fault.Is(err, fault.BadArgument) {
			t.Errorf("got %v", err)
		}
	}
	if chunk, err := stored.Chunk(stored.ByteCount, 10); chunk != "" || err != nil {
		t.Errorf("at the end: %q, %v", chunk, err)
	}
}

func TestAWideResultIsStillDescribed(t *testing.T) {
	table := &value.Table{Columns: make([]value.Column, 1000), Rows: [][]value.Value{make([]value.Value, 1000)}}
	stored, options := mustPut(t, newStore(t), table), ReplyOptions{MaxBytes: 2000, MaxRows: 5}
	summary, _ := stored.Describe(options)
	text, clipped, _ := stored.Page(0, options)
	if len(summary) > 2000 || len(text) > 2000 || !clipped || !strings.Contains(summary, `"column_count":1000`) {
		t.Errorf("%s\n%s", summary, text)
	}
}

func TestCollectorMovesToTheStore(t *testing.T) {
	store := newStore(t)
	for rows, wantDraft := range map[int]bool{3: false, 50: true} {
		collector := Collector{RowLimit: 40, InlineBytes: 10_000, Store: &store}
		_ = send(kilobytes(rows), &collector)
		if collector.Draft != nil != wantDraft || collector.Table.Truncated != wantDraft {
			t.Fatalf("%d rows: %+v", rows, collector.Draft)
		}
		if wantDraft && (collector.Draft.record.RowCount != 40 || collector.Table.Rows != nil) {
			t.Errorf("%d rows were stored", collector.Draft.record.RowCount)
		}
		collector.Discard()
	}
	if len(files(store)) > 0 {
		t.Errorf("left %v", files(store))
	}
}

func TestSizeLimitTruncates(t *testing.T) {
	store := newStore(t)
	store.MaxResultBytes = 100_000
	stored := mustPut(t, store, kilobytes(200))
	if !stored.Truncated || !stored.Full || stored.ByteCount > 100_000 || stored.RowCount != 99 {
		t.Errorf("%+v", stored.Info)
	}
}

func TestQuotaEvictsTheOldestOfOurFiles(t *testing.T) {
	store := newStore(t)
	store.QuotaBytes = 250_000
	first := mustPut(t, store, kilobytes(100))
	first.Close()
	foreign := filepath.Join(store.Folder, "notes.jsonl")
	_ = os.WriteFile(foreign, make([]byte, 300_000), 0o600)
	_ = os.Chtimes(foreign, time.Unix(0, 0), time.Unix(0, 0))
	want := []string{mustPut(t, store, kilobytes(100)).Path, mustPut(t, store, kilobytes(100)).Path, foreign}
	if slices.Sort(want); !slices.Equal(files(store), want) {
		t.Errorf("left %v, want %v", files(store), want)
	}
	if _, err := store.Open(first.ID); !fault.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
}

func TestAShorterLifetimeHoldsAtOnce(t *testing.T) {
	store := newStore(t)
	stored := mustPut(t, store, sample())
	stored.Close()
	store.Lifetime = -time.Second
	if _, err := store.Open(stored.ID); !fault.Is(err, fault.NotFound) || len(files(store)) > 0 {
		t.Errorf("got %v, left %v", err, files(store))
	}
}

func TestExpiredRowsLeaveTheDiskUnasked(t *testing.T) {
	store := newStore(t)
	stored := mustPut(t, store, sample())
	stored.Close()
	_ = os.Chtimes(stored.Path, time.Time{}, time.Now().Add(-2*store.Lifetime))
	if store.SweepIfDue(); len(files(store)) > 0 {
		t.Errorf("left %v", files(store))
	}
}

func TestAnIDIsNeverAPath(t *testing.T) {
	store := newStore(t)
	id := mustPut(t, store, sample()).ID
	for _, bad := range []string{"", "../config.toml", "./" + id, "./" + id[2:], id + ".jsonl", id[:15] + "/" + id[16:]} {
		if _, err := store.Open(bad); !fault.Is(err, fault.BadArgument) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestLinksAreRefused(t *testing.T) {
	store := newStore(t)
	stored := mustPut(t, store, sample())
	linked, other := storeIn(store.Folder+"-link"), storeIn(t.TempDir())
	if err := errors.Join(os.Symlink(store.Folder, linked.Folder), os.Symlink(stored.Path, other.path(stored.ID))); err != nil {
		t.Skip("symbolic links cannot be made here:", err)
	}
	_, byFolder := linked.Open(stored.ID)
	_, create := linked.Create()
	_, byID := other.Open(stored.ID)
	_, byPath := other.OpenFile(other.path(stored.ID))
	for _, err := range []error{byFolder, create, byID, byPath} {
		if err == nil || !strings.Contains(err.Error(), "symbolic link") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDamageIsNeverRead(t *testing.T) {
	store := newStore(t)
	stored := mustPut(t, store, sample())
	whole, _ := os.ReadFile(stored.Path)
	path := filepath.Join(t.TempDir(), "copy")
	for at := range len(whole) - 1 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 1
		for _, data := range [][]byte{whole[:at], flipped} {
			_ = os.WriteFile(path, data, 0o600)
			broken, err := store.OpenFile(path)
			if err != nil {
				continue
			}
			var out strings.Builder
			if rows, _ := broken.Rows(0, 0); broken.Export(t.Context(), &out, JSON) == nil || out.Len() > 0 || rows != nil {
				t.Errorf("damage at byte %d went unnoticed", at)
			}
			broken.Close()
		}
	}
}

// Results that an earlier release stored must open in every later one.
func TestVersion1Opens(t *testing.T) {
	stored, err := openStored("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer stored.Close()
	rows, err := stored.Rows(0, 0)
	origin := Origin{"Erp", []Reached{{"Erp", "place", "rules"}}, []string{"T.id"}, []string{"T.Name"}, []string{"A notice."}}
	if err != nil || !reflect.DeepEqual(rows, sample().Rows) || !slices.Equal(stored.Columns, sample().Columns) || !reflect.DeepEqual(stored.Origin, origin) {
		t.Errorf("%v %v %+v, %v", stored.Columns, rows, stored.Origin, err)
	}
}
