package stock_test

import (
	"fmt"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A pair is two instances of one shop. One instance never contends with itself.
type pair [2]*apptest.Instance

func (p pair) buyer(i int) apptest.Client { return p[i%2].Buyer(fmt.Sprint("buyer-", i)) }

type tally = apptest.Tally

var units = apptest.Units

// TestConformance is what every strategy must pass. A name added to config.Strategies is picked up here.
func TestConformance(t *testing.T) {
	apptest.UnderEachStrategy(t, func(t *testing.T, settings config.Settings) {
		s := apptest.NewShop(t, settings)
		p := pair{s.Start(), s.Start()}
		buyers := 2000
		if settings.MySQLDSN == "" {
			buyers = 200
		}
		t.Run("a crowd gets exactly the stock", func(t *testing.T) { crowdGetsExactlyTheStock(t, p, buyers) })
		for name, test := range map[string]func(*testing.T, pair){
			"opposite carts do not deadlock":         oppositeCartsDoNotDeadlock,
			"the last unit sells, and no more":       lastUnitSells,
			"a limit holds across instances":         limitHoldsAcrossInstances,
			"a mixed order is all or none":           mixedOrderIsAllOrNone,
			"an order is closed once":                orderIsClosedOnce,
			"an adjustment is applied once":          adjustmentIsAppliedOnce,
			"two tabs order each cart line once":     twoTabsOrderEachLineOnce,
			"nobody is refused while there is stock": everyWriterGetsThrough,
		} {
			t.Run(name, func(t *testing.T) { test(t, p) })
		}
		s.MustBalance()
		for _, instance := range p {
			if rejected := testutil.ToFloat64(instance.App.Metrics.FenceRejections); rejected != 0 {
				t.Errorf("the fence rejected %v writes under healthy locks", rejected)
			}
			// The buyers retry, so this is where a race that only the CHECK stopped would show.
			if rejected := testutil.ToFloat64(instance.App.Metrics.BatchRetries.WithLabelValues("rejected")); rejected != 0 {
				t.Errorf("the database rejected %v batches", rejected)
			}
		}
	})
}

func TestDifferentStrategiesSideBySide(t *testing.T) {
	strategies := config.Strategies()
	for i, first := range strategies {
		second := strategies[(i+1)%len(strategies)]
		t.Run(first+"+"+second, func(t *testing.T) {
			settings := apptest.Servers(t)
			settings.ZooKeeper = testenv.ZooKeeper(t)
			s := apptest.NewShop(t, settings)
			p := pair{s.Start(func(o *app.Options) { o.Strategy = first }), s.Start(func(o *app.Options) { o.Strategy = second })}
			crowdGetsExactlyTheStock(t, p, 400)
			limitHoldsAcrossInstances(t, p)
			s.MustBalance()
		})
	}
}

func TestBatchesOfOne(t *testing.T) {
	settings := apptest.Servers(t)
	settings.BatchMax = 1
	s := apptest.NewShop(t, settings)
	p := pair{s.Start(), s.Start()}
	crowdGetsExactlyTheStock(t, p, 200)
	if versions := p[0].Count("SELECT version FROM {skus}"); versions < 100 {
		t.Errorf("100 orders took only %d writes", versions)
	}
	s.MustBalance()
}

func crowdGetsExactlyTheStock(t *testing.T, p pair, buyers int) {
	p[0].Stock("hot", 100)
	apptest.Crowd(buyers, func(i int) apptest.Answer { return p.buyer(i).Checkout(units(1, "hot")) }).
		Want(t, tally{"201": 100, "sold_out": buyers - 100})
	p[1].WantStock("hot", 0, 100, 0)
}

func oppositeCartsDoNotDeadlock(t *testing.T, p pair) {
	p[0].Stock("a", 60)
	p[0].Stock("b", 120)
	carts := [][]shop.Line{{units(1, "a"), units(2, "b")}, {units(2, "b"), units(1, "a")}}
	apptest.Crowd(60, func(i int) apptest.Answer { return p.buyer(i).Checkout(carts[i%2]...) }).Want(t, tally{"201": 60})
	p[0].WantStock("a", 0, 60, 0)
	p[0].WantStock("b", 0, 120, 0)
}

func lastUnitSells(_ *testing.T, p pair) {
	p[0].Stock("five", 5)
	p.buyer(0).Checkout(units(3, "five"), units(3, "five")).Want("sold_out")
	p.buyer(1).Checkout(units(2, "five"), units(2, "five")).Want("201")
	p.buyer(0).Checkout(units(1, "five")).Want("201")
	p.buyer(1).Checkout(units(1, "five")).Want("sold_out")
	p[0].WantStock("five", 0, 5, 0)
}

func limitHoldsAcrossInstances(t *testing.T, p pair) {
	p[0].Stock("limited", 10, apptest.OpenFlash(`"per_buyer":1`))
	answers := apptest.Crowd(29, func(i int) apptest.Answer {
		if i < 20 {
			return p[i%2].Buyer("greedy").Checkout(units(1, "limited"))
		}
		return p.buyer(i).Checkout(units(1, "limited"))
	})
	answers[:20].Want(t, tally{"201": 1, "limit_exceeded": 19})
	answers[20:].Want(t, tally{"201": 9})
	p[0].WantStock("limited", 0, 10, 0)
}

func mixedOrderIsAllOrNone(t *testing.T, p pair) {
	p[0].Stock("plain", 50)
	p[0].Stock("scarce", 3, apptest.OpenFlash())
	apptest.Crowd(20, func(i int) apptest.Answer { return p.buyer(i).Checkout(units(1, "plain"), units(1, "scarce")) }).
		Want(t, tally{"201": 3, "sold_out": 17})
	p[0].WantStock("plain", 47, 3, 0)
}

func orderIsClosedOnce(t *testing.T, p pair) {
	const orders, notices = 10, 6
	p[0].Stock("contested", orders)
	placed := apptest.Crowd(orders, func(i int) apptest.Answer { return p.buyer(i).Checkout(units(1, "contested")) })
	answers := apptest.Crowd(orders*notices, func(i int) apptest.Answer {
		order := placed[i/notices].Order()
		if i%notices < notices/2 {
			return p[i%2].Pay(order, "for-"+order.No)
		}
		return p[i%2].Buyer(order.Buyer).Retry("POST", "/v1/orders/"+order.No+"/cancel", "")
	})
	var paid int64
	for i := range orders {
		payments, cancels := answers[i*notices:][:3], answers[i*notices+3:][:3]
		if p[0].Order(placed[i].Order().No).Status == shop.Paid {
			paid++
			payments.Want(t, tally{"200": 3})
			cancels.Want(t, tally{"already_paid": 3})
		} else {
			payments.Want(t, tally{"order_cancelled": 3})
			cancels.Want(t, tally{"200": 3})
		}
	}
	p[0].WantStock("contested", orders-paid, 0, paid)
}

func adjustmentIsAppliedOnce(t *testing.T, p pair) {
	apptest.Crowd(10, func(i int) apptest.Answer {
		return p[i%2].Admin().Retry("PUT", "/v1/skus/new", `{"name":"New","price":1}`)
	}).
		Want(t, tally{"201": 1, "200": 9})
	adjust := func(i int, id string, delta int) apptest.Answer {
		return p[i%2].Admin().Retry("POST", "/v1/skus/new/adjustments", fmt.Sprintf(`{"id":%q,"delta":%d}`, id, delta))
	}
	apptest.Crowd(10, func(i int) apptest.Answer { return adjust(i, "delivery", 7) }).Want(t, tally{"201": 1, "200": 9})
	apptest.Crowd(10, func(i int) apptest.Answer { return adjust(i, fmt.Sprint(i), -2) }).Want(t, tally{"201": 3, "sold_out": 7})
	p[0].WantStock("new", 1, 0, 0)
}

func twoTabsOrderEachLineOnce(t *testing.T, p pair) {
	const buyers = 10
	p[0].Stock("carted", 100)
	for i := range buyers {
		p.buyer(i).Retry("PUT", "/v1/cart/items/carted", `{"quantity":2}`).Want("200")
	}
	apptest.Crowd(2*buyers, func(i int) apptest.Answer { return p[i%2].Buyer(fmt.Sprint("buyer-", i/2)).Checkout() }).
		Want(t, tally{"201": buyers, "invalid": buyers})
	p[0].WantStock("carted", 100-2*buyers, 2*buyers, 0)
}

// Orders, payments, edits and restocks contend for one row, and contention is never called sold out.
func everyWriterGetsThrough(t *testing.T, p pair) {
	p[0].Stock("busy", 40)
	apptest.Crowd(60, func(i int) apptest.Answer {
		switch {
		case i < 40:
			return p[(i+1)%2].Pay(p.buyer(i).Checkout(units(1, "busy")).Want("201").Order(), testenv.Name())
		case i < 50:
			return p[i%2].Admin().Retry("PATCH", "/v1/skus/busy", fmt.Sprintf(`{"price":%d}`, i))
		}
		return p[i%2].Admin().Retry("POST", "/v1/skus/busy/adjustments", fmt.Sprintf(`{"id":"%d","delta":1}`, i))
	}).Want(t, tally{"200": 50, "201": 10})
	p[0].WantStock("busy", 10, 0, 40)
}
