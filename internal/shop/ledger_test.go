package shop

import (
	"log/slog"
	"testing"
	"time"

	"lockstock/internal/metrics"
	"lockstock/internal/platform/millis"
	"lockstock/internal/stock"
	"lockstock/test/support/testenv"
)

// These batches are made by hand, since which commands meet in one cannot be arranged from outside.

func TestABatchDecidesAsItsCommandsWouldOneByOne(t *testing.T) {
	db, _ := testenv.SQLiteDatabase(t)
	s := New(Options{Database: db, Strategy: stock.Pessimistic{DB: db.Batches}, Metrics: metrics.New(), BatchMax: 100, Log: slog.Default()})
	offer := func(flash *stock.Flash) command {
		return &editSKU{id: "a", mayCreate: true, revise: func(Offer) (Offer, error) { return Offer{Name: "A", Price: new(int64(5)), Flash: flash}, nil }}
	}
	order := func(age time.Duration) *placeOrder {
		return &placeOrder{
			buyer: "alice", submission: Submission{Token: testenv.Name()}, lines: []Line{{"a", 1}},
			issuedAt: millis.Of(time.Now().Add(-age)), timeout: time.Hour,
		}
	}
	type step struct {
		command command
		want    Code
	}
	run := func(steps ...step) {
		t.Helper()
		var jobs []*job
		for _, step := range steps {
			jobs = append(jobs, newJob(step.command))
		}
		testenv.Must(t, s.runBatch(jobs))
		for i, j := range jobs {
			var got Code
			if j.refusal != nil {
				got = RefusalOf(j.refusal).Code
			}
			if got != steps[i].want {
				t.Errorf("step %d: got %v, want %q", i, j.refusal, steps[i].want)
			}
		}
	}
	window := &stock.Flash{StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour), PerBuyer: new(int64(1))}

	first := order(0)
	run(step{order(0), NotFound}, step{offer(window), ""}, step{order(0), SoldOut},
		step{&adjustStock{wanted: Adjustment{SKU: "a", Change: Change{ID: "x", Delta: 9}}}, ""},
		step{first, ""}, step{order(0), LimitExceeded}, step{offer(nil), ""})
	// The window comes back in the same batch as an order, which must still see what the buyer holds in it.
	run(step{offer(window), ""}, step{order(0), LimitExceeded},
		step{&closeOrder{first.order, closing{CancelReason: ByBuyer}}, ""},
		step{order(attemptLife + time.Minute), TokenInvalid}, step{order(0), ""})

	if sku, err := s.SKU("a"); err != nil || sku.Available != 8 || sku.Reserved != 1 {
		t.Errorf("got %+v, %v", sku, err)
	}
}
