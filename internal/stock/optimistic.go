package stock

import (
	"context"

	"lockstock/internal/shop"

	"gorm.io/gorm"
)

// Optimistic reads with no lock, and writes only if nobody else has written since.
type Optimistic struct{ DB *gorm.DB }

// Guard implements [Strategy].
func (s Optimistic) Guard(ctx context.Context, skus []string) (*Guard, error) {
	guard := &Guard{DB: s.DB.WithContext(ctx)}
	guard.Update = func(tx *gorm.DB, moves Moves) error {
		return moves.updateIf(tx, gorm.Expr("version = ?", moves.each(versionRead)))
	}
	return guard.read(selectSKUs, skus)
}

func versionRead(m shop.Move) int64 { return m.Read.Version }
