package program_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lockstock/internal/shop"
	"lockstock/internal/teach/bench"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestBenchExitsWithOneWhenAnAuditFails(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "chart.svg")
	result := apptest.Run(t, nil, "bench", "--strategies", "none,atomic", "--gathering", "off", "--buyers", "200", "--stock", "50", "--tries", "1", "--duration", "0", "--svg", chart)
	for _, want := range []string{"SQLite", "BROKEN", "oversold by", "atomic, one by one", "sold_out 150"} {
		if result.Status != 1 || !strings.Contains(result.Stdout, want) {
			t.Errorf("got %+v, want status 1 and %q", result, want)
		}
	}
	if svg, err := os.ReadFile(chart); err != nil || !strings.Contains(string(svg), "BROKEN") {
		t.Errorf("the chart is %s, %v", svg, err)
	}
	for _, args := range [][]string{{"--buyers", "0"}, {"--strategies", "fast"}, {"--lines", "2"}, {"--url", "localhost"}, {"--gathering", "yes"},
		{"--greedy", "rude"}, {"--greedy-connections", "257", "--greedy", "pages"}, {"--greedy-connections", "8"}, {"--greedy", "all", "--tries", "1"}} {
		wantOneLine(t, apptest.Run(t, nil, append([]string{"bench"}, args...)...), 2, args[0])
	}
}

func TestBenchPrintsTheShareBesideEachGreedyBuyer(t *testing.T) {
	result := apptest.Run(t, nil, "bench", "--strategies", "redis", "--gathering", "on", "--instances", "1", "--buyers", "4", "--duration", "50ms",
		"--greedy", "made-up", "--greedy-connections", "1,3")
	for _, want := range []string{`made-up x1 +\d+ +\d+ +\d+\.\d\d +.*not_found \d+`, `made-up x3 +\d+ +\d+ +\d+\.\d\d `, `ok \(database\)`} {
		if result.Status != 0 || !regexp.MustCompile(want).MatchString(result.Stdout) {
			t.Errorf("got %+v, want %s", result, want)
		}
	}
}

func TestBenchVisitsARunningServerAndTidiesUp(t *testing.T) {
	dir := t.TempDir()
	demo := apptest.Demo(t, dir)
	visit := []string{"bench", "--url", demo.URL, "--buyers", "5", "--tries", "4", "--duration", "0", "--paid", "0.5", "--json"}
	for through, result := range map[string]apptest.Result{
		"database": apptest.Run(t, nil, append(visit, "--data", dir)...),
		"api":      apptest.Run(t, []string{"LOCKSTOCK_JWT_SECRET=" + demo.Secret}, visit...),
	} {
		var report bench.Report
		testenv.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
		if r := report.Results[0]; result.Status != 0 || r.Orders != 20 || !r.Audit.OK || r.Audit.Through != through {
			t.Errorf("got %+v", result)
		}
	}
	for _, sku := range apptest.Decode[shop.Page[shop.SKU]](demo.Admin().Do("GET", "/v1/skus", "")).Items {
		if sku.Reserved != 0 || sku.OnSale == strings.HasPrefix(sku.ID, "bench-") {
			t.Errorf("it left %+v", sku)
		}
	}
	wrongSecret := apptest.Run(t, []string{"LOCKSTOCK_JWT_SECRET=" + strings.Repeat("s", 32)}, visit...)
	if wrongSecret.Status != 1 || !strings.Contains(wrongSecret.Stderr, "another secret") {
		t.Errorf("got %+v", wrongSecret)
	}
}
