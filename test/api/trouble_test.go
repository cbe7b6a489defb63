package api_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock/redislock"
	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func (l *logbook) await(t *testing.T, words ...string) {
	t.Helper()
	testenv.Eventually(t, fmt.Sprintf("a line of the log has %q", words), func() bool {
		l.Lock()
		defer l.Unlock()
		for line := range strings.Lines(l.text.String()) {
			found := true
			for _, word := range words {
				found = found && strings.Contains(line, word)
			}
			if found {
				return true
			}
		}
		return false
	})
}

func (s *site) awaitCancel(t *testing.T, no string) {
	t.Helper()
	testenv.Eventually(t, "the order is cancelled", func() bool { return s.Order(no).Status == shop.Cancelled })
}

func TestABugIsInternalAndIsLoggedWithItsCause(t *testing.T) {
	t.Parallel()
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		var log logbook
		s := open(t, settings, log.at(slog.LevelError))
		s.Stock("mug", 1)
		body := apptest.Submission(s.alice.Token(), apptest.Units(1, "mug"))
		s.Exec("ALTER TABLE {order_items} RENAME COLUMN quantity TO amount")
		failed := s.alice.Do("POST", "/v1/orders", body)
		if wantRefusal(t, failed, 500, "internal", ""); failed.Header.Get("Retry-After") != "" || strings.Contains(string(failed.Body), "quantity") {
			t.Errorf("got %v %s", failed.Header, failed.Body)
		}
		log.await(t, "ERROR", failed.Header.Get("X-Request-Id"), "quantity")

		s.Exec("ALTER TABLE {order_items} RENAME COLUMN amount TO quantity")
		s.alice.Do("POST", "/v1/orders", body).Want("201")
	})
}

// A panickingPool panics at each query whose text or values hold the word.
type panickingPool struct {
	database.Pool
	word *atomic.Pointer[string]
}

func (p panickingPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if word := p.word.Load(); word != nil && strings.Contains(fmt.Sprint(query, args), *word) {
		panic("planted")
	}
	return p.Pool.QueryContext(ctx, query, args...)
}

func TestAPanicFailsItsWorkAndNotTheProcess(t *testing.T) {
	t.Parallel()
	var log logbook
	var word atomic.Pointer[string]
	settings := apptest.Servers(t)
	settings.Strategy, settings.OrderTimeout, settings.SweepInterval = "optimistic", time.Second, 50*time.Millisecond
	s := open(t, settings, log.at(slog.LevelWarn), func(o *app.Options) {
		o.WrapPool = func(pool database.Pool) database.Pool { return panickingPool{pool, &word} }
	})
	s.Stock("cursed", 100)
	s.Stock("mug", 100)

	word.Store(new("cursed"))
	apptest.Crowd(40, func(i int) apptest.Answer {
		return s.Buyer(fmt.Sprint(i)).Checkout(apptest.Units(1, map[bool]string{true: "cursed", false: "mug"}[i%10 == 0]))
	}).Want(t, apptest.Tally{"201": 36, "internal": 4})
	s.alice.Do("GET", "/v1/skus/cursed", "").Want("internal")

	word.Store(new("outbox"))
	log.await(t, "relay", "panic: planted")
	log.await(t, "sweep", "panic: planted")
	word.Store(nil)
	s.awaitCancel(t, s.alice.Checkout(apptest.Units(1, "cursed")).Want("201").Order().No)
}

func TestADamagedSKUStopsNoOtherWork(t *testing.T) {
	t.Parallel()
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		var log logbook
		settings.OrderTimeout = 2 * time.Second
		s := open(t, settings, log.at(slog.LevelWarn))
		s.Stock("damaged", 5, apptest.OpenFlash())
		s.Stock("mug", 5)
		placed := apptest.Crowd(2, func(i int) apptest.Answer { return s.alice.Checkout(apptest.Units(1, []string{"damaged", "mug"}[i])) })
		s.Exec("UPDATE {skus} SET flash = ? WHERE sku = 'damaged'", "{oops")
		s.awaitCancel(t, placed[1].Order().No)
		s.awaitCancel(t, placed[0].Order().No)

		wantList(t, pages(s.alice, "/v1/skus?limit=9", "on_sale", nil), "false", "true")
		s.alice.Checkout(apptest.Units(1, "damaged")).Want("internal")
		s.alice.Do("GET", "/v1/skus/damaged", "").Want("internal")
		s.admin.Do("PATCH", "/v1/skus/damaged", `{"on_sale":true}`).Want("internal")
		log.await(t, `flash column of SKU \"damaged\"`)
		s.admin.Do("PUT", "/v1/skus/damaged", `{"name":"Mended","price":1}`).Want("200")
		s.alice.Checkout(apptest.Units(5, "damaged")).Want("201")
	})
}

