package lab

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock/redislock"
)

// Where a lock can be, and what the database's own are called.
const (
	inRedis     = "Redis"
	inLockTable = "lock table"
	inZooKeeper = "ZooKeeper"
	inMemory    = "memory"

	rowLock      = "row "
	databaseLock = "database"
)

// lockName is what the service calls the lock on a SKU.
func lockName(sku string) string { return "sku:" + sku }

func (s *stage) lockKey(sku string) string {
	return redislock.Key(s.scratch.Options.Namespace, lockName(sku))
}

// observe asks the servers, while every actor stands still.
func (s *stage) observe() State {
	state := State{Stock: []Stock{}, Locks: []Lock{}, Orders: []Order{}}
	must(s.db().Raw("SELECT sku, available, reserved, sold, version FROM " + s.stockTable + " ORDER BY sku").Scan(&state.Stock).Error)
	must(s.db().Raw(`SELECT o.order_no AS no, buyer, status, sku, quantity
		FROM {orders} o JOIN {order_items} i ON i.order_no = o.order_no ORDER BY buyer, o.order_no, line`).Scan(&state.Orders).Error)
	for i, order := range state.Orders {
		state.Orders[i].No = s.alias(order.No)
	}
	for _, find := range []func() []Lock{s.mutexLocks, s.redisLocks, s.tableLocks, s.zookeeperLocks, s.databaseLocks} {
		state.Locks = append(state.Locks, find()...)
	}
	if s.lesson.notes != nil {
		state.Notes = s.lesson.notes(s)
	}
	return state
}

func (s *stage) skus() []string { return slices.Sorted(maps.Keys(s.lesson.stock)) }

func (s *stage) redisLocks() (locks []Lock) {
	for _, sku := range s.skus() {
		owner, err := s.house.Redis.Get(s.ctx, s.lockKey(sku)).Result()
		if errors.Is(err, redis.Nil) {
			continue
		}
		must(err)
		const never = -1
		expires := got(s.house.Redis.PTTL(s.ctx, s.lockKey(sku)).Result()) != never
		locks = append(locks, Lock{Name: sku, Where: inRedis, Holder: s.alias(owner), Expires: expires})
	}
	return locks
}

func (s *stage) tableLocks() (locks []Lock) {
	if s.lesson.strategy != "lockrow" {
		return nil
	}
	must(s.db().Raw(`SELECT name, owner AS holder, expires_at_ms > 0 AS expires FROM {locks}
		WHERE owner <> '' AND (expires_at_ms = 0 OR expires_at_ms > {now_ms}) ORDER BY name`).Scan(&locks).Error)
	for i, l := range locks {
		locks[i] = Lock{Name: strings.TrimPrefix(l.Name, lockName("")), Where: inLockTable, Holder: s.alias(l.Holder), Expires: l.Expires}
	}
	return locks
}

// databaseLocks finds what an open transaction holds by trying to take it, without waiting.
func (s *stage) databaseLocks() (locks []Lock) {
	i := slices.IndexFunc(s.actors, func(a *actor) bool { return a.holdsRows })
	if i < 0 {
		return nil
	}
	holder := s.actors[i].Name
	if s.onSQLite() {
		if s.sqliteIsLocked() {
			locks = append(locks, Lock{Name: databaseLock, Where: "SQLite", Holder: holder})
		}
		return locks
	}
	var free []string
	must(s.db().Raw("SELECT sku FROM " + s.stockTable + " {skip_locked}").Scan(&free).Error)
	for _, sku := range s.skus() {
		if !slices.Contains(free, sku) {
			locks = append(locks, Lock{Name: rowLock + sku, Where: string(MySQL), Holder: holder})
		}
	}
	return locks
}

func (s *stage) sqliteIsLocked() bool {
	must(s.db().Exec("PRAGMA busy_timeout = 0").Error)
	err := s.db().Transaction(func(*gorm.DB) error { return nil })
	if database.IsBlocked(err) {
		return true
	}
	must(err)
	return false
}

func (state State) lock(name string) (Lock, bool) {
	i := slices.IndexFunc(state.Locks, func(l Lock) bool { return l.Name == name })
	if i < 0 {
		return Lock{}, false
	}
	return state.Locks[i], true
}
