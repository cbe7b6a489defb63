package shop

import (
	"errors"
	"fmt"
	"time"

	"lockstock/internal/platform/millis"
)

// ErrClockSkew means that the database's clock is so far from the instance's that a good token would look too old.
var ErrClockSkew = errors.New("the database's clock and this instance's differ")

// CheckClock compares the database's clock with this instance's.
func CheckClock(databaseNow millis.Time) error {
	if skew := databaseNow.Sub(millis.Of(time.Now())); skew.Abs() > AttemptLife-TokenLife {
		return fmt.Errorf("%w by %v", ErrClockSkew, skew.Round(time.Minute))
	}
	return nil
}
