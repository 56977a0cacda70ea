package plain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the work of Nearest; SQL Server's names have at most 128 characters.
const longestName = 512

// Nearest returns at most limit candidates that a mistyped name may have meant, best first.
func Nearest(name string, candidates []string, limit int) []string {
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
			distance = levenshtein.ComputeDistance(name, folded)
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
