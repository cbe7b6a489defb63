package app

import (
	"time"

	"lockstock/internal/shop"
	"lockstock/internal/stock"
)

// LoadSample adds a small catalogue, once: a SKU that exists keeps its terms, and is not stocked again.
func (a *App) LoadSample() error {
	alwaysOpen := &stock.Flash{
		StartsAt: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), EndsAt: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
		PerBuyer: new(int64(1)), OrderTimeout: new("30s"),
	}
	for _, sample := range []struct {
		sku, name    string
		price, units int64
		flash        *stock.Flash
	}{
		{"mug", "Enamel mug", 1200, 100, nil},
		{"tshirt", "Cotton T-shirt", 2500, 50, nil},
		{"notebook", "Dotted notebook", 800, 200, nil},
		{"console", "Game console (flash sale)", 9900, 2, alwaysOpen}, // the Shop page has three buyers, so one must go without
	} {
		sku, err := a.Shop.SKU(sample.sku)
		if err != nil && shop.RefusalOf(err).Code == shop.NotFound {
			sku, _, err = a.Shop.PutSKU(sample.sku, shop.Offer{Name: sample.name, Price: &sample.price, Flash: sample.flash})
		}
		// The name keeps sample units out of a SKU of the user's own, and the ID makes the stocking count once.
		if err == nil && sku.Name == sample.name {
			_, _, err = a.Shop.Adjust("sample", sample.sku, shop.Change{ID: "sample", Delta: sample.units, Reason: "sample catalogue"})
		}
		// A mismatch means that the SKU has had its sample units, in another number.
		if err != nil && shop.RefusalOf(err).Code != shop.IdempotencyMismatch {
			return err
		}
	}
	return nil
}
