//go:build !linux && !darwin

package sqlite

import "time"

// Windows counts a thread's time in steps that are longer than most queries.
const hasThreadTime = false

func threadTime() time.Duration { return 0 }
