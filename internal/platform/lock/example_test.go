package lock_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/lock"
	"lockstock/internal/platform/lock/redislock"
)

// embeddedRedis gives the examples a server of their own.
func embeddedRedis() (server *miniredis.Miniredis, locker *lock.Locker, stop func()) {
	server, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), MaxRetries: -1, ContextTimeoutEnabled: true})
	backend := redislock.New(client, "shop")
	return server, lock.New(backend, lock.Options{TTL: 3 * time.Second}), func() {
		backend.Close()
		client.Close()
		server.Close()
	}
}

func Example() {
	_, locker, stop := embeddedRedis()
	defer stop()
	ctx := context.Background()

	held, err := locker.Lock(ctx, "tea", "cups") // both or neither, in any order
	if err != nil {
		panic(err)
	}
	_, err = locker.LockWithin(ctx, 10*time.Millisecond, "tea")
	fmt.Println(err)
	fmt.Println("unlock:", held.Unlock())
	// Output:
	// lock "tea": held by another
	// unlock: <nil>
}

// A function can lock what it needs, whether or not its caller already has.
func Example_reentrancy() {
	_, locker, stop := embeddedRedis()
	defer stop()

	restock := func(ctx context.Context) error {
		held, err := locker.TryLock(ctx, "tea")
		if err != nil {
			return err
		}
		return held.Unlock()
	}

	held, err := locker.Lock(context.Background(), "tea")
	if err != nil {
		panic(err)
	}
	fmt.Println("the holder:", restock(held.Context()))
	fmt.Println("a stranger:", restock(context.Background()))
	fmt.Println("unlock:", held.Unlock())
	// Output:
	// the holder: <nil>
	// a stranger: lock "tea": held by another
	// unlock: <nil>
}

// Work that runs under the hold's context stops when the lock is lost.
func ExampleHeld_Context() {
	server, locker, stop := embeddedRedis()
	defer stop()

	held, err := locker.Lock(context.Background(), "tea")
	if err != nil {
		panic(err)
	}
	server.FlushAll()

	<-held.Context().Done()
	fmt.Println(context.Cause(held.Context()))
	fmt.Println("late unlock:", errors.Is(held.Unlock(), lock.ErrLost))
	// Output:
	// lock "tea" was lost: it ran out or was removed on the server
	// late unlock: true
}
