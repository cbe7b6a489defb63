package api_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

type page struct {
	Items      []map[string]any
	NextCursor string `json:"next_cursor"`
}

// pages follows a list to its end, and returns one field of each row. It calls between, if any, after each page.
func pages(c apptest.Client, path, field string, between func()) (values []string) {
	cursor := ""
	for range 100 {
		p := apptest.Decode[page](c.Do("GET", path+"&cursor="+cursor, "").Want("200"))
		for _, row := range p.Items {
			values = append(values, fmt.Sprint(row[field]))
		}
		if cursor = p.NextCursor; cursor == "" {
			break
		}
		if between != nil {
			between()
		}
	}
	return values
}

func wantList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOrderFiltersAloneAndTogether(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.Stock("mug", 100)
		s.Stock("jug", 100)
		// Each step has a millisecond of its own. An order is known here by its total.
		after := func(step millis.Time) {
			testenv.Eventually(t, "the clock moves", func() bool { now, err := database.Now(s.App.Database.DB); return err == nil && now > step })
		}
		place := func(buyer string, lines ...shop.Line) shop.Order {
			placed := s.Buyer(buyer).Checkout(lines...).Want("201").Order()
			after(placed.CreatedAt)
			return placed
		}
		closed := func(a apptest.Answer) millis.Time {
			at := max(a.Want("200").Order().PaidAt, a.Order().CancelledAt)
			after(at)
			return at
		}
		o100, o200 := place("alice", apptest.Units(1, "mug")), place("bob", apptest.Units(2, "jug"))
		o300, o400 := place("alice", apptest.Units(1, "mug"), apptest.Units(2, "jug")), place("bob", apptest.Units(4, "mug"))
		place("alice", apptest.Units(5, "jug"))
		first := closed(s.Pay(o300, "shared"))
		second := closed(s.alice.Do("POST", "/v1/orders/"+o100.No+"/cancel", ""))
		third := closed(s.Pay(o400, "own"))
		closed(s.Pay(o200, "later"))
		s.Exec("UPDATE {closings} SET payment_reference = 'shared', reference_scope = order_no WHERE order_no = ?", o200.No) // as format 1 allowed

		at := func(t millis.Time) string { return t.UTC().Format(time.RFC3339Nano) }
		inDelhi := o300.CreatedAt.UTC().In(time.FixedZone("", 19800)).Format(time.RFC3339Nano)
		filters := []struct{ query, totals string }{
			{"status=pending", "500"}, {"status=paid", "400 300 200"}, {"status=cancelled", "100"},
			{"buyer=alice", "500 300 100"}, {"buyer=Alice", ""},
			{"sku=mug", "400 300 100"}, {"sku=jug", "500 300 200"},
			{"payment_reference=shared", "300 200"},
			{"placed_from=" + at(o200.CreatedAt), "500 400 300 200"},
			{"placed_from=" + url.QueryEscape(inDelhi), "500 400 300"},
			{"placed_from=" + o300.CreatedAt.UTC().Add(time.Microsecond).Format(time.RFC3339Nano), "500 400"},
			{"placed_from=1960-01-01T00:00:00Z", "500 400 300 200 100"},
			{"placed_before=" + url.QueryEscape(inDelhi), "200 100"},
			{"closed_from=" + at(first), "200 400 100 300"}, {"closed_from=" + at(second), "200 400 100"},
			{"closed_before=" + at(third), "100 300"},
		}
		totals := func(c apptest.Client, query string) []string {
			return pages(c, "/v1/orders?limit=2&"+query, "total", nil)
		}
		for i, a := range filters {
			wantList(t, totals(s.admin, a.query), strings.Fields(a.totals)...)
			for _, b := range filters[:i] {
				if name, _, _ := strings.Cut(a.query, "="); !strings.HasPrefix(b.query, name) {
					// The later filter sets the order: those on the time closed come last.
					both := slices.DeleteFunc(strings.Fields(a.totals), func(total string) bool { return !strings.Contains(b.totals, total) })
					if got := totals(s.admin, a.query+"&"+b.query); !slices.Equal(got, both) {
						t.Errorf("%s&%s lists %q, want %q", a.query, b.query, got, both)
					}
				}
			}
		}
		wantList(t, totals(s.admin, "status=paid&buyer=bob&sku=jug&payment_reference=shared&placed_before="+at(o400.CreatedAt)+"&closed_from="+at(third)), "200")
		// People type an offset's + unescaped. The document does not promise that, so this goes past its check.
		wantList(t, totals(apptest.NewSite(t, s.URL, s.Secret).Admin(), "placed_from="+inDelhi), "500", "400", "300")
		wantList(t, totals(s.admin, ""), "500", "400", "300", "200", "100")
		wantList(t, totals(s.alice, ""), "500", "300", "100")
		wantList(t, totals(s.alice, "buyer=alice&sku=mug"), "300", "100")
		wantList(t, totals(s.alice, "payment_reference=shared"), "300")
		wantList(t, totals(s.alice, "closed_from="+at(first)), "100", "300")
		wantRefusal(t, s.alice.Do("GET", "/v1/orders?buyer=bob", ""), 403, "forbidden", "buyer")
	})
}

