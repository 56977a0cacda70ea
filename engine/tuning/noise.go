package tuning

import (
	"cmp"
	"math"
)

// The floors. A smaller difference is not worth a change, however surely it was measured.
const (
	floorShare = 0.15 // of the larger figure
	floorMS    = 1
	// countedFloorMS holds where a thread's own clock and exact counters show the same gain.
	countedFloorMS = 0.1
	floorReads     = 100
	// Reads are only a sign of cost, so they have to differ by more.
	floorReadsShare = 0.3
)

// sureRanks is the z-score of a rank-sum test that chance gives once in a thousand trials. Seven runs each, all of
// one query's quicker than all of the other's, just reach it.
const sureRanks = 3.1

// trend is how the candidate compares with the baseline in one figure.
type trend struct {
	sign   int     // +1 where the candidate needs less by more than the floor, -1 where it needs more, else 0
	sure   bool    // and that is beyond the noise
	factor float64 // between the medians, from 1
}

// trends are the figures that a verdict rests on.
type trends struct{ elapsed, cpu, reads trend }

func trendsOf(a, b []Run) trends {
	if len(a) == 0 || len(b) == 0 {
		return trends{}
	}
	var t trends
	// SQLite counts a page each time that it is looked at, so a quick seek may have more reads than a slow scan.
	work := trendOf(sampleOf(a, stepsOf), sampleOf(b, stepsOf), floorReadsShare, 0).sign
	if a[0].Counters == nil {
		readsA, readsB := sampleOf(a, logicalOf), sampleOf(b, logicalOf)
		t.reads = trendOf(readsA, readsB, floorReadsShare, floorReads)
		t.reads.sure, work = t.reads.sign != 0 && gap(readsA, readsB) > 0, t.reads.sign
	}
	elapsed := withCompile(elapsedOf, func(t *Times) float64 { return t.Elapsed })
	if sampleOf(a, elapsed) == nil || sampleOf(b, elapsed) == nil {
		elapsed = wallOf
	}
	cpu := withCompile(cpuOf, func(t *Times) float64 { return t.CPU })
	ownThread, floor := a[0].Counters != nil && a[0].CPU != nil, float64(floorMS)
	if ownThread && work != 0 && work == trendOf(sampleOf(a, cpu), sampleOf(b, cpu), floorShare, countedFloorMS).sign {
		floor = countedFloorMS
	}
	t.elapsed = timeTrend(sampleOf(a, elapsed), sampleOf(b, elapsed), floor, work)
	t.cpu = timeTrend(sampleOf(a, cpu), sampleOf(b, cpu), max(floor, a[0].CPUStep), work)
	if len(a) == 1 && a[0].Cold && t.elapsed.sign != work && t.elapsed.sign != t.cpu.sign {
		t.elapsed.sure = false
	}
	if ownThread && t.elapsed.sign != t.cpu.sign {
		t.elapsed = trend{} // one thread of our own waits only for other programs
	}
	return t
}

// withCompile adds the time to compile, which a query that is compiled for each run pays each time.
func withCompile(of figure, part func(*Times) float64) figure {
	return func(r Run) *float64 {
		if x := of(r); x != nil {
			return new(*x + part(cmp.Or(r.Compile, &Times{})))
		}
		return nil
	}
}

func stepsOf(r Run) *float64 {
	if r.Counters == nil {
		return nil
	}
	return new(float64(r.Counters.Steps))
}

// trendOf asks for the floor between the medians and between the best runs, which other work disturbs least.
func trendOf(a, b sample, share, least float64) trend {
	if a == nil || b == nil {
		return trend{}
	}
	signAt := func(q float64) int {
		x, y := a.quantile(q), b.quantile(q)
		if saved := math.Abs(x - y); saved <= least || saved < share*max(x, y) {
			return 0
		}
		return cmp.Compare(x, y)
	}
	sign := signAt(0.5)
	if sign == 0 || sign != signAt(0) {
		return trend{}
	}
	x, y := a.quantile(0.5), b.quantile(0.5)
	return trend{sign: sign, factor: max(x, y) / max(min(x, y), least, math.SmallestNonzeroFloat32)}
}

// timeTrend is trendOf for times. work is the sign of the counters, which have no noise.
func timeTrend(a, b sample, least float64, work int) trend {
	t := trendOf(a, b, floorShare, least)
	if t.sign != 0 {
		t.sure = float64(t.sign)*rankScore(a, b) >= sureRanks || farApart(a, b, work == t.sign)
	}
	return t
}

// rankScore is the z-score of the Mann-Whitney test. It is positive where a tends to be the larger.
func rankScore(a, b sample) float64 {
	lead := 0
	for _, x := range a {
		for _, y := range b {
			lead += cmp.Compare(x, y)
		}
	}
	n, m := float64(len(a)), float64(len(b))
	return float64(lead) / 2 / math.Sqrt(n*m*(n+m+1)/12)
}

// farApart decides for too few runs to rank. A short gap needs the counters to agree, since a busy machine alone
// can stall a run for that long. Where they do, a smaller factor is enough.
func farApart(a, b sample, countersAgree bool) bool {
	const (
		fewRuns         = 3
		stallMS         = 250
		spreadsApart    = 2
		factorIfFewer   = 3
		factorIfCounted = 1.3
	)
	between := gap(a, b)
	if between <= 0 || between < stallMS && !countersAgree {
		return false
	}
	quicker := min(a.quantile(1), b.quantile(1))
	switch {
	case countersAgree && between >= (factorIfCounted-1)*quicker:
		return true
	case min(len(a), len(b)) < fewRuns:
		return between >= (factorIfFewer-1)*quicker
	}
	return between >= spreadsApart*max(a.quantile(1)-a[0], b.quantile(1)-b[0]) || between >= factorIfFewer*quicker
}

// gap is the distance between two samples. It is not positive where they overlap.
func gap(a, b sample) float64 { return max(a[0]-b.quantile(1), b[0]-a.quantile(1)) }

// decide returns the sign of the verdict. Elapsed time comes first, then CPU, then reads: a figure counts unless
// an earlier one leans the other way, or CPU loses by a greater factor than elapsed time gains.
func (t trends) decide() int {
	switch {
	case t.elapsed.sure && t.cpu.sign == -t.elapsed.sign && t.cpu.factor > t.elapsed.factor:
		return 0
	case t.elapsed.sure:
		return t.elapsed.sign
	case t.cpu.sure && t.elapsed.sign != -t.cpu.sign:
		return t.cpu.sign
	case t.reads.sure && t.elapsed.sign != -t.reads.sign && t.cpu.sign != -t.reads.sign:
		return t.reads.sign
	}
	return 0
}

// Undecided reports whether more runs could settle a verdict: the times differ, but not yet beyond the noise.
func Undecided(a, b []Run) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	t := trendsOf(a, b)
	if t.decide() != 0 || t.elapsed.sure {
		return false
	}
	x, y := sampleOf(a, wallOf), sampleOf(b, wallOf)
	return t.elapsed.sign != 0 || t.cpu.sign != 0 || math.Abs(x[0]-y[0]) > max(floorMS, floorShare*max(x[0], y[0]))
}
