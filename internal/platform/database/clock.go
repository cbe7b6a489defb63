package database

import (
	"gorm.io/gorm"

	"lockstock/internal/platform/millis"
)

// Now reads the database's clock, the only one that deadlines and windows go by.
func Now(db *gorm.DB) (millis.Time, error) {
	var now int64
	err := db.Raw("SELECT {now_ms}").Scan(&now).Error
	return millis.Time(now), err
}
