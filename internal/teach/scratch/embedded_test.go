package scratch

import (
	"testing"
	"time"

	"lockstock/test/support/testenv"
)

func TestKeysOfTheEmbeddedRedisExpire(t *testing.T) {
	redis, _, err := StartEmbeddedRedis()
	testenv.Must(t, err)
	defer redis.Close()
	for key, life := range map[string]time.Duration{"brief": time.Millisecond, "lasting": time.Hour} {
		testenv.Must(t, redis.Set(key, "1"))
		redis.SetTTL(key, life)
	}
	testenv.Eventually(t, "the brief key expires", func() bool { return !redis.Exists("brief") })
	if !redis.Exists("lasting") {
		t.Error("a key expired early")
	}
}
