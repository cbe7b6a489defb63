package stock

import (
	"context"

	"gorm.io/gorm"
)

// Atomic reads with no lock, and writes if enough units are left, whoever else has written since.
//
// Enough units is not all that a decision relies on. The price must be the one that was read,
// and a move that is [Move.Exact] needs the row untouched.
type Atomic struct{ DB *gorm.DB }

// Apply implements [Strategy].
func (s Atomic) Apply(ctx context.Context, skus []string, decide Decide) error {
	db := s.DB.WithContext(ctx)
	d, err := readAndDecide(db, selectSKUs, skus, decide)
	if err != nil {
		return err
	}
	return d.commit(db, gorm.Expr("available >= ? AND reserved >= ? AND terms_version = ? AND ? IN (version, -1)",
		d.each(unitsTaken), d.each(unitsReleased), d.each(termsRead), d.each(versionIfExact)))
}

func unitsTaken(m Move) int64    { return -m.Available }
func unitsReleased(m Move) int64 { return -m.Reserved }
func termsRead(m Move) int64     { return m.Read.TermsVersion }

// versionIfExact is -1 for a move that any version will do for.
func versionIfExact(m Move) int64 {
	if m.Exact {
		return m.Read.Version
	}
	return -1
}
