package shop

import (
	"time"

	"lockstock/internal/config"
	"lockstock/internal/platform/millis"
	"lockstock/internal/stock"
)

// An allowance counts the units in a buyer's pending and paid orders of one flash window.
// It is kept whether or not there is a limit, since one can be set later.
type allowance struct {
	Key  allowanceKey `gorm:"embedded"`
	Used int64
}

type allowanceKey struct {
	SKU    string      `gorm:"primaryKey"`
	Window millis.Time `gorm:"primaryKey;column:window_ms;autoIncrement:false"`
	Buyer  string      `gorm:"primaryKey"`
}

func (allowance) TableName() string { return "{allowances}" }

func allowanceOf(item Item, buyer string) allowanceKey {
	return allowanceKey{item.SKU, *item.Window, buyer}
}

// useAllowance counts units of a flash item against its buyer, or gives them back.
func (l *ledger) useAllowance(item Item, buyer string, units int64) {
	if item.Window == nil {
		return
	}
	key := allowanceOf(item, buyer)
	l.allowances[key] += units
	l.changedAllowances[key] = true
	l.skus[item.SKU].exact = true // the SKU's version guards its allowances too
}

func isOpen(flash *stock.Flash, now millis.Time) bool {
	return flash == nil || millis.Of(flash.StartsAt) <= now && now < millis.Of(flash.EndsAt)
}

func timeoutOf(flash *stock.Flash, usual time.Duration) time.Duration {
	if flash == nil || flash.OrderTimeout == nil {
		return usual
	}
	own, _ := time.ParseDuration(*flash.OrderTimeout) // checkedFlash refuses one that does not parse
	return own
}

// checkedFlash returns a flash sale as it is stored, in UTC to the millisecond, or what is wrong with it.
func checkedFlash(flash stock.Flash) (*stock.Flash, error) {
	const aTime = "be given, as an RFC 3339 time such as 2030-01-01T12:00:00Z"
	flash.StartsAt, flash.EndsAt = millis.Of(flash.StartsAt).UTC(), millis.Of(flash.EndsAt).UTC()
	timeout := timeoutOf(&flash, config.MinOrderTimeout)
	switch {
	case !flash.StartsAt.After(time.Time{}):
		return nil, InvalidField("flash.starts_at", aTime)
	case flash.EndsAt.IsZero() || flash.EndsAt.Year() > 9999:
		return nil, InvalidField("flash.ends_at", aTime)
	case !flash.EndsAt.After(flash.StartsAt):
		return nil, InvalidField("flash.ends_at", "be after flash.starts_at")
	case timeout < config.MinOrderTimeout || timeout > config.MaxOrderTimeout || flash.OrderTimeout != nil && len(*flash.OrderTimeout) > maxDurationChars:
		return nil, InvalidField("flash.order_timeout", `be a duration from 1s to 168h, such as "15m"`)
	case flash.PerBuyer != nil:
		return &flash, checkRange("flash.per_buyer", *flash.PerBuyer, 1, MaxNumber)
	}
	return &flash, nil
}
