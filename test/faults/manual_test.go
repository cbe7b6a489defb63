package faults

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"

	"lockstock/internal/metrics"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// namesIn returns what the pattern's group matches in the text, sorted and once each.
func namesIn(text, pattern string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// metricNames asks for descriptions, since a scrape leaves out a metric whose labels have had no value yet.
func metricNames() []string {
	descriptions := make(chan *prometheus.Desc)
	go func() {
		metrics.New().Registry.Describe(descriptions)
		close(descriptions)
	}()
	var all strings.Builder
	for description := range descriptions {
		all.WriteString(description.String())
	}
	return namesIn(all.String(), `fqName: "(lockstock_\w+)"`)
}

func TestTheManualHasARowForEveryMetricAndAlert(t *testing.T) {
	manual := apptest.ReadFile(t, "docs/operations.md")
	if diff := cmp.Diff(metricNames(), namesIn(manual, "(?m)^\\| `(lockstock_\\w+)`")); diff != "" {
		t.Errorf("metrics (-exported +in the manual):\n%s", diff)
	}
	if diff := cmp.Diff(namesIn(apptest.ReadFile(t, "configs/alerts.yml"), `alert: (\w+)`), namesIn(manual, "(?m)^\\| `(Lockstock\\w+)`")); diff != "" {
		t.Errorf("alerts (-shipped +in the manual):\n%s", diff)
	}
}

func TestAlertsUseMetricsThatExist(t *testing.T) {
	exported := metricNames()
	for _, name := range namesIn(apptest.ReadFile(t, "configs/alerts.yml"), `(lockstock_\w+)`) {
		if !slices.Contains(exported, strings.TrimSuffix(name, "_bucket")) {
			t.Errorf("%s is not exported", name)
		}
	}
}

func TestAlertsFireOnTroubleAndOnlyThen(t *testing.T) {
	promtool := exec.Command(testenv.Program(t, "promtool"), "test", "rules", "testdata/alerts_test.yml")
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
