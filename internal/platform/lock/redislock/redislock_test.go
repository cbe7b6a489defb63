package redislock_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/lock"
	"lockstock/internal/platform/lock/locktest"
	"lockstock/internal/platform/lock/redislock"
	"lockstock/test/support/testenv"
)

func TestConformanceOnRedis(t *testing.T)     { locktest.Run(t, locktest.Redis(t)) }
func TestConformanceOnCluster(t *testing.T)   { locktest.Run(t, locktest.RedisCluster(t)) }
func TestConformanceOnMiniredis(t *testing.T) { locktest.Run(t, locktest.Miniredis(t)) }

func TestWaitersAreServedInOrder(t *testing.T) {
	testenv.Must(t, locktest.Check(locktest.InOrder).Verdict(t, locktest.Redis(t)))
}

// commandLog is a redis.Hook that records the names of commands.
type commandLog struct {
	mu    sync.Mutex
	names []string
}

func (*commandLog) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*commandLog) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (l *commandLog) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		l.mu.Lock()
		l.names = append(l.names, command.Name())
		l.mu.Unlock()
		return next(ctx, command)
	}
}

func TestAFreeLockCostsTwoCommandsAndLeavesNoKey(t *testing.T) {
	client, namespace := locktest.RedisClient(t, testenv.Redis(t)), testenv.Name()
	locker := lock.New(redislock.New(client, namespace), lock.Options{})
	cycle := func() {
		held, err := locker.Lock(t.Context(), "a")
		testenv.Must(t, err)
		testenv.Must(t, held.Unlock())
	}
	cycle() // connects, and loads the script

	var log commandLog
	client.AddHook(&log)
	cycle()
	if want := []string{"set", "evalsha"}; !slices.Equal(log.names, want) {
		t.Errorf("sent %v, want %v", log.names, want)
	}
	if keys := client.Keys(t.Context(), namespace+"*").Val(); len(keys) > 0 {
		t.Errorf("left %v", keys)
	}
}

func TestAReleaseWakesTheWaiter(t *testing.T) {
	client, namespace := locktest.RedisClient(t, testenv.Redis(t)), testenv.Name()
	backend := redislock.New(client, namespace)
	defer backend.Close()
	held, err := lock.New(backend, lock.Options{}).Lock(t.Context(), "a")
	testenv.Must(t, err)
	waiter, err := backend.Lease(lock.Claim{Name: "a", Owner: "waiter", TTL: time.Minute, Waits: true})
	testenv.Must(t, err)
	attempt := func() {
		if err := waiter.Acquire(t.Context()); !errors.Is(err, lock.ErrBusy) {
			t.Fatalf("got %v, want busy", err)
		}
	}

	attempt()
	<-redislock.Woken(waiter) // by the start of the subscription
	attempt()
	testenv.Must(t, held.Unlock())
	select {
	case <-redislock.Woken(waiter):
	case <-time.After(time.Minute):
		t.Fatal("the waiter was left to its poll")
	}
	testenv.Must(t, waiter.Acquire(t.Context()))
	testenv.Must(t, waiter.Release(t.Context()))
}
