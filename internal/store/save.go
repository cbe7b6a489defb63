package store

import (
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

// ErrRowHeld is a wait for a row that is not a SKU's. It is one command's trouble, and no reason to stop the SKU.
var ErrRowHeld = errors.New("someone else holds a row")

func markHeld(err error) error {
	if database.IsBlocked(err) {
		return errors.Join(ErrRowHeld, err)
	}
	return err
}

// SaveOtherChanges writes all of a unit of work but the stock counts, the new orders and the messages.
func SaveOtherChanges(tx *gorm.DB, w *shop.UnitOfWork) error {
	for _, save := range []func(*gorm.DB, *shop.UnitOfWork) error{saveTerms, saveClosings, saveAllowances, hideOrderedLines, saveAdjustments} {
		if err := save(tx, w); err != nil {
			return markHeld(err)
		}
	}
	return nil
}

type allowanceRow struct {
	SKU    string      `gorm:"primaryKey"`
	Window millis.Time `gorm:"primaryKey;column:window_ms;autoIncrement:false"`
	Buyer  string      `gorm:"primaryKey"`
	Used   int64
}

func (allowanceRow) TableName() string { return "{allowances}" }

func saveAllowances(tx *gorm.DB, w *shop.UnitOfWork) error {
	var rows []allowanceRow
	for key := range w.ChangedAllowances {
		rows = append(rows, allowanceRow{key.SKU, key.Window, key.Buyer, w.Allowances[key]})
	}
	return insert(tx.Clauses(clause.OnConflict{UpdateAll: true}), rows)
}

func saveAdjustments(tx *gorm.DB, w *shop.UnitOfWork) error {
	return insert(tx.Table("{adjustments}"), w.Adjusted)
}
