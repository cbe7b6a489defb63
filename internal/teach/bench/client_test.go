package bench

import (
	"crypto/tls"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"lockstock/test/support/testenv"
)

func TestTheClientReadsAnyFormOfJSONAndFollowsTheRetryRule(t *testing.T) {
	answers := make(chan func(http.ResponseWriter), 4)
	reply := func(status int, body string) {
		answers <- func(w http.ResponseWriter) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	answers <- func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
	reply(http.StatusBadGateway, `<html>"code":"sold_out"</html>`)
	reply(http.StatusConflict, `{"cause": {"code":"sold_out"}, "code" : "token_in_use"}`)
	reply(http.StatusCreated, "{\n  \"token\": \"a\\u0062c\"\n}")
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/shop/v1/order-tokens" || r.Header.Get("Authorization") != "Bearer jwt" {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		(<-answers)(w)
	}))
	defer server.Close()
	address, err := url.Parse(server.URL + "/shop/")
	testenv.Must(t, err)
	c := newClient(site{address, &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}})
	defer c.close()

	token, err := c.takeToken(t.Context(), "jwt")
	if want := map[string]int64{noAnswer: 1, "http_502": 1, "token_in_use": 1}; token != "abc" || err != nil || !maps.Equal(c.refusals, want) {
		t.Errorf("got %q, %v, after %v", token, err, c.refusals)
	}
}
