package token

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/rediserr"
	"lockstock/internal/shop"
	"lockstock/test/support/testenv"
)

func onEachRedis(t *testing.T, test func(*testing.T, *Tokens)) {
	t.Helper()
	run := func(t *testing.T, client redis.UniversalClient) {
		test(t, New(client, testenv.Name()))
		testenv.Must(t, client.Close())
	}
	t.Run("embedded", func(t *testing.T) { run(t, redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr()})) })
	t.Run("server", func(t *testing.T) {
		options, err := redis.ParseURL(testenv.Redis(t))
		testenv.Must(t, err)
		run(t, redis.NewClient(options))
	})
	t.Run("cluster", func(t *testing.T) {
		run(t, redis.NewClusterClient(&redis.ClusterOptions{Addrs: testenv.RedisCluster(t)}))
	})
}

func issue(t *testing.T, ts *Tokens, buyer string) *Token {
	t.Helper()
	issued, err := ts.Issue(buyer)
	testenv.Must(t, err)
	return issued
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

func TestATokenThatWasPutBackCanBeSpentAgain(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		id := issue(t, ts, "alice").ID
		testenv.Must(t, ts.PutBack(wantSpend(t, ts, "alice", id, nil)))
		spent := wantSpend(t, ts, "alice", id, nil)
		wantSpend(t, ts, "alice", id, ErrInUse)
		testenv.Must(t, ts.redis.Del(t.Context(), ts.markerKey(spent)).Err())
		wantSpend(t, ts, "alice", id, ErrGone)
	})
}

func TestABuyerHoldsAThousandTokensUntilTheyExpire(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		calls := make([]*call, MaxUnspent-2)
		for i := range calls {
			calls[i] = ts.issue(newToken("alice"), MaxUnspent)
		}
		testenv.Must(t, errors.Join(ts.pipeline.DoAll(calls)...))
		first, last := issue(t, ts, "alice"), issue(t, ts, "alice")
		if _, err := ts.Issue("alice"); !errors.Is(err, ErrTooMany) {
			t.Fatalf("token 1,001 gave %v", err)
		}
		issue(t, ts, "bob")
		wantSpend(t, ts, "alice", last.ID, nil)
		issue(t, ts, "alice")

		key := ts.unspentKey(first)
		if life := ts.redis.PTTL(t.Context(), key).Val(); life <= 0 || life > shop.TokenLife {
			t.Errorf("the buyer's tokens stay in Redis for %v", life)
		}
		testenv.Must(t, ts.redis.ZAdd(t.Context(), key, redis.Z{Member: first.ID, Score: float64(time.Now().UnixMilli() - 1)}).Err())
		issue(t, ts, "alice")
		wantSpend(t, ts, "alice", first.ID, ErrGone)
	})
}

func TestAnExpiredTokenIsGoneThoughRedisStillHasIt(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		issuedAt := time.Now().Add(-shop.TokenLife)
		old := &Token{ID: mint("alice", issuedAt), IssuedAt: issuedAt, buyer: "alice"}
		testenv.Must(t, ts.PutBack(old))
		wantSpend(t, ts, "alice", old.ID, ErrGone)
	})
}

func TestCallsThatShareARunGetTheirOwnAnswers(t *testing.T) {
	onEachRedis(t, func(t *testing.T, ts *Tokens) {
		testenv.Must(t, ts.redis.Set(t.Context(), ts.unspentKey(&Token{buyer: "damaged"}), "no set", time.Minute).Err())
		var issues, spends []*call
		var want []string
		for i := range 127 { // a run of each size
			token := newToken(fmt.Sprint("buyer-", i))
			switch i % 10 {
			case 3:
				spends, want = append(spends, ts.spend(token)), append(want, "gone")
			case 5:
				spends, want = append(spends, new(*spends[i-1])), append(want, "in use")
			case 7:
				spends, want = append(spends, ts.spend(newToken("damaged"))), append(want, "")
			default:
				issues, spends, want = append(issues, ts.issue(token, 1)), append(spends, ts.spend(token)), append(want, "spent")
			}
		}
		testenv.Must(t, errors.Join(send(t.Context(), ts.redis, issues), send(t.Context(), ts.redis, spends)))
		for i, c := range spends {
			if c.answer != want[i] || rediserr.IsFault(c.err) != (want[i] == "") {
				t.Errorf("call %d got %q and %v, want %q", i, c.answer, c.err, want[i])
			}
		}
	})
}

func TestTokensSortByTheirTime(t *testing.T) {
	at := time.UnixMilli(1_800_000_000_000)
	earlier, later := mint("bob", at), mint("alice", at.Add(time.Millisecond))
	issuedAt, genuine := IssuedAt(earlier, "bob")
	if len(earlier) != 32 || earlier >= later || FirstAt(at) > earlier || FirstAt(at.Add(time.Millisecond)) <= earlier || !genuine || !issuedAt.Equal(at) || earlier == mint("bob", at) {
		t.Errorf("got %s issued at %v (genuine: %v), then %s", earlier, issuedAt, genuine, later)
	}
}
