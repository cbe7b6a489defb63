package service_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"gorm.io/gorm"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock/redislock"
	"lockstock/internal/stock"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// outrun is an optimistic instance beside one that writes between each of its reads and writes.
type outrun struct{ pools *database.Pools }

func (s outrun) Guard(ctx context.Context, skus []string) (*stock.Guard, error) {
	guard, err := stock.Optimistic{DB: s.pools.Batches}.Guard(ctx, skus)
	return guard, errors.Join(err, s.pools.DB.Exec("UPDATE {skus} SET version = version + 1").Error)
}

func TestABatchThatKeepsLosingStillGetsThrough(t *testing.T) {
	s := apptest.NewShop(t, apptest.Servers(t))
	one := s.Start(func(o *app.Options) { o.OwnStrategy = func(db *database.Pools) stock.Strategy { return outrun{db} } })
	one.Stock("a", 0)
	one.Admin().Do("POST", "/v1/skus/a/adjustments", `{"id":"restock","delta":5}`).Want("201")
	one.WantStock("a", 5, 0, 0)
}

func TestALockedOrderRowStopsOnlyItsOwnCommand(t *testing.T) {
	one := apptest.NewShop(t, apptest.Servers(t)).Start()
	one.Stock("a", 100)
	alice := one.Buyer("alice")
	cancel := "/v1/orders/" + alice.Checkout(units(1, "a")).Order().No + "/cancel"
	bodies := make([]string, 20)
	for i := range bodies {
		bodies[i] = apptest.Submission(one.Buyer(fmt.Sprint(i)).Token(), units(1, "a"))
	}
	operator := one.App.Database.DB.Begin()
	testenv.Must(t, operator.Exec("UPDATE {orders} SET receiver_address = 'being typed'").Error)
	apptest.Crowd(30, func(i int) apptest.Answer {
		if i >= len(bodies) {
			return alice.Do("POST", cancel, "")
		}
		return one.Buyer(fmt.Sprint(i)).Do("POST", "/v1/orders", bodies[i])
	}).Want(t, tally{"201": 20, "busy": 10})
	testenv.Must(t, operator.Rollback().Error)
	alice.Do("POST", cancel, "").Want("200")
}

func TestAnOrderIsReplayedWhileRedisIsDown(t *testing.T) {
	s := apptest.NewShop(t, apptest.Servers(t))
	redis, url := apptest.ProxyURL(t, s.Options.RedisURL)
	one := s.Start(func(o *app.Options) { o.RedisURL = url })
	one.Stock("a", 2)
	alice := one.Buyer("alice")
	placed, unsent := apptest.Submission(alice.Token(), units(1, "a")), apptest.Submission(alice.Token(), units(1, "a"))
	alice.Do("POST", "/v1/orders", placed).Want("201")
	redis.Down()
	alice.Do("POST", "/v1/orders", placed).Want("200")
	alice.Do("POST", "/v1/orders", unsent).Want("unavailable")
	redis.Up()
	alice.Retry("POST", "/v1/orders", unsent).Want("201")
}

// outrunPool lets a test act before each transaction.
type outrunPool struct {
	database.Pool
	beforeWrite *atomic.Pointer[func()]
}

func (p outrunPool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	if run := p.beforeWrite.Load(); run != nil {
		(*run)()
	}
	return p.Pool.BeginTx(ctx, options)
}

func TestABatchThatKeepsLosingStillHoldsItsDistributedLock(t *testing.T) {
	settings := apptest.Servers(t)
	settings.Strategy = "redis"
	s := apptest.NewShop(t, settings)
	var beforeWrite atomic.Pointer[func()]
	other, pools := s.Start(), 0
	one := s.Start(func(o *app.Options) {
		o.WrapPool = func(pool database.Pool) database.Pool {
			if pools++; pools == 2 { // the write path's
				return outrunPool{pool, &beforeWrite}
			}
			return pool
		}
	})
	one.Stock("a", 5)
	var attempts, locked atomic.Int64
	beforeWrite.Store(new(func() {
		attempts.Add(1)
		locked.Add(other.App.Redis.Exists(t.Context(), redislock.Key(s.Options.Namespace, "sku:a")).Val())
		other.Exec("UPDATE {skus} SET version = version + 1")
	}))
	one.Buyer("alice").Checkout(units(1, "a")).Want("201")
	if attempts.Load() < 12 || locked.Load() != attempts.Load() {
		t.Errorf("of %d attempts, %d held the lock", attempts.Load(), locked.Load())
	}
}
