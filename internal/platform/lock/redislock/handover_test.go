package redislock_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"

	"lockstock/internal/platform/lock/locktest"
	"lockstock/test/support/testenv"
)

type lockFunc func(context.Context) (unlock func() error, err error)

// BenchmarkHandOver measures the time from a holder calling unlock to a waiter,
// on another client, holding the lock. Read its ms/handover, with -benchtime 30x.
func BenchmarkHandOver(b *testing.B) {
	b.Run("redislock", func(b *testing.B) {
		target := locktest.Redis(b)
		measureHandOver(b, func() lockFunc {
			locker := target.Locker(b, locktest.LongTTL, locktest.Direct)
			return func(ctx context.Context) (func() error, error) {
				held, err := locker.Lock(ctx, "hot")
				return held.Unlock, err
			}
		})
	})
	b.Run("plain-redsync", func(b *testing.B) {
		name := testenv.Name()
		measureHandOver(b, func() lockFunc {
			mutex := redsync.New(goredis.NewPool(locktest.RedisClient(b, testenv.Redis(b)))).NewMutex(name)
			unlock := func() error {
				_, err := mutex.Unlock()
				return err
			}
			return func(ctx context.Context) (func() error, error) { return unlock, mutex.LockContext(ctx) }
		})
	})
}

func measureHandOver(b *testing.B, connect func() lockFunc) {
	holder, waiter := connect(), connect()
	random := rand.New(rand.NewPCG(1, 1))
	var total time.Duration
	for b.Loop() {
		unlock, err := holder(b.Context())
		testenv.Must(b, err)
		// Holds of any length up to redsync's longest pause favour no phase of a poll.
		released := make(chan time.Time, 1)
		unlocked := make(chan error, 1)
		time.AfterFunc(time.Duration(20+random.IntN(250))*time.Millisecond, func() {
			released <- time.Now()
			unlocked <- unlock()
		})
		unlockWaiter, err := waiter(b.Context())
		total += time.Since(<-released)
		testenv.Must(b, err)
		testenv.Must(b, <-unlocked)
		testenv.Must(b, unlockWaiter())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms/handover")
}
