package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A logbook takes an instance's log. While it is locked, whoever logs waits, as behind a full pipe.
type logbook struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *logbook) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(line)
}

func (l *logbook) at(level slog.Level) func(*app.Options) {
	return func(o *app.Options) { o.Log = slog.New(slog.NewJSONHandler(l, &slog.HandlerOptions{Level: level})) }
}

type logLine struct {
	Level, Msg, Route, Buyer, SKU, Code string
	RequestID                           string `json:"request_id"`
}

// byRequest is for an instance that has stopped.
func (l *logbook) byRequest(t *testing.T) map[string]logLine {
	lines := map[string]logLine{}
	for text := range bytes.Lines(l.text.Bytes()) {
		var line logLine
		if testenv.Must(t, json.Unmarshal(text, &line)); line.RequestID != "" {
			lines[line.RequestID] = line
		}
	}
	return lines
}

func TestARequestIDTiesAnAnswerToItsLogLine(t *testing.T) {
	t.Parallel()
	var log logbook
	s := open(t, apptest.Embedded(t), log.at(slog.LevelDebug))
	s.Stock("mug", 1)
	s.Stock("jug", 0)
	want := map[string]logLine{}
	expect := func(a apptest.Answer, line logLine) string {
		t.Helper()
		line.RequestID = a.Header.Get("X-Request-Id")
		if _, seen := want[line.RequestID]; seen || a.Code != "" && !strings.Contains(string(a.Body), `"request_id":`+quote(line.RequestID)) {
			t.Errorf("the ID %q is not new, or not in %s", line.RequestID, a.Body)
		}
		want[line.RequestID] = line
		return line.RequestID
	}
	refused := func(sku, code string) logLine {
		return logLine{Level: "INFO", Msg: "refused", Route: "POST /v1/orders", Buyer: "alice", SKU: sku, Code: code}
	}
	expect(s.alice.Checkout(apptest.Units(1, "mug"), apptest.Units(1, "jug")), refused("jug", "sold_out"))
	expect(s.alice.Do("POST", "/v1/orders", order("made-up", oneMugItems, receiver)), refused("mug", "token_invalid"))
	expect(s.alice.Checkout(apptest.Units(1, strings.Repeat("é", 5000))), refused(strings.Repeat("é", 100), "invalid"))
	for given, kept := range map[string]bool{"checkout-7/a": true, `"quoted"`: true, strings.Repeat("x", 65): false, "two words": false, "é": false} {
		id := expect(send(s.alice, "GET", "/v1/cart", "", "X-Request-Id", given), logLine{Level: "DEBUG", Msg: "answered", Route: "GET /v1/cart", Buyer: "alice"})
		if (id == given) != kept {
			t.Errorf("a request with the ID %q is answered with %q", given, id)
		}
	}
	s.Stop()
	got := log.byRequest(t)
	for id, line := range want {
		if diff := cmp.Diff(line, got[id]); diff != "" {
			t.Errorf("the log line (-want +got):\n%s", diff)
		}
	}
}

func TestACallerWhoHangsUpIsNoOutage(t *testing.T) {
	t.Parallel()
	var log logbook
	s := open(t, apptest.Embedded(t), log.at(slog.LevelInfo))
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	request := httptest.NewRequestWithContext(gone, "GET", "/v1/orders", nil)
	request.Header.Set("Authorization", "Bearer "+s.alice.Bearer)
	request.Header.Set("X-Request-Id", "gone")
	s.App.Handler.ServeHTTP(httptest.NewRecorder(), request)

	if metrics := string(s.alice.Do("GET", "/metrics", "").Body); !strings.Contains(metrics, `{outcome="abandoned",route="GET /v1/orders"} 1`) || strings.Contains(metrics, `"unavailable"`) {
		t.Errorf("the request is not counted as abandoned:\n%s", metrics)
	}
	s.Stop()
	if line := log.byRequest(t)["gone"]; line.Level != "INFO" || line.Code != "abandoned" {
		t.Errorf("the log line is %+v", line)
	}
}

