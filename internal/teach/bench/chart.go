package bench

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"strings"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// The chart's sizes, in pixels.
const (
	firstRowY    = 84
	rowHeight    = 26
	longestBar   = 270
	letterWidth  = 7   // a little more than the average
	figuresWidth = 690 // all that stands right of the names
)

type chartRow struct {
	Result
	Y, Bar float64
	Faint  bool // one by one
}

// WriteChart draws a bar for each run, as SVG. It has a background of its own, so it can be read on any page.
func (r Report) WriteChart(out io.Writer) error {
	most, namesWidth := 1.0, 196
	for _, result := range r.Results {
		most = max(most, result.OrdersPerSecond)
		namesWidth = max(namesWidth, 16+letterWidth*len(result.Name))
	}
	rows := make([]chartRow, len(r.Results))
	for i, result := range r.Results {
		rows[i] = chartRow{result, float64(firstRowY + i*rowHeight), longestBar * result.OrdersPerSecond / most, result.Contender != nil && !result.GroupCommit}
	}
	chart, err := template.New("chart").Parse(chartTemplate)
	if err != nil {
		return err
	}
	bottom := firstRowY + len(rows)*rowHeight
	return chart.Execute(out, struct {
		Report
		Rows                              []chartRow
		NamesWidth, Width, Bottom, Height int
	}{r, rows, namesWidth, namesWidth + figuresWidth, bottom + 8, bottom + 24})
}

// EngineNames lists the engines in one line.
func (r Report) EngineNames() string {
	names := make([]string, len(r.Engines))
	for i, engine := range r.Engines {
		names[i] = engine.String()
	}
	return strings.Join(names, ", ")
}
