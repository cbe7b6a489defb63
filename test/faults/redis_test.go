//go:build linux

package faults

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// These tests reconfigure a Redis of their own.
func ownRedis(t *testing.T) *stack {
	s := newStack(t)
	t.Setenv("LOCKSTOCK_REDIS_URL", s.up(t, "redis")["LOCKSTOCK_REDIS_URL"])
	return s
}

func TestUnspentTokensLiveAsLongAsRedisKeepsItsData(t *testing.T) {
	s := ownRedis(t)
	site := apptest.NewDeployment(t).Serve().Site
	site.Stock(bread, 1)
	buyer := site.Buyer("buyer")
	body := apptest.Submission(buyer.Token(), apptest.Units(1, bread))
	testenv.Must(t, connectRedis(t).Save(t.Context()).Err())
	s.kill(t, "redis")
	s.run(t, "up", "redis")
	buyer.Retry("POST", "/v1/orders", body).Want("201")
}

func TestTheScriptsNeedNoDangerousCommandAndAreTriedAtStart(t *testing.T) {
	ownRedis(t)
	d, client := apptest.NewDeployment(t), connectRedis(t)
	allow := func(rules ...any) {
		testenv.Must(t, client.Do(t.Context(), append([]any{"ACL", "SETUSER", "shop"}, rules...)...).Err())
	}
	allow("on", ">secret", "~*", "&*", "+@all", "-@dangerous")
	address, err := url.Parse(testenv.Redis(t))
	testenv.Must(t, err)
	address.User = url.UserPassword("shop", "secret")
	d.Settings = append(d.Settings, "LOCKSTOCK_REDIS_URL="+address.String(), "LOCKSTOCK_STRATEGY=redis")
	site := d.Serve().Site
	site.Stock(bread, 1)
	site.Buyer("buyer").Checkout(apptest.Units(1, bread)).Want("201")

	for _, command := range []string{"zadd", "zrem", "zremrangebyscore", "exists", "rpush", "lpop"} {
		allow("-" + command)
		if readiness(t, site).Ready {
			t.Errorf("it is ready without %s", command)
		}
		if refused := d.Run("serve"); refused.Status != 1 || !strings.Contains(refused.Stderr, "Redis") {
			t.Errorf("without %s, serve ends as %+v", command, refused)
		}
		allow("+" + command)
		awaitReady(t, site)
	}
}

// A managed cluster's proxy reads each script, and refuses one whose commands and keys it cannot see.
func TestEveryScriptNamesItsKeysLiterally(t *testing.T) {
	call, literal := regexp.MustCompile(`redis\.p?call\([^)]*`), regexp.MustCompile(`^redis\.p?call\('[A-Z]+', KEYS\[\d\](,|$)`)
	for _, file := range []string{"token/issue.lua", "token/spend.lua", "token/put_back.lua", "platform/lock/redislock/scripts.go"} {
		calls := call.FindAllString(apptest.ReadFile(t, "internal/"+file), -1)
		keyless := []string{"redis.call('TIME'", "redis.pcall('PUBLISH', channel, waiter"}
		if calls = slices.DeleteFunc(calls, func(c string) bool { return slices.Contains(keyless, c) }); len(calls) == 0 {
			t.Errorf("%s has no call", file)
		}
		for _, c := range calls {
			if !literal.MatchString(c) {
				t.Errorf("%s has %s", file, c)
			}
		}
	}
}
