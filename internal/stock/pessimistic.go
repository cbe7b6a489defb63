package stock

import (
	"context"

	"gorm.io/gorm"
)

// Pessimistic locks the rows as it reads them, so nobody can change them before it commits.
type Pessimistic struct{ DB *gorm.DB }

// Guard implements [Strategy].
func (s Pessimistic) Guard(ctx context.Context, skus []string) (*Guard, error) {
	guard := &Guard{DB: s.DB.WithContext(ctx)}
	guard.Update = func(tx *gorm.DB, moves Moves) error { return moves.updateIf(tx, gorm.Expr("TRUE")) }
	if err := guard.begin(); err != nil {
		return nil, err
	}
	return guard.read(selectSKUs+" {for_update}", skus)
}
