//go:build linux || darwin

package sqlite

import (
	"time"

	"golang.org/x/sys/unix"
)

const hasThreadTime = true

// threadTime returns the CPU time of the calling thread.
func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // fails only for an unknown clock
	return time.Duration(t.Nano())
}
