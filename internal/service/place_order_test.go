package service_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/google/go-cmp/cmp"
	"gorm.io/gorm"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/teach/scratch"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

type tally = apptest.Tally

var admin = shop.Caller{Name: "admin", Role: shop.Admin}

var units = apptest.Units

// forgetTokens does to one shop what a flush of Redis does.
func forgetTokens(t *testing.T, s *apptest.Shop, instance *apptest.Instance) {
	t.Helper()
	testenv.Must(t, scratch.DeleteKeys(t.Context(), instance.App.Redis, s.Options.Namespace))
}

func TestOneTokenMakesOneOrderAndItsReplayOutlivesRedis(t *testing.T) {
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		s := apptest.NewShop(t, settings)
		instances := []*apptest.Instance{s.Start(), s.Start()}
		one, alice := instances[0], instances[0].Buyer("alice")
		one.Stock("a", 10)
		one.Stock("b", 10)
		token := alice.Token()
		body := apptest.Submission(token, units(2, "a"), units(1, "b"))
		answers := apptest.Crowd(50, func(i int) apptest.Answer { return instances[i%2].Buyer("alice").Retry("POST", "/v1/orders", body) }).
			Want(t, tally{"201": 1, "200": 49})

		forgetTokens(t, s, one)
		reordered := apptest.Submission(token, units(1, "b"), units(1, "a"), units(1, "a"))
		for _, replay := range append(answers, alice.Do("POST", "/v1/orders", body).Want("200"), alice.Do("POST", "/v1/orders", reordered).Want("200")) {
			if diff := cmp.Diff(string(answers[0].Body), string(replay.Body)); diff != "" {
				t.Fatal(diff)
			}
		}
		alice.Do("POST", "/v1/orders", apptest.Submission(token, units(3, "a"), units(1, "b"))).Want("idempotency_mismatch")
		one.Buyer("bob").Do("POST", "/v1/orders", body).Want("token_invalid")
		one.WantStock("a", 8, 2, 0)
	})
}

func TestAnotherBuyerCannotSpoilAToken(t *testing.T) {
	one := apptest.NewShop(t, apptest.Embedded(t)).Start()
	one.Stock("a", 1)
	body := apptest.Submission(one.Buyer("alice").Token(), units(1, "a"))
	one.Buyer("bob").Do("POST", "/v1/orders", body).Want("token_invalid")
	one.Buyer("alice").Do("POST", "/v1/orders", body).Want("201")
}

// A tamperer runs a test's code in the place of an instance's next write transaction.
type tamperer struct {
	database.Pool
	beforeBegin, afterCommit atomic.Pointer[func() error]
}

func (p *tamperer) install(o *app.Options) {
	// The first pool to be wrapped serves reads, and the second the write path.
	wrapped := 0
	o.WrapPool = func(pool database.Pool) database.Pool {
		if wrapped++; wrapped != 2 {
			return pool
		}
		p.Pool = pool
		return p
	}
}

func once(hook *atomic.Pointer[func() error]) error {
	if run := hook.Swap(nil); run != nil {
		return (*run)()
	}
	return nil
}

func (p *tamperer) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	if err := once(&p.beforeBegin); err != nil {
		return nil, err
	}
	tx, err := p.Pool.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	return &tamperedTx{tx.(database.Tx), p}, nil
}

type tamperedTx struct {
	database.Tx
	pool *tamperer
}

func (tx *tamperedTx) Commit() error { return errors.Join(tx.Tx.Commit(), once(&tx.pool.afterCommit)) }

func TestTheRetryRule(t *testing.T) {
	s := apptest.NewShop(t, apptest.Servers(t))
	var tamper tamperer
	troubled, healthy := s.Start(tamper.install), s.Start()
	healthy.Stock("a", 10)
	cut := func() error { return mysql.ErrInvalidConn }
	submit := func(instance *apptest.Instance, body string) apptest.Answer {
		return instance.Buyer("alice").Do("POST", "/v1/orders", body)
	}
	newBody := func() string { return apptest.Submission(healthy.Buyer("alice").Token(), units(1, "a")) }

	t.Run("a failure before COMMIT puts the token back", func(*testing.T) {
		body := newBody()
		tamper.beforeBegin.Store(&cut)
		submit(troubled, body).Want("unavailable")
		submit(healthy, body).Want("201")
	})
	t.Run("a COMMIT whose answer is lost is replayed", func(*testing.T) {
		body := newBody()
		tamper.afterCommit.Store(&cut)
		submit(troubled, body).Want("unavailable")
		submit(healthy, body).Want("200")
	})
	t.Run("so is one that emptied the cart", func(*testing.T) {
		alice := healthy.Buyer("alice")
		alice.Do("PUT", "/v1/cart/items/a", `{"quantity":1}`).Want("200")
		body := apptest.Submission(alice.Token())
		tamper.afterCommit.Store(&cut)
		submit(troubled, body).Want("unavailable")
		submit(healthy, body).Want("200")
	})
	t.Run("a stalled attempt is stopped by the tombstone", func(t *testing.T) {
		body := newBody()
		tamper.beforeBegin.Store(new(func() error {
			submit(healthy, body).Want("token_in_use")
			err := scratch.DeleteKeys(t.Context(), healthy.App.Redis, s.Options.Namespace)
			submit(healthy, body).Want("token_invalid")
			return err
		}))
		submit(troubled, body).Want("token_invalid")
	})
	healthy.WantStock("a", 7, 3, 0)
	s.MustBalance()
}

func TestOneCommandsTroubleDoesNotFailItsNeighbours(t *testing.T) {
	s := apptest.NewShop(t, apptest.Servers(t))
	one := s.Start()
	one.Stock("a", 100)
	one.Exec("ALTER TABLE {orders} ADD CONSTRAINT {orders}_picky CHECK (buyer <> 'buyer-17')")
	bodies := make([]string, 40)
	for i := range bodies {
		bodies[i] = apptest.Submission(one.Buyer(fmt.Sprint("buyer-", i)).Token(), units(1, "a"))
	}
	answers := apptest.Crowd(40, func(i int) apptest.Answer {
		return one.Buyer(fmt.Sprint("buyer-", i)).Do("POST", "/v1/orders", bodies[i])
	}).
		Want(t, tally{"201": 39, "internal": 1})
	if body := string(answers[17].Want("internal").Body); strings.Contains(body, "picky") {
		t.Errorf("the answer shows the database's error: %s", body)
	}
	s.MustBalance()
}

func TestOrdersOnARedisCluster(t *testing.T) {
	settings := apptest.Servers(t)
	settings.RedisURL, settings.RedisCluster, settings.Strategy = "redis://"+testenv.RedisCluster(t)[0], true, "redis"
	s := apptest.NewShop(t, settings)
	instances := []*apptest.Instance{s.Start(), s.Start()}
	instances[0].Stock("a", 30)
	instances[0].Stock("b", 99)
	apptest.Crowd(100, func(i int) apptest.Answer {
		return instances[i%2].Buyer(fmt.Sprint(i)).Checkout(units(1, "a"), units(1, "b"))
	}).
		Want(t, tally{"201": 30, "sold_out": 70})
	s.MustBalance()
}
