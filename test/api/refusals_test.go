package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"lockstock/internal/token"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// dial sends the start of a request as it is written, for what an http.Client would not send.
func (s *site) dial(t *testing.T, format string, values ...any) net.Conn {
	t.Helper()
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	testenv.Must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	_, err = fmt.Fprintf(connection, format, values...)
	testenv.Must(t, err)
	return connection
}

func answerOn(t *testing.T, connection net.Conn) string {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	testenv.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return string(body)
}

const postOrder = "POST /v1/orders HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\n"

func TestEveryRefusalHappensAsDocumented(t *testing.T) {
	t.Parallel()
	s := open(t, apptest.Embedded(t))
	s.Stock("mug", 3)
	s.Stock("off", 1, `"on_sale":false`)
	s.Stock("flash", 5, apptest.OpenFlash(`"per_buyer":1`))
	oneMug := apptest.Units(1, "mug")
	paid, cancelled := s.alice.Checkout(oneMug).Order(), s.alice.Checkout(oneMug).Order()
	s.Pay(paid, "first").Want("200")
	s.alice.Do("POST", "/v1/orders/"+cancelled.No+"/cancel", "").Want("200")

	wantRefusal(t, s.alice.Checkout(apptest.Units(0, "mug")), 400, "invalid", "items[0].quantity")
	wantRefusal(t, apptest.Client{Site: s.Site}.Do("GET", "/v1/cart", ""), 401, "unauthenticated", "Authorization")
	wantRefusal(t, s.psp.Do("GET", "/v1/cart", ""), 403, "forbidden", "")
	wantRefusal(t, s.alice.Checkout(oneMug, apptest.Units(1, "MUG")), 404, "not_found", "MUG")
	wantRefusal(t, s.alice.Do("GET", "/v1/nothing", ""), 404, "not_found", "")
	wrongMethod := s.alice.Do("DELETE", "/v1/orders", "")
	if wantRefusal(t, wrongMethod, 405, "method_not_allowed", ""); wrongMethod.Header.Get("Allow") != "GET, HEAD, POST" {
		t.Errorf("Allow is %q", wrongMethod.Header.Get("Allow"))
	}
	wantRefusal(t, s.alice.Checkout(apptest.Units(3, "mug")), 409, "sold_out", "mug")
	wantRefusal(t, s.alice.Checkout(apptest.Units(1, "off")), 409, "not_on_sale", "off")
	wantRefusal(t, s.alice.Checkout(apptest.Units(2, "flash")), 409, "limit_exceeded", "flash")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders", order(s.alice.Token(), oneMugItems, receiver, `"expected_total":99`)), 409, "price_changed", "expected_total")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders/"+paid.No+"/cancel", ""), 409, "already_paid", "")
	wantRefusal(t, s.Pay(cancelled, "late"), 409, "order_cancelled", "")
	wantRefusal(t, s.Pay(cancelled, "first"), 409, "reference_used", "reference")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders", order(s.alice.Token(), `"from_cart":true,"cart_version":"0123456789abcdef"`, receiver)), 409, "cart_changed", "cart_version")
	wantRefusal(t, s.dock.Do("POST", "/v1/skus/mug/adjustments", `{"id":"c","counted":3,"expected_on_hand":2}`), 409, "stock_changed", "expected_on_hand")
	wantRefusal(t, s.ship(s.alice.Checkout(apptest.Units(1, "flash")).Order(), `"id":"a"`), 409, "not_paid", "")
	s.ship(paid, `"id":"a"`).Want("201")
	wantRefusal(t, s.ship(paid, `"id":"b"`, oneMugItems), 409, "quantity_exceeded", "mug")
	wantRefusal(t, s.admin.Do("PATCH", "/v1/orders/"+paid.No, "{"+receiver+"}"), 409, "already_shipped", "")
	s.Exec("UPDATE {skus} SET flash = 'oops' WHERE sku = 'off'")
	wantRefusal(t, s.alice.Do("GET", "/v1/skus/off", ""), 500, "internal", "")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders", apptest.Submission("made-up", oneMug)), 410, "token_invalid", "token")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders", strings.Repeat(" ", 1<<20+1)), 413, "too_large", "")
	wantRefusal(t, s.alice.Do("POST", "/v1/orders", apptest.Submission(paid.No, apptest.Units(2, "mug"))), 422, "idempotency_mismatch", "token")
	wantRefusal(t, s.psp.Do("POST", "/v1/orders/"+paid.No+"/payment", `{"reference":"first","amount":1}`), 422, "amount_mismatch", "amount")

	inUse := s.alice.Token()
	_, err := token.New(s.App.Redis, s.shop.Options.Namespace).Spend("alice", inUse) // as an attempt that is still running has
	testenv.Must(t, err)
	again := s.alice.Do("POST", "/v1/orders", apptest.Submission(inUse, oneMug))
	if wantRefusal(t, again, 409, "token_in_use", "token"); again.Header.Get("Retry-After") != "1" {
		t.Errorf("Retry-After is %q", again.Header.Get("Retry-After"))
	}
	s.admin.Do("GET", "/v1/refusals", "").Want("200")

	for range 999 {
		_, err := s.App.Service.IssueToken(t.Context(), shop.Caller{Name: "hoarder"})
		testenv.Must(t, err)
	}
	s.Buyer("hoarder").Do("POST", "/v1/order-tokens", "").Want("201")
	wantRefusal(t, s.Buyer("hoarder").Do("POST", "/v1/order-tokens", ""), 429, "too_many_tokens", "")

	// Slow senders hold all the room for large bodies. Another large one is turned away, and a usual one is not.
	padding := strings.Repeat(" ", 30_000)
	testenv.Eventually(t, "a large body finds no room", func() bool {
		for range 16 {
			defer s.dial(t, postOrder+"Content-Length: 500000\r\n\r\n%s", s.alice.Bearer, padding).Close()
		}
		s.alice.Checkout(apptest.Units(3, "mug")).Want("sold_out")
		large := s.alice.Do("POST", "/v1/orders", padding)
		return large.Status == 503 && large.Code == "busy"
	})

	s.shop.Embedded.SetError("LOADING Redis is loading the dataset in memory")
	wantRefusal(t, s.alice.Do("POST", "/v1/order-tokens", ""), 503, "unavailable", "")
	s.alice.Do("GET", "/readyz", "") // this one may share a check that the monitor began earlier
	wantBody(t, s.alice.Do("GET", "/readyz", ""), 503, `{"ready":false,"dependencies":{"sqlite":"up","redis":"down"}}`)

	for _, code := range codesOf(s.spec.document) {
		if !s.spec.codes[code.(string)] {
			t.Errorf("no exchange here ends in %s", code)
		}
	}
}
