//go:build linux

package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"lockstock/internal/config"
	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

const mebibyte = 1 << 20

// watchUsage samples /metrics. The function that it returns wants the peaks within bounds, and the goroutines to go again.
func watchUsage(t *testing.T, site apptest.Site) (wantAtMost func(goroutines, mebibytes float64)) {
	const goroutinesSeries, memorySeries = "go_goroutines", "process_resident_memory_bytes"
	idle := metric(t, site, goroutinesSeries)
	var peakGoroutines, peakBytes float64
	var sampling sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(sampling.Wait)
	sampling.Go(func() {
		for sleep(ctx, 100*time.Millisecond) {
			peakGoroutines, peakBytes = max(peakGoroutines, metric(t, site, goroutinesSeries)), max(peakBytes, metric(t, site, memorySeries))
		}
	})
	return func(goroutines, mebibytes float64) {
		t.Helper()
		stop()
		sampling.Wait()
		peakBytes = max(peakBytes, metric(t, site, memorySeries))
		t.Logf("at the peak: %.0f goroutines, %.0f MiB", peakGoroutines, peakBytes/mebibyte)
		if peakGoroutines > goroutines || peakBytes > mebibytes*mebibyte {
			t.Errorf("want at most %.0f goroutines and %.0f MiB", goroutines, mebibytes)
		}
		site.HTTP.CloseIdleConnections()
		testenv.Eventually(t, "the goroutines have gone", func() bool { return metric(t, site, goroutinesSeries) < idle+50 })
	}
}

// each calls do for 0 to n-1, so many at once.
func each(n, atOnce int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait() // no call fails
}

func wantToldToRetry(t *testing.T, answer apptest.Answer) {
	t.Helper()
	if answer.Status != http.StatusServiceUnavailable || answer.Header.Get("Retry-After") == "" {
		t.Errorf("got %d %s, want 503 with Retry-After", answer.Status, answer.Body)
	}
}

// The database stays stalled until every buyer has an answer, so none can have waited it out.
func TestACrowdOnAStalledDatabaseIsTurnedAwayAndThenServed(t *testing.T) {
	const crowd = 5000
	d := apptest.NewDeployment(t)
	in := newInstance(t, d, "")
	site := in.site()
	site.Stock(bread, crowd)
	wantAtMost := watchUsage(t, site)

	buyers, bodies := make([]apptest.Client, crowd), make([]string, crowd)
	each(crowd, 32, func(i int) {
		buyers[i] = site.Buyer(fmt.Sprint("buyer-", i))
		buyers[i].HTTP = &http.Client{Transport: &http.Transport{}, Timeout: time.Minute} // a connection each
		bodies[i] = apptest.Submission(buyers[i].Token(), apptest.Units(1, bread))
	})
	if open := metric(t, site, "process_open_fds"); open < crowd {
		t.Fatalf("the instance has only %.0f files open", open)
	}

	release := in.wires["mysql"].stall()
	waits := make([]time.Duration, crowd)
	each(crowd, crowd, func(i int) {
		sent := time.Now()
		wantToldToRetry(t, buyers[i].Do("POST", "/v1/orders", bodies[i]))
		waits[i] = time.Since(sent)
	})
	t.Logf("the slowest 503 took %v", slices.Max(waits))
	release()

	var placed atomic.Int64
	each(crowd, 500, func(i int) {
		defer buyers[i].HTTP.CloseIdleConnections()
		answer := buyers[i].Retry("POST", "/v1/orders", bodies[i])
		if answer.Code == shop.TokenInvalid { // the attempt outlasted its right to put the token back
			answer = buyers[i].Checkout(apptest.Units(1, bread))
		}
		if answer.Status == http.StatusCreated || answer.Status == http.StatusOK {
			placed.Add(1)
		}
	})
	if placed.Load() != crowd {
		t.Errorf("%d of %d buyers have an order", placed.Load(), crowd)
	}
	site.WantStock(bread, 0, crowd, 0)
	wantAtMost(2*crowd+500, 512) // net/http has two goroutines for a connection that awaits its answer
	d.MustBalance()
}

// startRequest opens a connection and sends the first part of a request.
func startRequest(t *testing.T, site apptest.Site, part string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(site.URL, "http://"))
	testenv.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	testenv.Must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, part)
	testenv.Must(t, err)
	return conn
}

func orderHead(buyer apptest.Client, bodyBytes int) string {
	return fmt.Sprintf("POST /v1/orders HTTP/1.1\r\nHost: shop\r\nConnection: close\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", buyer.Bearer, bodyBytes)
}

func TestSlowClientsAreDroppedAndHoldUpNobody(t *testing.T) {
	const clients = 2000
	site := apptest.NewDeployment(t).Serve().Site
	site.Stock(bread, 100)
	wantAtMost := watchUsage(t, site)
	buyer := site.Buyer("slow")
	stopsAfter := []string{"", "POST /v1/orders HTTP/1.1\r\nHo", orderHead(buyer, 200) + `{"token":`, orderHead(buyer, mebibyte) + strings.Repeat(" ", 30<<10)}
	conns := make([]net.Conn, clients)
	for i := range conns {
		conns[i] = startRequest(t, site, stopsAfter[i%len(stopsAfter)])
	}

	quick := site.Buyer("quick")
	for range 20 {
		quick.Do("POST", "/v1/orders", apptest.Submission(quick.Token(), apptest.Units(1, bread))).Want("201")
	}
	for i, conn := range conns {
		if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("a client that stopped after %.40q still has its connection", stopsAfter[i%len(stopsAfter)])
		}
	}
	wantAtMost(2*clients+500, 256)
}

