//go:build linux

package faults

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"lockstock/internal/token"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// These tests age rows by hand instead of waiting for hours. An instance purges as it starts.

func TestOneBuyerCannotFillRedisAndEveryKeyExpires(t *testing.T) {
	d := apptest.NewDeployment(t)
	sites := []apptest.Site{d.Serve("LOCKSTOCK_STRATEGY=redis").Site, d.Serve("LOCKSTOCK_STRATEGY=redis").Site}
	sites[0].Stock(bread, 10)
	hoarder := sites[0].Buyer("hoarder")
	first := hoarder.Token()

	var issued atomic.Int64
	each(1500, 32, func(i int) {
		if answer := sites[i%2].Buyer("hoarder").Retry("POST", "/v1/order-tokens", ""); answer.Code != shop.TooManyTokens {
			answer.Want("201")
			issued.Add(1)
		}
	})
	if held := 1 + issued.Load(); held != 1000 {
		t.Errorf("the buyer holds %d tokens, want 1000", held)
	}
	sites[0].Buyer("other").Checkout(apptest.Units(1, bread)).Want("201")
	hoarder.Retry("POST", "/v1/orders", apptest.Submission(first, apptest.Units(1, bread))).Want("201")
	hoarder.Token() // spending one made room

	client := connectRedis(t)
	keys, err := client.Keys(t.Context(), d.Namespace+":*").Result()
	if err != nil || len(keys) == 0 {
		t.Fatalf("the shop's keys are %v: %v", keys, err)
	}
	for _, key := range keys {
		const never = -1
		if life := client.PTTL(t.Context(), key).Val(); life == never || life > shop.TokenLife {
			t.Errorf("%s has a TTL of %v", key, life)
		}
	}
}

func TestAnswersAndLockRowsArePurgedOnceOld(t *testing.T) {
	const rows = 30
	d := apptest.NewDeployment(t)
	site, db := d.Serve("LOCKSTOCK_STRATEGY=lockrow").Site, openDatabase(t, d)
	for i := range rows {
		site.Stock(fmt.Sprint("old-", i), 0)
		db.exec("INSERT INTO answers VALUES (?, 'buyer', 0, '', 0)", token.FirstAt(time.Now().Add(-4*time.Hour-time.Duration(i)*time.Second)))
	}
	if locks := db.exec("UPDATE locks SET expires_at_ms = expires_at_ms - ?", (3 * time.Hour).Milliseconds()); locks != rows {
		t.Fatalf("there were %d lock rows, want %d", locks, rows)
	}
	for i := range rows {
		site.Stock(fmt.Sprint("new-", i), 0)
		site.Buyer("buyer").Checkout(apptest.Units(1, fmt.Sprint("new-", i))).Want("sold_out")
	}

	d.Serve()
	testenv.Eventually(t, "only the new rows are left", func() bool { return db.count("answers") == rows && db.count("locks") == rows })
}

func TestTasksDoNotPileUpWithNoBrokerAndEventsWaitForIt(t *testing.T) {
	const orders = 20
	d := apptest.NewDeployment(t)
	events := subscribe(t, d.Namespace)
	broker, url := apptest.ProxyURL(t, testenv.RabbitMQ(t))
	broker.Down()
	site, db := d.Serve("LOCKSTOCK_AMQP_URL="+url, "LOCKSTOCK_ORDER_TIMEOUT=1s", "LOCKSTOCK_SWEEP_INTERVAL=100ms").Site, openDatabase(t, d)
	site.Stock(bread, orders)
	numbers := make([]string, orders)
	for i := range numbers {
		numbers[i] = site.Buyer("buyer").Checkout(apptest.Units(1, bread)).Want("201").Order().No
	}
	testenv.Eventually(t, "the sweep has cancelled the orders", func() bool { return site.SKU(bread).Available == orders })

	aged := (5 * time.Minute).Milliseconds()
	if db.exec("UPDATE outbox SET due_at_ms = due_at_ms - ?, created_at_ms = created_at_ms - ?", aged, aged) < 2 {
		t.Fatal("the outbox should hold tasks and events")
	}
	testenv.Eventually(t, "the tasks are dropped", func() bool { return db.count("outbox WHERE topic <> 'events'") == 0 })
	testenv.Eventually(t, "the gauge shows the wait", func() bool { return metric(t, site, "lockstock_outbox_age_seconds") >= 300 })

	broker.Up()
	for _, no := range numbers {
		testenv.Eventually(t, no+" is announced", func() bool { return len(events.eventsOf(no)) > 0 })
	}
	testenv.Eventually(t, "the outbox is empty", func() bool { return db.count("outbox") == 0 && metric(t, site, "lockstock_outbox_age_seconds") == 0 })

	db.addToOutbox("expire", "nonsense")
	testenv.Eventually(t, "the gauge shows a parked message", func() bool { return metric(t, site, "lockstock_parked_messages") == 1 })
}
