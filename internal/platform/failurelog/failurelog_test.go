package failurelog_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lockstock/internal/platform/failurelog"
)

func TestEachFailureIsLoggedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lines strings.Builder
		log := failurelog.New(slog.New(slog.NewTextHandler(&lines, nil)), "sweep")
		want := func(text string, times int) {
			t.Helper()
			if got := strings.Count(lines.String(), text); got != times {
				t.Errorf("%q is logged %d times, want %d:\n%s", text, got, times, &lines)
			}
		}
		for range 90 {
			log.Report(errors.New("lasting"))
			log.Report(nil)
			time.Sleep(time.Second)
		}
		for i := range 100 {
			log.Report(fmt.Errorf("passing %d", i))
		}
		want("lasting", 2)
		want("passing", 4)
		want("recovered", 0)

		time.Sleep(2 * time.Minute)
		log.Report(nil)
		log.Report(nil)
		want("recovered", 1)
	})
}
