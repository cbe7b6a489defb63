package service_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/outbox"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func wantCart(t *testing.T, buyer apptest.Client, want string) {
	t.Helper()
	stockAndVersion := regexp.MustCompile(`,"buyable":[^}]+|,"version":"\w+"`) // test/api checks those
	if diff := cmp.Diff(want+"\n", stockAndVersion.ReplaceAllString(string(buyer.Do("GET", "/v1/cart", "").Body), "")); diff != "" {
		t.Error(diff)
	}
}

func TestACartIsOrderedOnceAtThePriceThatTheBuyerSaw(t *testing.T) {
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		// With no sweep and a broker that is down, ordered lines stay in the table.
		settings.SweepInterval = 0
		broker := apptest.NewProxy(t, "127.0.0.1:1")
		broker.Down()
		one := apptest.NewShop(t, settings).Start(func(o *app.Options) { o.AMQPURL = "amqp://" + broker.Listen })
		alice := one.Buyer("alice")
		one.Stock("a", 9)
		one.Stock("b", 9)
		fromCart := func(token string, total int) string {
			return fmt.Sprintf(`{"token":%q,"from_cart":true,"expected_total":%d,"receiver":{"name":"A","mobile":"1"}}`, token, total)
		}
		token := alice.Token()
		alice.Do("PUT", "/v1/cart/items/b", `{"quantity":1,"checked":false}`).Want("200")
		alice.Do("POST", "/v1/orders", fromCart(token, 300)).Want("invalid")
		alice.Do("PUT", "/v1/cart/items/a", `{"quantity":2}`).Want("200")
		one.Admin().Do("PATCH", "/v1/skus/a", `{"price":150}`).Want("200")
		const unchecked = `{"sku":"b","name":"Goods","price":100,"quantity":1,"checked":false}`
		full := `{"items":[{"sku":"a","name":"Goods","price":150,"quantity":2,"checked":true},` + unchecked + `],"total":300}`
		wantCart(t, alice, full)
		wantCart(t, one.Buyer("bob"), `{"items":[],"total":0}`)
		alice.Do("POST", "/v1/orders", fromCart(alice.Token(), 200)).Want("price_changed")

		orderedLine := one.Count("SELECT id FROM {cart_lines} WHERE sku = 'a'")
		order := alice.Do("POST", "/v1/orders", fromCart(token, 300)).Want("201")
		wantCart(t, alice, `{"items":[`+unchecked+`],"total":0}`)
		alice.Checkout().Want("invalid")
		if diff := cmp.Diff(order.Body, alice.Do("POST", "/v1/orders", fromCart(token, 300)).Want("200").Body); diff != "" {
			t.Error(diff)
		}

		alice.Do("PUT", "/v1/cart/items/a", `{"quantity":2}`).Want("200")
		_, err := one.App.Service.Work(t.Context(), outbox.Task{Topic: outbox.ClearCart, IDs: []string{fmt.Sprint(orderedLine)}})
		testenv.Must(t, err)
		testenv.Must(t, one.App.Service.Sweep(t.Context()))
		wantCart(t, alice, full)
		one.WantStock("a", 7, 2, 0)
	})
}

func TestACartStopsAt200LinesUnderARush(t *testing.T) {
	s := apptest.NewShop(t, apptest.Servers(t))
	instances := []*apptest.Instance{s.Start(), s.Start()}
	apptest.Crowd(220, func(i int) apptest.Answer {
		instances[0].Stock(fmt.Sprint(i), 1)
		return instances[i%2].Buyer("alice").Retry("PUT", fmt.Sprint("/v1/cart/items/", i), `{"quantity":1}`)
	}).Want(t, tally{"200": 200, "invalid": 20})
	if order := instances[0].Buyer("alice").Checkout().Want("201").Order(); len(order.Items) != 200 {
		t.Errorf("the order has %d lines", len(order.Items))
	}
	s.MustBalance()
}

func TestBuyersChangeTheirOwnCartsAtOnce(t *testing.T) {
	one := apptest.NewShop(t, apptest.Servers(t)).Start()
	one.Stock("a", 1)
	var changes [8][20]apptest.Answer
	apptest.Crowd(len(changes), func(buyer int) apptest.Answer {
		for n := range changes[buyer] {
			changes[buyer][n] = one.Buyer(fmt.Sprint(buyer)).Do("PUT", "/v1/cart/items/a", fmt.Sprintf(`{"quantity":%d}`, n+1))
		}
		return changes[buyer][0]
	})
	for _, answers := range changes {
		for _, answer := range answers {
			answer.Want("200")
		}
	}
}
