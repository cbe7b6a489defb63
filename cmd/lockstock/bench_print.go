package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"lockstock/internal/teach/bench"
)

// benchProgress writes a line at each phase, and each second while selling.
func benchProgress(out io.Writer) func(bench.Progress) {
	var last bench.Progress
	return func(p bench.Progress) {
		if p.Phase == bench.CleaningUp {
			fmt.Fprintf(out, "%s: %s after: %s\n", p.Name, p.Phase, p.Problem)
		} else if p.Phase != last.Phase || p.Seconds >= last.Seconds+1 {
			fmt.Fprintf(out, "%s: %s, %.0f%%, %d orders\n", p.Name, p.Phase, 100*p.Done, p.Orders)
			last = p
		}
	}
}

func printBench(out io.Writer, report bench.Report, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(struct {
			OK bool `json:"ok"`
			bench.Report
		}{report.OK(), report})
	}
	var text, notes strings.Builder
	fmt.Fprintf(&text, "Engines: %s\nMachine: %s\n\n", report.EngineNames(), report.Machine)
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "run\torders/s\t  p50 ms\t  p99 ms\taudit\trefusals")
	for _, r := range report.Results {
		for _, note := range slices.Concat(r.Audit.Problems, r.Notes) {
			fmt.Fprintf(&notes, "%s: %s\n", r.Name, note)
		}
		if r.Audit.Why != "" {
			fmt.Fprintf(&notes, "This was a balance check over the API, not the whole audit: %s\n", r.Audit.Why)
		}
		fmt.Fprintf(table, "%s\t%8.0f\t%8.1f\t%8.1f\t%s (%s)\t%s\n", r.Name, r.OrdersPerSecond, r.P50Ms, r.P99Ms, r.Outcome(), r.Audit.Through, byCode(r.Refusals))
	}
	if report.Results[0].Greedy != nil {
		fmt.Fprintln(table, "\nrun\t   alone\t  beside\t   share\tthe greedy buyer's answers")
		for _, r := range report.Results {
			fmt.Fprintf(table, "%s\t%8.0f\t%8.0f\t%8.2f\t%s\n", r.Name, r.Greedy.AloneOrdersPerSecond, r.OrdersPerSecond, r.Greedy.Share, byCode(r.Greedy.Answers))
		}
	}
	table.Flush()
	_, err := io.WriteString(out, text.String()+notes.String())
	return err
}

// byCode escapes the codes, since any server may have sent them.
func byCode(counts map[string]int64) string {
	var parts []string
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(url.PathEscape(code), " ", counts[code]))
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

func saveChart(path string, report bench.Report) error {
	var chart bytes.Buffer
	if err := report.WriteChart(&chart); err != nil || path == "" {
		return err
	}
	return os.WriteFile(path, chart.Bytes(), 0o666)
}
