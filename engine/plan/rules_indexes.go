package plan

import (
	"cmp"
	"fmt"
	"slices"
)

func missingIndexes(a *analysis) {
	for _, wanted := range a.missingIndexes {
		table := wanted.table().String()
		reads := a.reads[table]
		stake := a.total * wanted.impact / 100
		if a.Basis == ByTime { // the server's percentage is of the estimated cost; the clock knows better
			stake = reads.ms
		}
		f := a.add(MissingIndex, reads.costliest, stake, "").about(table) // worded once near-duplicates are merged
		f.Impact, f.index, f.freeKeys = wanted.impact, &wanted.Index, len(wanted.Equality)
		if reads.costliest != nil && stake >= reads.costliest.own/2 {
			f.role = cause
		}
	}
}

func (f *finding) indexAdvice() string {
	advice := fmt.Sprintf("The optimizer wants an index on %s (%s), and expects it to cut the statement's cost by %.1f%%.",
		f.Object, list(f.index.keys()), f.Impact)
	if f.repeats > 0 {
		advice += " It also serves " + counted(float64(f.repeats), "similar request") + "."
	}
	return advice + " Compare it with the table's indexes before you create it: each one slows writes."
}

// mergeIndexes folds each missing index into a wider one that serves it, across all statements.
func mergeIndexes(findings []*finding) []*finding {
	const maxCompared = 32 // for each table, which keeps the work linear
	var wanted []*finding
	for _, f := range findings {
		if f.Type == MissingIndex {
			wanted = append(wanted, f)
		}
	}
	width := func(f *finding) int { return len(f.index.Equality) + len(f.index.Inequality) }
	slices.SortStableFunc(wanted, func(a, b *finding) int { return cmp.Compare(width(b), width(a)) })
	kept, folded := map[string][]*finding{}, map[*finding]bool{}
	for _, f := range wanted {
		others := kept[f.Object]
		i := slices.IndexFunc(others, func(wide *finding) bool { return wide.arrangedFor(f).serves(*f.index) })
		if i >= 0 {
			others[i].absorb(f)
			folded[f] = true
		} else if len(others) < maxCompared {
			kept[f.Object] = append(others, f)
		}
	}
	return slices.DeleteFunc(findings, func(f *finding) bool { return folded[f] })
}

// arrangedFor returns the index of f with the equality columns of other first, where the order is still free.
func (f *finding) arrangedFor(other *finding) Index {
	index := *f.index
	free := index.Equality[:min(f.freeKeys, len(index.Equality))]
	if first := distinct(other.index.Equality, free); len(first) == len(free) {
		index.Equality = distinct(first, index.Equality)
	}
	return index
}

// absorb makes the index of f serve other too. The graver of the two gives the place and the figures.
func (f *finding) absorb(other *finding) {
	index, repeats, freeKeys := f.arrangedFor(other), f.repeats+1, min(f.freeKeys, other.freeKeys)
	index.Include = append(index.Include, other.index.Include...)
	if other.stake > f.stake {
		*f = *other
	}
	f.index, f.repeats, f.freeKeys = &index, repeats, freeKeys
}

func unmatchedIndexes(a *analysis) {
	for _, index := range a.unmatchedIndexes {
		reads := a.reads[index.String()]
		a.add(UnmatchedIndex, reads.costliest, reads.ms,
			"The filtered index %s on %s cannot be used, because the query has a parameter where the index has a constant. "+
				"Write the constant in the query, or add OPTION (RECOMPILE).", index.Index, index).about(index.String())
	}
}
