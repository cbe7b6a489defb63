package stock

import (
	"context"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
)

// Pessimistic locks the rows as it reads them, so nobody can change them before it commits.
type Pessimistic struct{ DB *gorm.DB }

// Apply implements [Strategy].
func (s Pessimistic) Apply(ctx context.Context, skus []string, decide Decide) error {
	return database.Transaction(s.DB.WithContext(ctx), func(tx *gorm.DB) error {
		d, err := readAndDecide(tx, selectSKUs+" {for_update}", skus, decide)
		if err != nil {
			return err
		}
		return d.write(tx, gorm.Expr("TRUE"))
	})
}
