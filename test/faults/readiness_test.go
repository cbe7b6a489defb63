//go:build linux

package faults

import (
	"fmt"
	"maps"
	"net/http"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// Each outage is of a kind that leaves the server's port open, so that only real work can tell.
func TestReadyzSaysWhetherAnOrderCouldBePlaced(t *testing.T) {
	ownRedis(t)
	d := apptest.NewDeployment(t)
	in, db := newInstance(t, d, "", "LOCKSTOCK_STRATEGY=zookeeper", "LOCKSTOCK_LOCK_TTL="+shortLease.String()), openDatabase(t, d)
	site, buyer := in.site(), in.site().Buyer("buyer")
	site.Stock(bread, 100)

	silent := func(server string) func() func() { return in.wires[server].stall }
	outages := []struct {
		name, server string
		begin        func() (end func())
	}{
		{"silent", "mysql", silent("mysql")},
		{"silent", "redis", silent("redis")},
		{"silent", "zookeeper", silent("zookeeper")},
		{"silent", "rabbitmq", silent("rabbitmq")},
		{"locked", "mysql", func() func() {
			session := db.DB.Begin() // pins a connection
			testenv.Must(t, session.Exec("LOCK TABLES skus READ").Error)
			return func() { testenv.Must(t, session.Exec("UNLOCK TABLES").Rollback().Error) }
		}},
		{"full", "redis", func() func() {
			client := connectRedis(t)
			testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", "1").Err())
			return func() { testenv.Must(t, client.ConfigSet(t.Context(), "maxmemory", "0").Err()) }
		}},
	}
	for _, outage := range outages {
		awaitReady(t, site)
		buyer.Checkout(apptest.Units(1, bread)).Want("201")

		end := outage.begin()
		want := map[string]string{"mysql": "up", "redis": "up", "rabbitmq": "up", "zookeeper": "up"}
		want[outage.server] = "down"
		wantReady := outage.server == "rabbitmq"
		testenv.Eventually(t, fmt.Sprintf("/readyz blames the %s %s alone", outage.name, outage.server), func() bool {
			said := readiness(t, site)
			return maps.Equal(said.Dependencies, want) && said.Ready == wantReady
		})
		if up := metric(t, site, fmt.Sprintf("lockstock_dependency_up{dependency=%q}", outage.server)); up != 0 {
			t.Errorf("the gauge of the %s %s is %v", outage.name, outage.server, up)
		}
		buyer.Do("GET", "/healthz", "").Want("200")
		if sold := sellsAtFirstTry(t, site); sold != wantReady {
			t.Errorf("with the %s %s, ready is %v and selling is %v", outage.name, outage.server, wantReady, sold)
		}
		end()
	}
	awaitReady(t, site)
}

func sellsAtFirstTry(t *testing.T, site apptest.Site) bool {
	buyer := site.Buyer(testenv.Name())
	answer := buyer.Do("POST", "/v1/order-tokens", "")
	if answer.Status == http.StatusCreated {
		answer = buyer.Do("POST", "/v1/orders", apptest.Submission(apptest.Decode[struct{ Token string }](answer).Token, apptest.Units(1, bread)))
	}
	if answer.Status != http.StatusCreated {
		wantToldToRetry(t, answer)
	}
	return answer.Status == http.StatusCreated
}
