//go:build linux || darwin

package result

import (
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

// A limit on this process's file size fails a write part-way, as a full disk does.
func TestAFullDiskLeavesNothing(t *testing.T) {
	store, table := newStore(t), kilobytes(200)
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	signal.Ignore(syscall.SIGXFSZ)
	rows := uint64(len(JSON.Text(table)))
	for _, room := range []uint64{100_000, rows - 10, rows + 10} { // in the rows, their last block, and the record
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: before.Max})
		_, err := put(store, table)
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)
		if err == nil || !strings.Contains(err.Error(), "Cannot store") || len(files(store)) > 0 {
			t.Errorf("with room for %d bytes: %v, left %v", room, err, files(store))
		}
	}
}
