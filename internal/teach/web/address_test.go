package web_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"lockstock/test/support/apptest"
)

func TestAWrongAddressGetsAPageAndTheAPIKeepsItsProblems(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir())
	demo.HTTP.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	page := visitor(demo.Site)

	for from, to := range map[string]string{
		"/shop/": "/shop", "/race/": "/race", "/lessons/": "/lessons", "/lessons": "/", "/readyz/": "/readyz",
		"/lessons/no-lock/?moves=alice,bob": "/lessons/no-lock?moves=alice,bob",
		`/\elsewhere/`:                      "/%5Celsewhere",
	} {
		if got := page.Do("GET", from, "").Want("302").Header.Get("Location"); got != to {
			t.Errorf("%s leads to %q, want %q", from, got, to)
		}
	}
	for _, path := range []string{"/shpo", "/shop/mug", "/v1x", "/assets/", "/assets/shop", "/assets/none.js", "/demo/lesson", "/pages/shop.html", "/<b>"} {
		if body := string(page.Do("GET", path, "").Want("404").Body); !strings.Contains(body, "There is no such page") || strings.Contains(body, "<b>") {
			t.Errorf("%s shows %s", path, body)
		}
	}
	for _, r := range []route{{"GET", "/v1", ""}, {"GET", "/v1/skus/", ""}, {"GET", "/v1//skus", ""}, {"POST", "/orders", "{}"}} {
		demo.Admin().Do(r.method, r.path, r.body).Want("not_found")
	}

	// Every address in the reference must get past the pages.
	reference := apptest.Decode[struct{ Paths map[string]json.RawMessage }](page.Do("GET", "/openapi.json", "").Want("200"))
	for path := range reference.Paths {
		if page.Do("GET", path, "").Outcome() == "404" {
			t.Errorf("the pages answer %s", path)
		}
	}
	if reference.Paths["/readyz"] == nil {
		t.Errorf("the reference has only %d paths", len(reference.Paths))
	}
}

func TestHEADWorksWhereverGETDoes(t *testing.T) {
	page := visitor(apptest.Demo(t, t.TempDir()).Site)
	for _, path := range []string{"/", "/shop", "/shop/", "/race", "/lessons/no-lock", "/lessons/none", "/none", "/assets/shop/cart.js", "/docs", "/docs/swagger-ui.css"} {
		get, head := page.Do("GET", path, ""), page.Do("HEAD", path, "")
		if head.Status != get.Status || head.Header.Get("Content-Type") != get.Header.Get("Content-Type") {
			t.Errorf("%s: HEAD gives %d %v, and GET %d %v", path, head.Status, head.Header, get.Status, get.Header)
		}
	}
}

func TestTheReferenceAndAWrongAddressLeadBack(t *testing.T) {
	b := newBrowser(t, apptest.Demo(t, t.TempDir()).URL, `status of 404`)
	b.open("/shpo/")
	b.see("main", "Nothing is at /shpo.")
	b.wantToFitAPhone()
	b.follow(`nav [href="/docs"]`)
	b.see("#swagger-ui", "/v1/orders")
	b.follow(`nav [href="/shop"]`)
	b.see("#goods", "Enamel mug")
}
