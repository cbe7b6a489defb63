package stock_test

import (
	"errors"
	"testing"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/stock"
	"lockstock/test/support/testenv"
)

// Each case changes the row in the gap between a strategy's read and its write.
func TestWhatEachGuardLetsThrough(t *testing.T) {
	const (
		anotherSale = "available = available - 1, version = version + 1"
		sellOut     = "available = 1, version = version + 1"
		newPrice    = "price = 2, terms_version = terms_version + 1, version = version + 1"
		closed      = "reserved = 0, version = version + 1"
		nothing     = "version = version"
	)
	for name, open := range map[string]func(testing.TB) (*database.Pools, database.Options){"mysql": testenv.MySQLDatabase, "sqlite": testenv.SQLiteDatabase} {
		t.Run(name, func(t *testing.T) {
			s, _ := open(t)
			atomic, optimistic := stock.Atomic{DB: s.Batches}, stock.Optimistic{DB: s.Batches}
			for name, test := range map[string]struct {
				strategy  stock.Strategy
				meanwhile string
				exact     bool
				want      error
			}{
				"atomic ignores another sale":        {atomic, anotherSale, false, nil},
				"atomic needs enough units":          {atomic, sellOut, false, stock.ErrStale},
				"atomic needs the reserved units":    {atomic, closed, false, stock.ErrStale},
				"atomic needs the price it read":     {atomic, newPrice, false, stock.ErrStale},
				"atomic guards an exact move":        {atomic, anotherSale, true, stock.ErrStale},
				"atomic passes an exact move":        {atomic, nothing, true, nil},
				"optimistic minds any other write":   {optimistic, anotherSale, false, stock.ErrStale},
				"optimistic passes an untouched row": {optimistic, nothing, false, nil},
			} {
				testenv.Must(t, s.DB.Exec("DELETE FROM {skus}").Error)
				testenv.Must(t, s.DB.Create([]stock.SKU{{ID: "a", Available: 5, Version: 3}, {ID: "b", Available: 5, Reserved: 3, Version: 8}}).Error)
				saved := false
				err := test.strategy.Apply(t.Context(), []string{"a", "b"}, func(_ *gorm.DB, read stock.Reading) (stock.Plan, error) {
					return stock.Plan{
						Moves: []stock.Move{
							{Read: read.SKUs["a"], Available: -1, Reserved: 1},
							{Read: read.SKUs["b"], Available: -2, Reserved: -1, Sold: 3, Exact: test.exact},
						},
						Save: func(*gorm.DB) error { saved = true; return nil },
					}, s.DB.Exec("UPDATE {skus} SET " + test.meanwhile + " WHERE sku = 'b'").Error
				})
				var moved int64
				testenv.Must(t, s.DB.Raw("SELECT SUM(sold) + SUM(CASE sku WHEN 'a' THEN reserved ELSE 0 END) FROM {skus}").Scan(&moved).Error)
				if committed := test.want == nil; !errors.Is(err, test.want) || saved != committed || moved != map[bool]int64{true: 4}[committed] {
					t.Errorf("%s: got %v, saved %v, %d units moved", name, err, saved, moved)
				}
			}
		})
	}
}
