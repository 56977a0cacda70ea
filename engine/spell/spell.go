// Package spell finds what a mistyped name was meant to be.
package spell

import "strings"

// Nearest returns the candidate that word most likely means, ignoring case, spaces, hyphens and underscores.
// It returns "" when none is near enough to be a slip or a shortening.
func Nearest(word string, candidates []string) string {
	typed := squeeze(word)
	best, bestCost := "", 0
	for _, candidate := range candidates {
		if cost, near := compare(typed, squeeze(candidate)); near && (best == "" || cost < bestCost) {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// Hint returns a sentence that names the nearest candidate or, if there is none, all of them.
func Hint(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "Did you mean " + nearest + "?"
	}
	return "Use one of: " + strings.Join(candidates, ", ") + "."
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

func squeeze(name string) string { return separators.Replace(strings.ToLower(name)) }

// compare allows one slip in three letters. A name that holds the other is near too, but ranks behind slips.
func compare(typed, candidate string) (cost int, near bool) {
	const behindSlips = 100
	a, b := []rune(typed), []rune(candidate)
	allowed, gap := max(1, min(len(a), len(b))/3), max(len(a)-len(b), len(b)-len(a))
	if gap <= allowed {
		if edits := distance(a, b); edits <= allowed {
			return edits, true
		}
	}
	holds := strings.Contains(candidate, typed) || strings.Contains(typed, candidate)
	return behindSlips + gap, holds && min(len(a), len(b)) >= 3
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			current[j+1] = min(replace, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
