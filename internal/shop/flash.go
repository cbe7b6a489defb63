package shop

import (
	"time"

	"lockstock/internal/platform/millis"
)

// Flash confines a sale to a window, which its start identifies.
type Flash struct {
	StartsAt     time.Time `json:"starts_at"`
	EndsAt       time.Time `json:"ends_at"`
	PerBuyer     *int64    `json:"per_buyer,omitzero"`
	OrderTimeout *string   `json:"order_timeout,omitzero"` // a duration, such as "15m"
}

// AllowanceKey names a count of the units in one buyer's pending and paid orders of one flash window.
// The count is kept whether or not there is a limit, since one can be set later.
type AllowanceKey struct {
	SKU    string
	Window millis.Time
	Buyer  string
}

func allowanceOf(item Item, buyer string) AllowanceKey {
	return AllowanceKey{item.SKU, *item.Window, buyer}
}

// useAllowance counts units of a flash item against its buyer, or gives them back.
func (w *UnitOfWork) useAllowance(item Item, buyer string, units int64) {
	if item.Window == nil {
		return
	}
	key := allowanceOf(item, buyer)
	w.Allowances[key] += units
	w.ChangedAllowances[key] = true
	w.SKUs[item.SKU].exact = true // the SKU's version guards its allowances too
}

func (flash *Flash) isOpen(now millis.Time) bool {
	return flash == nil || millis.Of(flash.StartsAt) <= now && now < millis.Of(flash.EndsAt)
}

func (flash *Flash) timeoutOr(usual time.Duration) time.Duration {
	if flash == nil || flash.OrderTimeout == nil {
		return usual
	}
	own, _ := time.ParseDuration(*flash.OrderTimeout) // checked refuses one that does not parse
	return own
}

// Check returns what is wrong with a flash sale. Nil is no flash sale.
func (flash *Flash) Check() (err error) {
	if flash != nil {
		_, err = flash.checked()
	}
	return err
}

// checked returns a flash sale as it is stored, in UTC to the millisecond, or what is wrong with it.
func (flash *Flash) checked() (*Flash, error) {
	const aTime = "be given, as an RFC 3339 time such as 2030-01-01T12:00:00Z"
	flash = new(*flash)
	flash.StartsAt, flash.EndsAt = millis.Of(flash.StartsAt).UTC(), millis.Of(flash.EndsAt).UTC()
	timeout := flash.timeoutOr(MinOrderTimeout)
	switch {
	case !flash.StartsAt.After(time.Time{}):
		return nil, InvalidField("flash.starts_at", aTime)
	case flash.EndsAt.IsZero() || flash.EndsAt.Year() > 9999:
		return nil, InvalidField("flash.ends_at", aTime)
	case !flash.EndsAt.After(flash.StartsAt):
		return nil, InvalidField("flash.ends_at", "be after flash.starts_at")
	case timeout < MinOrderTimeout || timeout > MaxOrderTimeout || flash.OrderTimeout != nil && len(*flash.OrderTimeout) > maxDurationChars:
		return nil, InvalidField("flash.order_timeout", `be a duration from 1s to 168h, such as "15m"`)
	case flash.PerBuyer != nil:
		return flash, checkRange("flash.per_buyer", *flash.PerBuyer, 1, MaxNumber)
	}
	return flash, nil
}
