package scratch

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// StartEmbeddedRedis starts a Redis in this process, on loopback, behind a random password.
func StartEmbeddedRedis() (redis *miniredis.Miniredis, url string, err error) {
	redis, password := miniredis.NewMiniRedis(), rand.Text()
	redis.RequireAuth(password)
	if err := redis.Start(); err != nil {
		return nil, "", fmt.Errorf("cannot start the embedded Redis: %w", err)
	}
	go runClock(redis)
	// Tokens ask for the replication ID, which miniredis lacks. Any will do, since it never restores a snapshot.
	redis.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) bool {
		if command == "INFO" {
			peer.WriteBulk("master_replid:" + strings.Repeat("0", 40) + "\r\n")
		}
		return command == "INFO"
	})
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
