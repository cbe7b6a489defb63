package stock

import (
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/platform/panics"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// A Guard is one attempt to change some SKUs: [Guard.Deduct], other writes, [Guard.Commit], and always [Guard.Release].
// It owns the transaction, because a lock must outlive COMMIT and another attempt needs a fresh read.
type Guard struct {
	SKUs []shop.SKU  // those that exist
	Now  millis.Time // the database's clock at the read
	// AskedAt is when the read was sent, by this process's clock. The SKUs are at least that fresh.
	AskedAt time.Time
	// RowsLocked is set if every SKU stays as it was read, until the guard is released.
	RowsLocked bool
	// DB is for further reads. From Deduct on it is the transaction, if it was not before.
	DB *gorm.DB
	// Update writes the stock counts, under the strategy's condition.
	Update func(tx *gorm.DB, moves Moves) error

	inTransaction bool
	unlock        func(error) error // of a distributed lock, or nil
}

// selectSKUs is the read that every strategy starts with.
const selectSKUs = "SELECT *, {now_ms} AS now_ms FROM {skus} {by_key} WHERE sku IN ? ORDER BY sku"

func (g *Guard) begin() error {
	if g.inTransaction {
		return nil
	}
	tx := g.DB.Begin()
	if tx.Error == nil {
		g.DB, g.inTransaction = tx, true
	}
	return tx.Error
}

// read finishes a guard. If it fails or panics, it leaves no transaction open.
func (g *Guard) read(query string, skus []string) (*Guard, error) {
	g.AskedAt = time.Now()
	err := panics.Catch(func() (err error) {
		g.SKUs, g.Now, err = store.ScanSKUs(g.DB.Raw(query, skus))
		return err
	})
	if err != nil {
		return nil, g.Release(err)
	}
	g.RowsLocked = g.inTransaction && len(g.SKUs) == len(skus) // only FOR UPDATE needs a transaction this early
	return g, nil
}

// Deduct writes the stock counts, in a transaction that stays open. [ErrStale] means that the guard refused.
// The SKUs are written first, so that writers of one SKU cannot deadlock over anything else.
func (g *Guard) Deduct(moves []shop.Move) error {
	if err := g.begin(); err != nil || len(moves) == 0 {
		return err
	}
	return g.Update(g.DB, Moves{moves, g.Now})
}

// Commit commits the transaction, if one is open. After any other error than
// [database.ErrCommitUnknown] from a Guard, nothing was stored.
func (g *Guard) Commit() error {
	if !g.inTransaction {
		return nil
	}
	g.inTransaction = false
	return database.Commit(g.DB)
}

// Release rolls back what was not committed, and gives up the locks.
// It returns the attempt's error, or the better one that the strategy knows.
func (g *Guard) Release(err error) error {
	if g.inTransaction {
		g.inTransaction = false
		g.DB.Rollback()
	}
	if g.unlock != nil {
		return g.unlock(err)
	}
	return err
}
