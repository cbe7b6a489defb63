package lab

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"gorm.io/gorm"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
	"lockstock/internal/shop"
)

// The mistakes are made of these pieces, which work as a first tutorial does. They write absolute counts
// and check no version, since the service's CHECK constraint and its fence would otherwise hide the harm.

// sell reads, decides and writes, and nothing guards the gap.
func sell(a *actor) string { return a.sell(a.db()) }

func (a *actor) sell(db *gorm.DB) string {
	if !a.takeStock(db) {
		return soldOut
	}
	a.insertOrder(db)
	return ordered
}

// takeStock goes through the cart line by line, and stops at the first that is short.
func (a *actor) takeStock(db *gorm.DB) bool {
	for _, line := range a.cart {
		var row Stock
		must(db.Raw("SELECT available, reserved FROM {skus} WHERE sku = ?", line.SKU).Scan(&row).Error)
		if row.Available < line.Quantity {
			return false
		}
		exec(db, "UPDATE {skus} SET available = ?, reserved = ? WHERE sku = ?", row.Available-line.Quantity, row.Reserved+line.Quantity, line.SKU)
	}
	return true
}

func (a *actor) insertOrder(db *gorm.DB) {
	no, now := a.orderNo(), got(database.Now(db))
	items := make([]shop.Item, len(a.cart))
	for i, line := range a.cart {
		items[i] = shop.Item{OrderNo: no, Line: int64(i), SKU: line.SKU, Quantity: line.Quantity}
	}
	must(db.Create(&shop.Order{No: no, Buyer: a.buyer, Status: shop.Pending, CreatedAt: now, ExpiresAt: now}).Error)
	must(db.Create(&items).Error)
}

// orderNo is a new number for each request.
func (a *actor) orderNo() string {
	if a.Name == a.buyer {
		return a.buyer + "-1"
	}
	return fmt.Sprint(a.buyer, "-", a.Lane+1)
}

func (a *actor) db() *gorm.DB { return a.Database.DB }

func exec(db *gorm.DB, statement string, values ...any) (rows int64) {
	result := db.Exec(statement, values...)
	must(result.Error)
	return result.RowsAffected
}

// transaction pins the isolation level, so that a server's default cannot change the lesson.
func (a *actor) transaction(level sql.IsolationLevel, work func(tx *gorm.DB) string) (outcome string) {
	must(a.db().Transaction(func(tx *gorm.DB) error {
		if level == sql.LevelRepeatableRead { // as MySQL understands it: MariaDB can be stricter
			exec(tx, "SET @lab = 1 /*M!110602 , innodb_snapshot_isolation = OFF */")
		}
		outcome = work(tx)
		return nil
	}, &sql.TxOptions{Isolation: level}))
	return outcome
}

// redis sends a command, and returns its answer as text, which is empty for nil.
func (a *actor) redis(command ...any) string {
	value, err := a.Redis.Do(a.ctx, command...).Result()
	if errors.Is(err, redis.Nil) {
		return ""
	}
	return fmt.Sprint(got(value, err))
}

// spin needs no pause, since the stage lets an actor try again only when the lock has changed hands.
func spin(granted func() bool) {
	for range maxSteps {
		if granted() {
			return
		}
	}
	must(errors.New("the lock was never granted"))
}

// lock takes a sound Redis lock, with an owner and a lease. It has no watchdog, and is not reentrant.
func (a *actor) lock(sku string) {
	spin(func() bool {
		return a.redis("SET", a.stage.lockKey(sku), a.Name, "NX", "PX", int64(a.options.LockTTL/time.Millisecond)) == "OK"
	})
}

func (a *actor) unlock(sku string) {
	const ifMine = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0"
	a.redis("EVAL", ifMine, 1, a.stage.lockKey(sku), a.Name)
}

// locker is the service's own, for a lesson that uses it without the shop. Call done when finished with it.
func (a *actor) locker(backend string) (locker *lock.Locker, done func()) {
	locker, closeAll, err := app.OpenLocker(a.ctx, a.options, backend)
	must(err)
	return locker, func() { _ = closeAll() } // the run is over, and its data is about to be removed
}

// release unlocks. That it came too late is part of some stories, and the trace shows it.
func release(held *lock.Held) { _ = held.Unlock() }
