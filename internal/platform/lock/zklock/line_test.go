package zklock

import "testing"

func TestAWaiterWatchesOnlyTheNodeThatBlocksIt(t *testing.T) {
	line := []string{"read-0000000005", "write-0000000003", "read-0000000001", "write-0000000006", "read-0000000004", "read-0000000002"}
	for own, want := range map[string]string{
		"read-0000000001":  "",
		"read-0000000002":  "",
		"write-0000000003": "read-0000000002",
		"read-0000000004":  "write-0000000003",
		"read-0000000005":  "write-0000000003",
		"write-0000000006": "read-0000000005",
	} {
		if got := blocker(line, own); got != want {
			t.Errorf("%s is blocked by %q, want %q", own, got, want)
		}
	}
}

func TestTheLineKeepsItsOrderWhenTheCounterWraps(t *testing.T) {
	first, second := "write-2147483647", "write--2147483648"
	if line := []string{second, first}; blocker(line, first) != "" || blocker(line, second) != first {
		t.Errorf("%s does not come before %s", first, second)
	}
}
