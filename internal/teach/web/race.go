package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"lockstock/internal/config"
	"lockstock/internal/teach/bench"
)

const (
	maxBuyers     = 256
	maxStock      = 10_000
	raceInstances = 2
	// The crowd wants this many times the stock, so that every guard has buyers to refuse.
	demandPerUnit  = 2
	maxSellingTime = 10 * time.Second // for one contender
)

// Two races at once would each measure the other. The wait lets one that was just stopped clean up.
func newRaceTurns() turns {
	return turns{make(chan struct{}, 1), 3 * time.Second, "Another race is running. Wait for it, or stop it in its own tab."}
}

type raceView struct {
	Guards              []guardChoice
	MaxBuyers, MaxStock int
}

type guardChoice struct {
	Name      string
	Available bool
}

func (s *site) raceView() raceView {
	view := raceView{[]guardChoice{{bench.NoGuard, true}}, maxBuyers, maxStock}
	for _, name := range config.Strategies() {
		view.Guards = append(view.Guards, guardChoice{name, slices.Contains(bench.Strategies(s.Lab), name)})
	}
	return view
}

type raceRequest struct {
	Buyers     int               `json:"buyers"`
	Stock      int               `json:"stock"`
	Contenders []bench.Contender `json:"contenders"`
}

func (q raceRequest) race(settings config.Settings) (bench.Race, error) {
	if q.Buyers < raceInstances || q.Buyers > maxBuyers || q.Stock < 1 || q.Stock > maxStock {
		return bench.Race{}, invalid(fmt.Sprintf("A race takes %d to %d buyers, and a stock of 1 to %d.", raceInstances, maxBuyers, maxStock))
	}
	for i, contender := range q.Contenders {
		if slices.Contains(q.Contenders[:i], contender) {
			return bench.Race{}, invalid(fmt.Sprintf("A contender can enter once, and %q is there twice.", contender))
		}
	}
	race := bench.Race{Settings: settings, Contenders: q.Contenders, Instances: raceInstances, Load: bench.Load{
		Buyers: q.Buyers, SKUs: 1, Lines: 1, Stock: int64(q.Stock),
		Tries: (demandPerUnit*q.Stock + q.Buyers - 1) / q.Buyers, Duration: maxSellingTime,
	}}
	if err := race.Check(); err != nil {
		return race, invalid(err.Error())
	}
	return race, nil
}

// raceNews is one line of a race's answer. The last has the report, with a problem if the race ended early.
type raceNews struct {
	Progress *bench.Progress `json:"progress,omitzero"`
	Report   *bench.Report   `json:"report,omitzero"`
	Problem  *problem        `json:"problem,omitzero"`
}

func (s *site) race(w http.ResponseWriter, r *http.Request) {
	if err := s.streamRace(w, r); err != nil {
		refuse(w, err)
	}
}

// streamRace returns an error only if the race did not start.
func (s *site) streamRace(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[raceRequest](w, r)
	if err != nil {
		return err
	}
	race, err := request.race(s.Lab)
	if err != nil {
		return err
	}
	done, err := s.races.take(r.Context())
	if err != nil {
		return err
	}
	defer done()

	w.Header().Set("Content-Type", "application/x-ndjson")
	tell := func(news raceNews) { // a write fails when the page has gone, which also ends the race
		_ = json.NewEncoder(w).Encode(news)
		_ = http.NewResponseController(w).Flush()
	}
	race.Progress = func(p bench.Progress) { tell(raceNews{Progress: &p}) }
	report, err := race.Run(r.Context())
	last := raceNews{Report: &report}
	if err != nil {
		last.Problem = problemOf(err)
	}
	tell(last)
	return nil
}
