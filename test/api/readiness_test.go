package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"lockstock/internal/app"
	"lockstock/test/support/apptest"
)

func TestReadyzReportsAFullDisk(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, s *site, name string, free func()) {
		var body string
		for range 500 {
			body = apptest.Submission(s.alice.Token(), apptest.Units(1, "mug"))
			if s.alice.Do("POST", "/v1/orders", body).Status != http.StatusCreated {
				break
			}
		}
		s.alice.Do("POST", "/v1/orders", body).Want("unavailable")
		wantBody(t, s.alice.Do("GET", "/readyz", ""), 503, `{"ready":false,"dependencies":{%q:"down","redis":"up"},"reasons":{%[1]q:"its disk is full"}}`, name)
		free()
		s.alice.Do("GET", "/readyz", "").Want("200")
		s.alice.Do("POST", "/v1/orders", body).Want("201")
		s.shop.MustBalance()
	}
	t.Run("sqlite", func(t *testing.T) {
		s := open(t, apptest.Embedded(t))
		s.Stock("mug", 1000)
		s.Exec("VACUUM")
		s.Exec("PRAGMA max_page_count = 1") // which means no more pages than it has
		check(t, s, "sqlite", func() { s.Exec("PRAGMA max_page_count = 1000000") })
	})
	t.Run("mysql", func(t *testing.T) {
		s := open(t, apptest.Servers(t))
		s.Stock("mug", 1000)
		s.Exec("CREATE TRIGGER {orders}_full BEFORE INSERT ON {orders} FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114")
		check(t, s, "mysql", func() { s.Exec("DROP TRIGGER {orders}_full") })
	})
}

func TestReadyzReportsADatabaseWhoseClockIsOff(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-61 * time.Minute, 61 * time.Minute} {
		s := open(t, apptest.Servers(t))
		s.Stock("mug", 1)
		skewed := s.shop.Start(func(o *app.Options) { // this variable sets the clock of a session
			o.MySQLDSN += fmt.Sprint("?timestamp=", time.Now().Add(skew).Unix())
		}).Buyer("alice")
		wantBody(t, skewed.Do("GET", "/readyz", ""), 503,
			`{"ready":false,"dependencies":{"mysql":"down","redis":"up"},"reasons":{"mysql":"its clock and this instance's differ by more than 30 minutes"}}`)
		body := apptest.Submission(skewed.Token(), apptest.Units(1, "mug"))
		skewed.Do("POST", "/v1/orders", body).Want("unavailable")
		s.alice.Do("POST", "/v1/orders", body).Want("201")
	}
}

func TestHEADWorksWhereverGETDoes(t *testing.T) {
	t.Parallel()
	s := open(t, apptest.Embedded(t))
	s.Stock("mug", 1)
	s.HTTP.Transport = s.spec.next // the document describes only GET
	fill := strings.NewReplacer("{sku}", "mug", "{order_no}", s.alice.Checkout(apptest.Units(1, "mug")).Order().No)
	for path, item := range s.spec.document.Paths.Map() {
		for _, caller := range []apptest.Client{s.alice, s.admin} {
			if item.Get == nil {
				continue
			}
			got, want := caller.Do("HEAD", fill.Replace(path), ""), caller.Do("GET", fill.Replace(path), "")
			if got.Status != want.Status || got.Header.Get("Content-Type") != want.Header.Get("Content-Type") || len(got.Body) > 0 {
				t.Errorf("HEAD %s gets %d %v, and GET %d %v", path, got.Status, got.Header, want.Status, want.Header)
			}
		}
	}
}
