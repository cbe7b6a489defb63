package database

import (
	"fmt"
	"slices"
	"strings"
)

// checkVersion refuses a server that lacks NOWAIT, SKIP LOCKED or CHECK constraints that are enforced.
// It would take orders, and then fail every payment.
func checkVersion(version string) error {
	product, oldest := "MySQL", []int{8, 0, 16}
	if strings.Contains(version, "MariaDB") {
		product, oldest = "MariaDB", []int{10, 6, 0}
	}
	have := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &have[0], &have[1], &have[2]) // what it cannot read stays 0
	if slices.Compare(have, oldest) < 0 {
		return fmt.Errorf("%s %s is too old: upgrade it to %d.%d.%d or later", product, version, oldest[0], oldest[1], oldest[2])
	}
	return nil
}
