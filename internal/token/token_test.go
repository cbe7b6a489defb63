package token

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"

	"lockstock/test/support/testenv"
)

func onEachRedis(t *testing.T, test func(*testing.T, *Tokens)) {
	t.Helper()
	run := func(t *testing.T, client redis.UniversalClient) {
		test(t, New(client, testenv.Name()))
		testenv.Must(t, client.Close())
	}
	t.Run("embedded", func(t *testing.T) { run(t, fakeRedis(t, new(atomic.Bool))) })
	t.Run("server", func(t *testing.T) {
		options, err := redis.ParseURL(testenv.Redis(t))
		testenv.Must(t, err)
		run(t, redis.NewClient(options))
	})
	t.Run("cluster", func(t *testing.T) {
		run(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: testenv.RedisCluster(t)}))
	})
}

// fakeRedis reports another replication ID once restarted is set, and keeps its data as a restored snapshot would.
func fakeRedis(t *testing.T, restarted *atomic.Bool) *redis.Client {
	fake := miniredis.RunT(t)
	fake.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) bool {
		if command == "INFO" {
			peer.WriteBulk("master_replid:" + strings.Repeat(map[bool]string{false: "a", true: "b"}[restarted.Load()], 40))
		}
		return command == "INFO"
	})
	return redis.NewClient(&redis.Options{Addr: fake.Addr()})
}

func issue(t *testing.T, ts *Tokens, buyer string) *Token {
	t.Helper()
	issued, err := ts.Issue(buyer)
	testenv.Must(t, err)
	return issued
}

func issueMany(t *testing.T, ts *Tokens, buyer string, count int) []*Token {
	t.Helper()
	held := make([]*Token, count)
	for i := range held {
		held[i] = &Token{buyer: buyer}
	}
	testenv.Must(t, errors.Join(ts.issues.DoAll(held)...))
	return held
}

func wantSpend(t *testing.T, ts *Tokens, buyer, id string, want error) *Token {
	t.Helper()
	spent, err := ts.Spend(buyer, id)
	if !errors.Is(err, want) {
		t.Fatalf("spending gave %v, want %v", err, want)
	}
	return spent
}

func TestOfManyWhoSpendATokenOneGetsIt(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		id := issue(t, ts, "alice").ID
		instances := []*Tokens{ts, New(ts.redis, strings.TrimSuffix(ts.prefix, ":{tokens}:"))}
		var got, inUse atomic.Int64
		var spenders sync.WaitGroup
		for i := range 50 {
			spenders.Go(func() {
				if _, err := instances[i%2].Spend("alice", id); err == nil {
					got.Add(1)
				} else if errors.Is(err, ErrInUse) {
					inUse.Add(1)
				}
			})
		}
		spenders.Wait()
		if got.Load() != 1 || inUse.Load() != 49 {
			t.Errorf("%d got it and %d found it in use", got.Load(), inUse.Load())
		}
	})
}

func TestOnlyItsBuyerCanSpendAToken(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		id := issue(t, ts, "alice").ID
		wantSpend(t, ts, "Alice", id, ErrForeign)
		for _, nonsense := range []string{"x", strings.ToUpper(id), id[:31] + "\n", id + "0"} {
			wantSpend(t, ts, "alice", nonsense, ErrForeign)
		}
		wantSpend(t, ts, "alice", mint("alice", time.Now()), ErrGone)
		wantSpend(t, ts, "alice", id, nil)
	})
}

func TestOnlyTheLatestSpendCanBePutBackAndOnlyWhileMarked(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		id := issue(t, ts, "alice").ID
		first := wantSpend(t, ts, "alice", id, nil)
		testenv.Must(t, ts.PutBack(first))
		second := wantSpend(t, ts, "alice", id, nil)
		testenv.Must(t, ts.PutBack(first))
		wantSpend(t, ts, "alice", id, ErrInUse)

		testenv.Must(t, ts.redis.Del(t.Context(), ts.markerKey(second)).Err())
		testenv.Must(t, ts.PutBack(second))
		wantSpend(t, ts, "alice", id, ErrGone)
	})
}

func TestABuyerHoldsAThousandTokensUntilTheyExpire(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		held := issueMany(t, ts, "alice", MaxUnspent)
		if _, err := ts.Issue("alice"); !errors.Is(err, ErrTooMany) {
			t.Fatalf("token 1,001 gave %v", err)
		}
		issue(t, ts, "bob")
		wantSpend(t, ts, "alice", held[MaxUnspent-1].ID, nil)
		issue(t, ts, "alice")

		key := ts.unspentKey(held[0])
		if life := ts.redis.PTTL(t.Context(), key).Val(); life <= 0 || life > Lifetime {
			t.Errorf("the buyer's tokens stay in Redis for %v", life)
		}
		for _, member := range ts.redis.ZRange(t.Context(), key, 0, -1).Val() {
			if strings.HasSuffix(member, held[0].ID) {
				testenv.Must(t, ts.redis.ZAdd(t.Context(), key, redis.Z{Member: member, Score: float64(time.Now().UnixMilli() - 1)}).Err())
			}
		}
		wantSpend(t, ts, "alice", held[0].ID, ErrGone)
		issue(t, ts, "alice")
	})
}

func TestAfterARestartNoTokenIsSpentOrCounted(t *testing.T) {
	var restarted atomic.Bool
	ts := New(fakeRedis(t, &restarted), "shop")
	before := issue(t, ts, "alice")
	issueMany(t, ts, "alice", MaxUnspent-1)
	restarted.Store(true)
	wantSpend(t, ts, "alice", before.ID, ErrGone)
	wantSpend(t, ts, "alice", issue(t, ts, "alice").ID, nil)
}

func TestTokensSortByTheirTime(t *testing.T) {
	at := time.UnixMilli(1_800_000_000_000)
	earlier, later := mint("bob", at), mint("alice", at.Add(time.Millisecond))
	issuedAt, genuine := IssuedAt(earlier, "bob")
	if len(earlier) != 32 || earlier >= later || !genuine || !issuedAt.Equal(at) || earlier == mint("bob", at) {
		t.Errorf("got %s issued at %v (genuine: %v), then %s", earlier, issuedAt, genuine, later)
	}
}
