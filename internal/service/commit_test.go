package service

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"lockstock/internal/metrics"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/test/support/testenv"
)

// These batches are made by hand, since which commands meet in one cannot be arranged from outside.

func TestABatchDecidesAsItsCommandsWouldOneByOne(t *testing.T) {
	db, _ := testenv.SQLiteDatabase(t)
	s := New(Options{Database: db, Strategy: stock.Pessimistic{DB: db.Batches}, Metrics: metrics.New(), BatchMax: 100, Log: slog.Default()})
	offer := func(flash *shop.Flash) shop.Command {
		return &shop.EditSKU{ID: "a", Replace: true, Revise: func(shop.SKUInput) (shop.SKUInput, error) {
			return shop.SKUInput{Name: "A", Price: new(int64(5)), Flash: flash}, nil
		}}
	}
	order := func(age time.Duration) *shop.PlaceOrder {
		return &shop.PlaceOrder{
			Buyer: "alice", Submission: shop.Submission{Token: testenv.Name()}, Lines: []shop.Line{{SKU: "a", Quantity: 1}},
			IssuedAt: millis.Of(time.Now().Add(-age)), Timeout: time.Hour,
		}
	}
	type step struct {
		command shop.Command
		want    shop.Code
	}
	run := func(steps ...step) {
		t.Helper()
		var jobs []*job
		for _, step := range steps {
			jobs = append(jobs, newJob(step.command))
		}
		testenv.Must(t, s.commitWithRetries(batchOf(jobs...)))
		for i, j := range jobs {
			var got shop.Code
			if j.refusal != nil {
				got = RefusalOf(j.refusal).Code
			}
			if got != steps[i].want {
				t.Errorf("step %d: got %v, want %q", i, j.refusal, steps[i].want)
			}
		}
	}
	window := &shop.Flash{StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour), PerBuyer: new(int64(1))}

	first := order(0)
	run(step{order(0), shop.NotFound}, step{offer(window), ""}, step{order(0), shop.SoldOut},
		step{&shop.Adjust{Wanted: shop.Adjustment{SKU: "a", Change: shop.Change{ID: "x", Delta: 9}}}, ""},
		step{first, ""}, step{order(0), shop.LimitExceeded}, step{offer(nil), ""})
	// The window comes back in the same batch as an order, which must still see what the buyer holds in it.
	run(step{offer(window), ""}, step{order(0), shop.LimitExceeded},
		step{&shop.CloseOrder{Order: first.Order, Closing: shop.Closing{CancelReason: shop.ByBuyer}}, ""},
		step{order(shop.AttemptLife + time.Minute), shop.TokenInvalid}, step{order(0), ""})

	// An edit that is refused only under the guard must not hide the window that stays.
	placeOn := func(shelf string, flash *shop.Flash) shop.Command {
		return &shop.EditSKU{ID: "a", Replace: true, Revise: func(shop.SKUInput) (shop.SKUInput, error) {
			return shop.SKUInput{Name: "A", Price: new(int64(5)), Flash: flash, StockSKU: &shelf}, nil
		}}
	}
	run(step{placeOn("a", nil), shop.Invalid}, step{order(0), shop.LimitExceeded})
	// One that is taken brings back a window that the batch has not read.
	_, _, err := s.PutSKU(t.Context(), shop.Caller{Name: "admin", Role: shop.Admin}, "shelf", shop.SKUInput{Name: "S", Price: new(int64(5))})
	testenv.Must(t, err)
	run(step{offer(nil), ""})
	together := []shop.Command{shop.Touch("shelf"), placeOn("shelf", window), order(0)}
	errs := runAll(together, func(jobs []*job) []error {
		return slices.Repeat([]error{s.commitWithRetries(batchOf(jobs...))}, len(jobs))
	})
	if errs[1] != nil || RefusalOf(errs[2]).Code != shop.LimitExceeded {
		t.Errorf("got %v", errs)
	}

	if sku, err := s.findSKU(t.Context(), "a"); err != nil || sku.Available != 8 || sku.Reserved != 1 {
		t.Errorf("got %+v, %v", sku, err)
	}
}
