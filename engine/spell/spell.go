// Package spell words the advice for a mistyped key, argument or choice.
package spell

import (
	"strings"

	"sqltoai/engine/plain"
)

// Nearest returns the candidate that word most likely means, or "" when none is near.
func Nearest(word string, candidates []string) string {
	for _, nearest := range plain.Nearest(word, candidates, 1) {
		return nearest
	}
	return ""
}

// Hint returns a sentence that names the nearest candidate or, if there is none, all of them.
func Hint(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "Did you mean " + nearest + "?"
	}
	return "Use one of: " + strings.Join(candidates, ", ") + "."
}
