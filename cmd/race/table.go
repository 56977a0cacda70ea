package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// line is one kind of work, and what each lane took for it. Less is better.
type line struct {
	work, unit string
	target     float64 // the least ratio of the read-only peer's median to ours; 0 for none
	samples    [lanes][]float64
}

// table returns the lines as Markdown. The ratio of the means is there because a median hides rare, long pauses.
func table(lines []line) string {
	var out strings.Builder
	fmt.Fprintf(&out, "| Work | %s | Ratio | Target | Ratio of means | Ratio to default |\n", strings.Join(laneNames[:], " | "))
	out.WriteString("|---" + strings.Repeat("|--:", lanes+4) + "|\n")
	for _, l := range lines {
		cells := []string{l.work}
		for _, samples := range l.samples {
			cells = append(cells, figure(median(samples), " "+l.unit))
		}
		ours, peer := l.samples[ourLane], l.samples[readOnlyPeerLane]
		ratio, target := median(peer)/median(ours), ""
		if l.target > 0 {
			target = fmt.Sprintf("%gx", l.target)
		}
		if ratio < l.target {
			target += ", **missed**"
		}
		cells = append(cells, figure(ratio, "x"), target, figure(mean(peer)/mean(ours), "x"),
			figure(median(l.samples[defaultPeerLane])/median(ours), "x"))
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	return out.String()
}

// figure writes about three digits of a measurement, and nothing for one that was not made.
func figure(x float64, unit string) string {
	if math.IsNaN(x) || x == 0 {
		return ""
	}
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Floor(math.Log10(x))), 0), 2), 64) + unit
}

func median(samples []float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func mean(samples []float64) (average float64) {
	for _, x := range samples {
		average += x / float64(len(samples))
	}
	return average
}
