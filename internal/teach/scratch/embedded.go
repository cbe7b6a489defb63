package scratch

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
)

// StartEmbeddedRedis starts a Redis in this process, on loopback, behind a random password.
func StartEmbeddedRedis() (redis *miniredis.Miniredis, url string, err error) {
	redis, password := miniredis.NewMiniRedis(), rand.Text()
	redis.RequireAuth(password)
	if err := redis.Start(); err != nil {
		return nil, "", fmt.Errorf("cannot start the embedded Redis: %w", err)
	}
	go runClock(redis)
	return redis, "redis://:" + password + "@" + redis.Addr(), nil
}

// runClock lets keys expire, until Redis is closed. Its own ClockTTL sorts every key at every command.
func runClock(redis *miniredis.Miniredis) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-redis.Ctx.Done():
			return
		case now := <-ticker.C:
			redis.FastForward(now.Sub(last))
			last = now
		}
	}
}
