package stock

import (
	"context"

	"gorm.io/gorm"
)

// Optimistic reads with no lock, and writes only if nobody else has written since.
type Optimistic struct{ DB *gorm.DB }

// Apply implements [Strategy].
func (s Optimistic) Apply(ctx context.Context, skus []string, decide Decide) error {
	db := s.DB.WithContext(ctx)
	d, err := readAndDecide(db, selectSKUs, skus, decide)
	if err != nil {
		return err
	}
	return d.commit(db, gorm.Expr("version = ?", d.each(versionRead)))
}
