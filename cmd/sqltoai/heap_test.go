package main

import "testing"

func TestOnlyASmallHeapGrowsByMoreThanUsual(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 3 << 20: 400, 4 << 20: 300, 8 << 20: 100, 16 << 20: 100, 8 << 30: 100} {
		if got := growthPercent(live); got != want {
			t.Errorf("%d live bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
