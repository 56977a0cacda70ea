// Package spell finds what a mistyped name may have meant, and words the advice.
package spell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the work of Near; SQL Server's names have at most 128 characters.
const longestName = 512

// Near returns at most limit candidates that a mistyped name may have meant, best first.
func Near(name string, candidates []string, limit int) []string {
	if len(name) > longestName {
		return nil
	}
	type match struct {
		name     string
		distance int
	}
	name = strings.ToLower(name)
	tolerance := max(2, len(name)/3)
	var matches []match
	for _, candidate := range candidates {
		folded := strings.ToLower(candidate)
		distance := max(len(folded)-len(name), len(name)-len(folded))
		if distance <= tolerance {
			distance = levenshtein.ComputeDistance(name, folded) // it allocates nothing, and there may be thousands
		}
		if distance <= tolerance || len(name) > 2 && strings.Contains(folded, name) {
			matches = append(matches, match{candidate, distance})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var names []string
	for _, m := range matches {
		if len(names) < limit && !slices.Contains(names, m.name) {
			names = append(names, m.name)
		}
	}
	return names
}

// Nearest returns the candidate that word most likely means, or "" when none is near.
func Nearest(word string, candidates []string) string {
	for _, nearest := range Near(word, candidates, 1) {
		return nearest
	}
	return ""
}

// Hint returns a sentence that names the nearest candidate or, if there is none, all of them.
func Hint(word string, candidates []string) string {
	return Suggest(Near(word, candidates, 1), "Use one of: "+strings.Join(candidates, ", ")+".")
}

// Suggest returns the question that offers the nearest names or, if there are none, the other advice.
func Suggest(nearest []string, otherwise string) string {
	if len(nearest) == 0 {
		return otherwise
	}
	return "Did you mean " + strings.Join(nearest, " or ") + "?"
}
