package stress

import (
	"strings"

	"sqltoai/engine/history"
)

// Only the terminal UI writes the history, so the test binary stands in for it when this names a state folder.
const historyVariable = "SQLTOAI_STRESS_HISTORY"

// addToHistory adds an entry so long that a history that is nearly full is cut down.
func addToHistory(folder string) {
	if err := history.Open(folder).Add(history.Entry{SQL: "SELECT 2 --" + strings.Repeat("-", 1<<20)}); err != nil {
		panic(err)
	}
}