func TestATaskThatFailsStopsNoOther(t *testing.T) {
	t.Parallel()
	for name, sweep := range map[string]time.Duration{"outbox": 0, "sweep": 50 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log logbook
			settings := apptest.Embedded(t)
			settings.OrderTimeout, settings.SweepInterval = 2*time.Second, sweep
			s := open(t, settings, log.at(slog.LevelWarn))
			s.Exec("INSERT INTO {outbox} (topic, body, created_at_ms, due_at_ms) VALUES ('expire', 'oops', 0, {now_ms})")
			s.Stock("miscounted", 1)
			s.Stock("mug", 5)
			stuck := s.alice.Checkout(apptest.Units(1, "miscounted")).Order()
			s.Exec("UPDATE {skus} SET reserved = 0 WHERE sku = 'miscounted'")
			healthy := s.alice.Checkout(apptest.Units(1, "mug")).Order()
			if sweep > 0 {
				s.Exec("DELETE FROM {outbox}")
			} else {
				log.await(t, "parked outbox row")
			}
			s.awaitCancel(t, healthy.No)
			log.await(t, stuck.No, "miscounted")

			s.Exec("UPDATE {skus} SET reserved = 1 WHERE sku = 'miscounted'")
			s.awaitCancel(t, stuck.No)
		})
	}
}

func TestAFullSubscriberDelaysNoOtherAndLosesNothing(t *testing.T) {
	t.Parallel()
	var log logbook
	settings := apptest.Servers(t)
	settings.AMQPURL = testenv.RabbitMQ(t)
	s := open(t, settings, log.at(slog.LevelInfo))
	log.await(t, "connected to RabbitMQ")
	connection, err := amqp.Dial(settings.AMQPURL)
	testenv.Must(t, err)
	defer func() { testenv.Must(t, connection.Close()) }()
	channel, err := connection.Channel()
	testenv.Must(t, err)
	// subscribe returns a function that empties the queue, and counts the copies of each event so far.
	subscribe := func(arguments amqp.Table) func() map[string]int {
		queue, err := channel.QueueDeclare("", false, false, true, false, arguments)
		testenv.Must(t, err)
		testenv.Must(t, channel.QueueBind(queue.Name, "order.*", s.shop.Options.Namespace+".events", false, nil))
		copies := map[string]int{}
		return func() map[string]int {
			for event, ok, _ := channel.Get(queue.Name, true); ok; event, ok, _ = channel.Get(queue.Name, true) {
				copies[event.MessageId]++
			}
			return copies
		}
	}
	const events, room = 640, 100 // more than one round of the relay
	healthy, full := subscribe(nil), subscribe(amqp.Table{"x-max-length": int64(room), "x-overflow": "reject-publish"})
	s.Stock("mug", events)
	s.HTTP.Transport = s.spec.next // the document has seen these exchanges
	apptest.Crowd(32, func(i int) (last apptest.Answer) {
		buyer := s.Buyer(fmt.Sprint(i))
		for range events / 32 {
			last = buyer.Retry("POST", "/v1/orders/"+buyer.Checkout(apptest.Units(1, "mug")).Order().No+"/cancel", "").Want("200")
		}
		return last
	})

	testenv.Eventually(t, "the healthy subscriber has every event", func() bool { return len(healthy()) == events })
	log.await(t, "subscriber's queue", "order.cancelled")
	for id, copies := range healthy() {
		if copies > 2 {
			t.Fatalf("the healthy subscriber got %s %d times", id, copies)
		}
	}
	testenv.Eventually(t, "the full subscriber catches up", func() bool { return len(full()) == events })
}

func TestADamagedOrderGetsNoAnswerAboutMoneyAndStopsNoOther(t *testing.T) {
	t.Parallel()
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		settings.SweepInterval = 0
		s := open(t, settings)
		s.Stock("mug", 9)
		place := func() shop.Order { return s.alice.Checkout(apptest.Units(1, "mug")).Order() }
		noItems, noClosing, reopened, healthy := place(), place(), place(), place()
		s.Pay(noClosing, "charge").Want("200")
		s.alice.Do("POST", "/v1/orders/"+reopened.No+"/cancel", "").Want("200")
		s.Exec("DELETE FROM {order_items} WHERE order_no = ?", noItems.No)
		s.Exec("DELETE FROM {closings} WHERE order_no = ?", noClosing.No)
		s.Exec("UPDATE {orders} SET status = 'pending' WHERE order_no = ?", reopened.No)
		s.Pay(noItems, "first").Want("internal")
		s.Pay(noClosing, "charge").Want("internal")
		s.Pay(reopened, "second").Want("internal")

		s.Exec("UPDATE {orders} SET expires_at_ms = created_at_ms")
		if err := s.App.Service.Sweep(t.Context()); !strings.Contains(fmt.Sprint(err), noItems.No) || !strings.Contains(fmt.Sprint(err), reopened.No) {
			t.Errorf("the sweep's error is %v", err)
		}
		s.awaitCancel(t, healthy.No)
	})
}

func TestADamagedKeyInRedisIsInternal(t *testing.T) {
	t.Parallel()
	settings := apptest.Servers(t)
	settings.Strategy = "redis"
	s := open(t, settings)
	s.Stock("mug", 1)
	for _, key := range []string{redislock.Key(s.shop.Options.Namespace, "sku:mug"), s.shop.Options.Namespace + ":{tokens}:held-by:bob"} {
		testenv.Must(t, s.App.Redis.RPush(t.Context(), key, "a list").Err())
	}
	s.alice.Checkout(apptest.Units(1, "mug")).Want("internal")
	s.Buyer("bob").Do("POST", "/v1/order-tokens", "").Want("internal")
}
