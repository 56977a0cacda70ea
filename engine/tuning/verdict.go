package tuning

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"sqltoai/engine/plan"
)

// Verdict says whether to use a rewrite.
type Verdict string

// The verdicts.
const (
	Unsafe         Verdict = "UnsafeDueToDataMismatch"
	Recommended    Verdict = "Recommended"
	NotRecommended Verdict = "NotRecommended"
	Neutral        Verdict = "Neutral"
)

// Benchmark is the judgement of a candidate, B, against a baseline, A.
type Benchmark struct {
	Database string  `json:"database"`
	Verdict  Verdict `json:"verdict"`
	Summary  string  `json:"summary"`
	// Comparison is nil when equivalence is unchecked. The summary then says why, and nothing is recommended.
	Comparison *Comparison  `json:"comparison"`
	A          *Measurement `json:"performance_a"`
	B          *Measurement `json:"performance_b"`
	Deltas     Deltas       `json:"deltas"`
	// Removed and Added are the findings that only A's plan has, and only B's. Both are empty without both plans.
	Removed []plan.Warning `json:"findings_removed"`
	Added   []plan.Warning `json:"findings_added"`
}

// Deltas sets the medians side by side.
type Deltas struct {
	CPU           Delta `json:"cpu_time"`
	Elapsed       Delta `json:"elapsed_time"`
	LogicalReads  Delta `json:"logical_reads"`
	PhysicalReads Delta `json:"physical_reads"`
}

// Delta is negative where the candidate needs less. What cannot be worked out is nil.
type Delta struct {
	Baseline   *float64 `json:"baseline_value"`
	Candidate  *float64 `json:"candidate_value"`
	Absolute   *float64 `json:"absolute_delta"`
	Percentage *float64 `json:"percentage_delta"`
}

func deltaOf(a, b *float64) Delta {
	d := Delta{Baseline: a, Candidate: b}
	if a != nil && b != nil {
		if d.Absolute = rounded(*b - *a); *a != 0 {
			d.Percentage = new(math.Round((*b-*a) / *a * 1000) / 10)
		}
	}
	return d
}

// Evidence is all that was learned of two queries.
type Evidence struct {
	A, B         *Measurement
	RunsA, RunsB []Run
	Comparison   *Comparison
	Unchecked    string // why there is no Comparison, in a sentence
	// Same is set when the two are one query with the same parameters.
	Same bool
}

// Judge gives the verdict.
func Judge(e Evidence) *Benchmark {
	a, b := e.A.Metrics, e.B.Metrics
	result := &Benchmark{
		Database: e.A.Database, Comparison: e.Comparison, A: e.A, B: e.B, Removed: []plan.Warning{}, Added: []plan.Warning{},
		Deltas: Deltas{
			CPU: deltaOf(a.CPU, b.CPU), Elapsed: deltaOf(a.Elapsed, b.Elapsed),
			LogicalReads: deltaOf(a.LogicalReads, b.LogicalReads), PhysicalReads: deltaOf(a.PhysicalReads, b.PhysicalReads),
		},
	}
	if e.A.Plan != nil && e.B.Plan != nil {
		removed, added := plan.Diff(e.A.Warnings, e.B.Warnings)
		result.Removed, result.Added = append(result.Removed, removed...), append(result.Added, added...)
	}
	result.Verdict, result.Summary = e.verdict()
	if figures := result.Deltas.String(); figures != "" {
		result.Summary += " " + figures
	}
	if c := e.Comparison; c != nil && c.IsEqual && len(c.Notes) > 0 {
		result.Summary += " " + strings.Join(c.Notes, " ")
	}
	return result
}

func (e Evidence) verdict() (Verdict, string) {
	sign, speed := e.speed()
	c := e.Comparison
	switch {
	case e.Same && c != nil && !c.IsEqual:
		return Neutral, "The two are the same query, and it does not return the same rows each time."
	case e.Same:
		return Neutral, "The two are the same query."
	case c != nil && !c.IsEqual:
		return Unsafe, "Do not use the candidate: " + c.mismatch()
	case c == nil && sign < 0:
		return NotRecommended, speed + " Equivalence is unchecked: " + e.Unchecked
	case c == nil:
		return Neutral, "Equivalence is unchecked, so nothing can be recommended: " + e.Unchecked + " " + speed
	case c.RowCountA == 0:
		return Neutral, "There is no verdict without rows."
	}
	return [...]Verdict{NotRecommended, Neutral, Recommended}[sign+1], "The rows are the same. " + speed
}

// speed returns +1 where the candidate is surely the better, -1 where it is surely the worse, and that in words.
func (e Evidence) speed() (int, string) {
	switch a, b := e.A.AtLeastSeconds, e.B.AtLeastSeconds; {
	case a > 0 && b > 0:
		return 0, fmt.Sprintf("Each takes at least %g seconds.", a)
	case a > 0:
		return 0, fmt.Sprintf("The baseline takes at least %g seconds, and the candidate %s ms.", a, spell(*e.B.Metrics.Elapsed))
	case b > 0:
		words := fmt.Sprintf("The candidate takes at least %g seconds, and the baseline %s ms.", b, spell(*e.A.Metrics.Elapsed))
		if *e.A.Metrics.MaxElapsed > b*1000/2 {
			return 0, words
		}
		return -1, words
	}
	t := trendsOf(e.RunsA, e.RunsB)
	sign := t.decide()
	worseOrBetter := func(worse, better string) (int, string) {
		if sign < 0 {
			return sign, "The candidate " + worse + "."
		}
		return sign, "The candidate " + better + "."
	}
	switch {
	case sign != 0 && t.elapsed.sure:
		return worseOrBetter("is slower", "is faster")
	case sign != 0 && t.cpu.sure:
		return worseOrBetter("needs more CPU", "needs less CPU")
	case sign != 0:
		return worseOrBetter("reads more pages, though it is not measurably slower", "reads fewer pages, though it is not measurably faster")
	case t.elapsed.sure || t.cpu.sure || t.reads.sure:
		return 0, "What the candidate gains in one figure it loses in another."
	case t.elapsed.sign != 0 || t.cpu.sign != 0:
		return 0, "It is too close to call: the runs vary too much. More execution_runs, or a quieter moment, may decide it."
	}
	return 0, fmt.Sprintf("It is too close to call: the times are within %g%% or %d ms of each other, or within the noise.", floorShare*100, floorMS)
}

// String lists the figures that both queries have.
func (d Deltas) String() string {
	var parts []string
	add := func(name, unit string, d Delta) {
		if d.Absolute != nil {
			parts = append(parts, name+" "+spell(*d.Baseline)+" to "+spell(*d.Candidate)+unit)
		}
	}
	add("elapsed", " ms", d.Elapsed)
	add("CPU", " ms", d.CPU)
	add("logical reads", "", d.LogicalReads)
	if len(parts) == 0 {
		return ""
	}
	return "Medians: " + strings.Join(parts, ", ") + "."
}

func spell(x float64) string {
	if x >= 100 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
