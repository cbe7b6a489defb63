package bench

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"lockstock/internal/config"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

var briefLoad = Load{Buyers: 32, SKUs: 1, Lines: 1, Stock: 1_000_000, Duration: 50 * time.Millisecond}

func TestEachShapeSendsWhatItNamesAndTheAuditPasses(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/bench.md")
	testenv.Must(t, err)
	refusedWith := map[string]string{"made-up": "not_found", "refusals": "not_found", "invalid": "invalid"}
	// An ordinary buyer's order holds one unit, so any difference is the greedy buyer's.
	stored := map[string]func(Verdict) bool{
		"big-orders": func(v Verdict) bool { return v.Units >= v.Orders+199 },
		"cancels":    func(v Verdict) bool { return v.Units < v.Orders },
		"reads":      func(v Verdict) bool { return v.Units == v.Orders+199 },
		"replays":    func(v Verdict) bool { return v.Units == v.Orders+199 },
		"pages":      func(v Verdict) bool { return v.Units == v.Orders+200*199 },
		"filters":    func(v Verdict) bool { return v.Orders > 5000 },
	}
	for _, shape := range GreedyShapes() {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(string(manual), "| `"+shape+"` |") {
				t.Error("docs/bench.md does not describe it")
			}
			race := Race{Settings: apptest.Servers(t), Contenders: []Contender{{"pessimistic", true}}, Instances: 1, Load: briefLoad, Greedy: []Greedy{{shape, 2}}}
			report, err := race.Run(t.Context())
			testenv.Must(t, err)
			r := report.Results[0]
			if holds := stored[shape]; !r.Audit.OK || holds != nil && !holds(r.Audit) || r.Greedy.Share != r.OrdersPerSecond/r.Greedy.AloneOrdersPerSecond {
				t.Error(asJSON(r))
			}
			wanted := cmp.Or(refusedWith[shape], succeeded)
			for _, code := range []string{wanted, "invalid", "not_found", "too_large", "unauthenticated", "idempotency_mismatch"} {
				if (r.Greedy.Answers[code] > 0) != (code == wanted) {
					t.Errorf("it was answered %v", r.Greedy.Answers)
				}
			}
		})
	}
}

func TestAVisitCleansUpAfterAGreedyBuyer(t *testing.T) {
	scratchShop := apptest.NewShop(t, config.Defaults())
	instance := scratchShop.Start()
	report, err := Visit{URL: instance.URL, Shop: scratchShop.Options, Load: briefLoad, Greedy: []Greedy{{"big-orders", 1}, {"cart-reads", 1}}}.Run(t.Context())
	testenv.Must(t, err)
	left := instance.Count("SELECT SUM(reserved) + SUM(on_sale) + (SELECT COUNT(*) FROM {cart_lines}) FROM {skus}")
	if len(report.Results) != 2 || !report.OK() || left > 0 {
		t.Errorf("it left %d units, SKUs on sale and cart lines, and reported %+v", left, report)
	}
}

func TestAShareIsNotReportedForASaleThatSoldOut(t *testing.T) {
	load := briefLoad
	load.Stock = 1
	race := Race{Settings: config.Defaults(), Contenders: []Contender{{"atomic", true}}, Instances: 1, Load: load, Greedy: []Greedy{{"tokens", 1}}}
	if report, err := race.Run(t.Context()); !errors.Is(err, errSoldOut) || len(report.Results) > 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}
