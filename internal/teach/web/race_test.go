package web_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"lockstock/internal/config"
	"lockstock/internal/teach/bench"
	"lockstock/internal/teach/web"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

const (
	shortRace = `{"buyers":2,"stock":3,"contenders":[{"guard":"atomic"}]}`
	longRace  = `{"buyers":64,"stock":10000,"contenders":[{"guard":"redis"},{"guard":"lockrow"},{"guard":"optimistic"},{"guard":"atomic"}]}`
)

func TestRaceByKeyboard(t *testing.T) {
	b := newBrowser(t, apptest.Demo(t, t.TempDir()).URL)
	b.open("/race")
	b.tabTo("[name=buyers]")
	b.press("16" + kb.Tab + "8")
	for _, untick := range []string{"[value=optimistic]", "[value=redis]", "[value=on]"} {
		b.tabTo(untick)
		b.press(" ")
	}
	b.enter("#start")
	b.see("#summary", "16 buyers wanted 16 units from 2 instances")
	b.see("#summary", "Ran on SQLite")
	b.wantCount("#lanes tr", 2)
	b.wantCount("#lanes .rate, #lanes .p99", 4)
	b.wantCount("[value=zookeeper]:disabled", 1)
	b.see("[data-guard=pessimistic]", "8 / 8")
	b.see("[data-guard=pessimistic]", "Balances")
	// Whether no guard oversells is up to the scheduler, but the page must say so exactly when it does.
	if row := b.text("[data-guard=none]"); strings.Contains(row, "Oversold") != (b.text("[data-guard=none] .gauge strong") != "8") {
		t.Errorf("the units and the audit disagree: %s", row)
	}
	b.wantToFitAPhone()

	b.tabTo("[name=stock]")
	b.press("10000" + kb.Enter)
	b.see("[data-guard=none]", "selling")
	b.enter("#start")
	b.see("#summary", "Stopped.")
	b.see("[data-guard=pessimistic]", "not finished")
}

// startRace returns when the buyers are buying.
func startRace(t *testing.T, site apptest.Site) (leave func()) {
	t.Helper()
	response, err := site.HTTP.Post(site.URL+"/demo/race", "application/json", strings.NewReader(longRace)) //nolint:bodyclose // leave does
	testenv.Must(t, err)
	var news struct{ Progress bench.Progress }
	for stream := json.NewDecoder(response.Body); news.Progress.Phase != bench.Selling; {
		testenv.Must(t, stream.Decode(&news))
	}
	return func() { testenv.Must(t, response.Body.Close()) }
}

func reportOf(t *testing.T, answer apptest.Answer) bench.Report {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(string(answer.Want("200").Body)), "\n")
	var last struct{ Report bench.Report }
	testenv.Must(t, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	if len(last.Report.Results) != 1 || !last.Report.OK() {
		t.Fatalf("the race ended with %s", lines[len(lines)-1])
	}
	return last.Report
}

func TestOneRaceAtATimeAndNoneOutlivesItsPageOrTheDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	scratch := t.TempDir()
	demo := apptest.Demo(t, t.TempDir(), "TMPDIR="+scratch)
	wantScratchShops := func(want int) {
		t.Helper()
		if found, err := os.ReadDir(scratch); err != nil || len(found) != want {
			t.Errorf("the scratch folder holds %v (%v), want %d shops", found, err, want)
		}
	}

	leave := startRace(t, demo.Site)
	visitor(demo.Site).Do("POST", "/demo/race", shortRace).Want("busy")
	leave()
	reportOf(t, visitor(demo.Site).Insist("POST", "/demo/race", shortRace))
	wantScratchShops(0)

	defer startRace(t, demo.Site)()
	wantScratchShops(1)
	demo.Signal(os.Interrupt)
	if status := demo.Wait(); status != 0 {
		t.Errorf("the demo exited with %d: %s", status, demo.Output())
	}
	wantScratchShops(0)
}

func TestARaceOutlastsTheServersWriteTimeout(t *testing.T) {
	server := httptest.NewUnstartedServer(web.New(t.Context(), web.Options{API: http.NotFoundHandler(), Lab: config.Defaults()}))
	server.Config.WriteTimeout = time.Millisecond
	server.Start()
	defer server.Close()
	reportOf(t, visitor(apptest.NewSite(t, server.URL, "")).Do("POST", "/demo/race", shortRace))
}