// Each body lacks its last byte until all are on their way, so a server that read them all would hold them all.
func TestManyLargeBodiesDoNotFillMemory(t *testing.T) {
	const clients = 600
	site := apptest.NewDeployment(t).Serve().Site
	site.Stock(bread, 100)
	wantAtMost := watchUsage(t, site)
	body := []byte(`{"items":[` + strings.Repeat("{},", mebibyte/3-10) + "{}]}")
	head := orderHead(site.Buyer("large"), len(body))

	conns := make([]net.Conn, clients)
	for i := range conns {
		conns[i] = startRequest(t, site, head)
	}
	// A write fails if the server has answered already.
	each(clients, clients, func(i int) { _, _ = conns[i].Write(body[:len(body)-1]) })
	site.Buyer("small").Checkout(apptest.Units(1, bread)).Want("201")
	each(clients, clients, func(i int) {
		defer conns[i].Close()
		_, _ = conns[i].Write(body[len(body)-1:])
		answer, err := io.ReadAll(conns[i])
		refused := bytes.HasPrefix(answer, []byte("HTTP/1.1 400")) || bytes.HasPrefix(answer, []byte("HTTP/1.1 503"))
		if !refused && len(answer) > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %.100q and %v, want 400 or 503", answer, err)
		}
	})
	wantAtMost(2*clients+500, 400)
}

func TestABlockedSKUHoldsUpNoOther(t *testing.T) {
	const blocked, checkouts = "blocked", 100
	for _, strategy := range config.Strategies() {
		t.Run(strategy, func(t *testing.T) {
			d := apptest.NewDeployment(t)
			site, db := d.Serve("LOCKSTOCK_STRATEGY="+strategy).Site, openDatabase(t, d)
			site.Stock(blocked, 1000)
			site.Stock(bread, 1000)
			unblock := db.block(blocked)

			var turnedAway atomic.Int64
			var pressing sync.WaitGroup
			ctx, stop := context.WithCancel(t.Context())
			for i := range 40 {
				lines := []shop.Line{apptest.Units(1, blocked), apptest.Units(1, bread)}[:1+i%2]
				buyer := site.Buyer(fmt.Sprint("waiting-", i))
				pressing.Go(func() {
					for sleep(ctx, retryPause) {
						wantToldToRetry(t, buyer.Do("POST", "/v1/orders", apptest.Submission(buyer.Token(), lines...)))
						turnedAway.Add(1)
					}
				})
			}
			testenv.Eventually(t, "buyers of the blocked SKU are turned away", func() bool { return turnedAway.Load() > 0 })
			buyer := site.Buyer("quick")
			for range checkouts {
				buyer.Do("POST", "/v1/orders", apptest.Submission(buyer.Token(), apptest.Units(1, bread))).Want("201")
			}
			stop()
			pressing.Wait()

			unblock()
			buyer.Checkout(apptest.Units(1, blocked)).Want("201")
			site.WantStock(blocked, 999, 1, 0)
			site.WantStock(bread, 1000-checkouts, checkouts, 0)
		})
	}
}

// A consumer that waited on each of the blocked SKU's messages in turn would take minutes to reach the other's.
func TestABlockedSKUHoldsUpNoOthersCancel(t *testing.T) {
	d := apptest.NewDeployment(t)
	site, db := d.Serve("LOCKSTOCK_SWEEP_INTERVAL=0", "LOCKSTOCK_ORDER_TIMEOUT=1s").Site, openDatabase(t, d)
	site.Stock(milk, 400)
	site.Stock(bread, 1)
	db.addOverdueOrders(milk, 400)
	unblock := db.block(milk)
	db.scheduleCancels(1)

	order := site.Buyer("quick").Checkout(apptest.Units(1, bread)).Want("201").Order()
	testenv.Eventually(t, "the other SKU's order is cancelled", func() bool { return site.Order(order.No).Status == shop.Cancelled })
	unblock()
	testenv.Eventually(t, "the blocked SKU's orders are cancelled", func() bool { return site.SKU(milk).Reserved == 0 })
	d.MustBalance()
}

func TestSellingGoesOnWhileAHundredThousandOrdersFallDue(t *testing.T) {
	const backlog = 100_000
	for way, sweep := range map[string]string{"broker": "0", "sweep": "1s"} {
		t.Run(way, func(t *testing.T) {
			d := apptest.NewDeployment(t)
			site, db := d.Serve("LOCKSTOCK_SWEEP_INTERVAL="+sweep).Site, openDatabase(t, d)
			site.Stock(bread, 2*backlog)
			wantAtMost := watchUsage(t, site)
			db.addOverdueOrders(bread, backlog)
			began := time.Now()
			if way == "broker" {
				db.scheduleCancels(1000)
			}

			var sold, soldMeanwhile int64
			for left := int64(backlog); left > 0; {
				before := left
				testenv.Eventually(t, "more orders are cancelled", func() bool {
					site.Buyer("quick").Checkout(apptest.Units(1, bread)).Want("201")
					sold++
					if left = site.SKU(bread).Reserved - sold; left > 0 && left < backlog {
						soldMeanwhile++
					}
					return left < before
				})
			}
			t.Logf("all were cancelled in %v, with %d sales meanwhile", time.Since(began), soldMeanwhile)
			if soldMeanwhile < 10 {
				t.Error("want at least 10 sales")
			}
			site.WantStock(bread, 2*backlog-sold, sold, 0)
			testenv.Eventually(t, "their events have left the outbox", func() bool { return db.count("outbox") == 0 })
			wantAtMost(500, 256)
			d.MustBalance()
		})
	}
}
