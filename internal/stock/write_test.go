package stock

import (
	"errors"
	"testing"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/test/support/testenv"
)

func TestAnOldDecisionIsNotWritten(t *testing.T) {
	s, _ := testenv.SQLiteDatabase(t)
	sku := SKU{ID: "a", Available: 1}
	testenv.Must(t, s.DB.Create(&sku).Error)
	now, err := database.Now(s.DB)
	testenv.Must(t, err)
	frozen := decision{Plan{Moves: []Move{{Read: sku, Available: -1, Reserved: 1}}}, now.Add(-planLife)}
	if err := frozen.commit(s.DB, gorm.Expr("TRUE")); !errors.Is(err, ErrStale) {
		t.Errorf("got %v, want it refused as stale", err)
	}
}
