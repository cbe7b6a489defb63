package app

import (
	"context"
	"time"

	"lockstock/internal/service"
	"lockstock/internal/shop"
)

// LoadSample adds a small catalogue, once: a SKU that exists keeps its terms, and is not stocked again.
func (a *App) LoadSample(ctx context.Context) error {
	admin := shop.Caller{Name: "sample", Role: shop.Admin}
	alwaysOpen := &shop.Flash{
		StartsAt: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), EndsAt: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
		PerBuyer: new(int64(1)), OrderTimeout: new("30s"),
	}
	for _, sample := range []struct {
		sku, name    string
		price, units int64
		flash        *shop.Flash
	}{
		{"mug", "Enamel mug", 1200, 100, nil},
		{"tshirt", "Cotton T-shirt", 2500, 50, nil},
		{"notebook", "Dotted notebook", 800, 200, nil},
		{"console", "Game console (flash sale)", 9900, 2, alwaysOpen}, // the Shop page has three buyers, so one must go without
	} {
		sku, err := a.Service.SKU(ctx, admin, sample.sku)
		if err != nil && service.RefusalOf(err).Code == shop.NotFound {
			sku, _, err = a.Service.PutSKU(ctx, admin, sample.sku, shop.SKUInput{Name: sample.name, Price: &sample.price, Flash: sample.flash})
		}
		// The name keeps sample units out of a SKU of the user's own, and the ID makes the stocking count once.
		if err == nil && sku.Name == sample.name {
			_, _, err = a.Service.Adjust(ctx, admin, sample.sku, shop.Change{ID: "sample", Delta: sample.units, Reason: "sample catalogue"})
		}
		// A mismatch means that the SKU has had its sample units, in another number.
		if err != nil && service.RefusalOf(err).Code != shop.IdempotencyMismatch {
			return err
		}
	}
	return nil
}