func TestAStuckLogDropsLinesAndDelaysNoAnswer(t *testing.T) {
	t.Parallel()
	const refusals = 1200 // at most 500 are being written and 500 wait
	var log logbook
	s := open(t, apptest.Embedded(t), log.at(slog.LevelInfo))
	log.Lock()
	for range refusals {
		s.alice.Do("GET", "/nothing", "").Want("not_found")
	}
	log.Unlock()
	counter := regexp.MustCompile(`(?m)^lockstock_log_lines_dropped_total (\d+)$`).FindSubmatch(s.alice.Do("GET", "/metrics", "").Body)
	dropped, err := strconv.Atoi(string(counter[1]))
	testenv.Must(t, err)
	s.Stop()
	if written := len(log.byRequest(t)); dropped < 200 || written+dropped != refusals {
		t.Errorf("of %d lines, %d are written and %d are counted as dropped", refusals, written, dropped)
	}
}

func TestMetricLabelsComeFromNoRequest(t *testing.T) {
	t.Parallel()
	s := open(t, apptest.Embedded(t))
	for i := range 20 {
		own := fmt.Sprint("MINE", i)
		buyer := s.Buyer(own)
		buyer.Do("GET", "/"+own, "").Want("not_found")
		buyer.Do(own, "/v1/orders", "").Want("method_not_allowed")
		buyer.Do("GET", "/v1/skus/"+own, "").Want("not_found")
		buyer.Do("GET", "/docs/"+own, "")
		buyer.Checkout(apptest.Units(1, own)).Want("not_found")
	}
	metrics := string(s.alice.Do("GET", "/metrics", "").Body)
	for _, line := range []string{
		`lockstock_requests_total{outcome="not_found",route="other"} 20`,
		`lockstock_requests_total{outcome="method_not_allowed",route="other"} 20`,
		`lockstock_requests_total{outcome="not_found",route="GET /v1/skus/:sku"} 20`,
		`lockstock_requests_total{outcome="ok",route="POST /v1/order-tokens"} 20`,
		`lockstock_request_seconds_count{route="POST /v1/orders"} 20`,
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	if strings.Contains(metrics, "MINE") {
		t.Errorf("a label comes from a request:\n%s", metrics)
	}
}

func TestNeitherARefusalNorTheLogLeaks(t *testing.T) {
	t.Parallel()
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		var log logbook
		s := open(t, settings, log.at(slog.LevelDebug))
		s.Stock("mug", 5)
		const private = `"receiver":{"name":"Private Name","mobile":"555-7654321","address":"Private Street"}`
		token := s.alice.Token()
		s.alice.Do("POST", "/v1/orders", order(token, oneMugItems, private)).Want("201")
		answers := []apptest.Answer{
			s.Buyer("bob").Do("POST", "/v1/orders", order(token, oneMugItems, private)).Want("token_invalid"),
			s.Buyer("bob").Do("GET", "/v1/orders/"+token, "").Want("not_found"),
			s.alice.Do("POST", "/v1/orders", order(token, oneMugItems, `"receiver":{"name":"Private Name" "mobile":"555-7654321"}`)).Want("invalid"),
			s.alice.Do("POST", "/v1/orders", order(token, oneMugItems, `"receiver":{"name":"Private Name","mobile":5557654321}`)).Want("invalid"),
			apptest.Client{Site: s.Site, Bearer: s.alice.Bearer + "x"}.Do("GET", "/v1/cart", "").Want("unauthenticated"),
		}
		// From here on, the database fails every statement about orders.
		testenv.Must(t, s.App.Database.DB.Exec("ALTER TABLE {orders} RENAME TO {orders}_away").Error)
		answers = append(answers,
			s.alice.Do("POST", "/v1/orders", order(s.alice.Token(), oneMugItems, private)).Want("internal"),
			s.alice.Do("GET", "/v1/orders/"+token, "").Want("internal"),
			s.alice.Do("GET", "/v1/orders", "").Want("internal"))
		s.Stop()

		leak := `Private|7654321|SELECT |INSERT |` + s.Secret + "|" + regexp.QuoteMeta(s.alice.Bearer)
		if found := regexp.MustCompile(leak).FindString(log.text.String()); found != "" || !strings.Contains(log.text.String(), `"code":"internal","error":`) {
			t.Errorf("the log shows %q, or lacks the cause:\n%s", found, &log.text)
		}
		for _, a := range answers {
			if found := regexp.MustCompile(leak + `|(?i:sql|table|scratch|alice)`).Find(a.Body); found != nil {
				t.Errorf("%s shows %q", a.Body, found)
			}
		}
	})
}