func TestListsAreStableWhileRowsAreAdded(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		for _, sku := range []string{"b", "d", "f", "h", "mug"} {
			s.Stock(sku, 0)
		}
		added := 0
		wantList(t, pages(s.alice, "/v1/skus?limit=2", "sku", func() { added++; s.Stock(fmt.Sprint("a", added), 0) }), "b", "d", "f", "h", "mug")

		added = 0
		adjust := func() {
			added++
			s.admin.Do("POST", "/v1/skus/mug/adjustments", fmt.Sprintf(`{"id":"%d","delta":10}`, added)).Want("201")
		}
		var numbers []string
		place := func() {
			numbers = slices.Insert(numbers, 0, s.alice.Checkout(apptest.Units(1, "mug")).Want("201").Order().No)
		}
		for range 5 {
			adjust()
			place()
		}
		wantList(t, pages(s.admin, "/v1/skus/mug/adjustments?limit=2", "id", adjust), "5", "4", "3", "2", "1")
		for _, filter := range []string{"", "&sku=mug", "&status=pending", "&buyer=alice"} {
			before := pages(s.admin, "/v1/orders?limit=200", "order_no", nil)
			wantList(t, slices.Sorted(slices.Values(before)), slices.Sorted(slices.Values(numbers))...)
			wantList(t, pages(s.admin, "/v1/orders?limit=4"+filter, "order_no", place), before...)
		}
	})
}

func TestABadQueryNamesItsParameter(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.Stock("mug", 1)
		for i := range 50 {
			s.Stock(fmt.Sprint("sku-", i), 0)
		}
		usual := apptest.Decode[page](s.alice.Do("GET", "/v1/skus", ""))
		if len(usual.Items) != 50 || usual.NextCursor == "" {
			t.Errorf("with no limit a page has %d rows, and the cursor %q", len(usual.Items), usual.NextCursor)
		}
		want := func(path string, queries ...string) {
			t.Helper()
			for _, query := range queries {
				name, _, _ := strings.Cut(query, "=")
				wantRefusal(t, s.admin.Do("GET", path+"?"+query, ""), 400, "invalid", name)
			}
		}
		for _, path := range []string{"/v1/skus", "/v1/orders", "/v1/skus/mug/adjustments", "/v1/refused-payments"} {
			want(path, "limit=0", "limit=-1", "limit=201", "limit=1.5", "limit=ten", "limit=", "limit=1&limit=2", "limit=99999999999999999999", "offset=50",
				"cursor=nonsense", "cursor=%00", "cursor="+usual.NextCursor[:9], "cursor="+base64.RawURLEncoding.EncodeToString([]byte("null")))
			wantRefusal(t, s.admin.Do("GET", path+"?limit=%zz", ""), 400, "invalid", "query")
		}
		want("/v1/orders", "cursor="+usual.NextCursor, "status=void", "status=PAID", "status=", "buyer=", "sku=%FF", "buyer="+strings.Repeat("b", 65),
			"placed_from=2030-01-01T12:00:00", "placed_before=2030-01-01", "closed_from=yesterday", "closed_before=1893499200", "paid_from=2030-01-01T12:00:00Z")
		wantBody(t, s.admin.Do("GET", "/v1/refused-payments?order_no=%FF", ""), 200, `{"items":[],"next_cursor":null}`)
	})
}
