package main

import "testing"

func TestASmallHeapGrowsMoreThanALargeOne(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 10: 400, 48: 100, 96: 20, 4096: 20} {
		if got := growthPercent(liveMiB << 20); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
