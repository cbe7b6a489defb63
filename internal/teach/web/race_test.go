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
	reportOf(t, visitor(demo.Site).Retry("POST", "/demo/race", shortRace))
	wantScratchShops(0)

	defer startRace(t, demo.Site)()
	wantScratchShops(1)
	demo.Signal(os.Interrupt)
	if status := demo.Wait(); status != 0 {
		t.Errorf("the demo exited with %d: %s", status, demo.Output())
	}
	wantScratchShops(0)
}

func TestANewRaceWaitsForAStoppedOneThatIsSlowToCleanUp(t *testing.T) {
	t.Parallel()
	settings := apptest.Servers(t)
	redis, throughProxy := apptest.ProxyURL(t, settings.RedisURL)
	settings.RedisURL = throughProxy
	site := pagesWith(t, settings).Site

	leave := startRace(t, site)
	speedUp := redis.Poison(`{"type":"latency","attributes":{"latency":2000}}`)
	leave()
	response, err := site.HTTP.Post(site.URL+"/demo/race", "application/json", strings.NewReader(shortRace))
	testenv.Must(t, err)
	defer response.Body.Close()
	var first struct{ Waiting bool }
	stream := json.NewDecoder(response.Body)
	testenv.Must(t, stream.Decode(&first))
	speedUp()
	var last struct{ Finished bool }
	for stream.More() {
		testenv.Must(t, stream.Decode(&last))
	}
	if !first.Waiting || !last.Finished {
		t.Errorf("got %s; waiting: %v, finished: %v", response.Status, first.Waiting, last.Finished)
	}
}

// pagesWith serves the pages, and no shop, with these settings for the race.
func pagesWith(t *testing.T, settings config.Settings) *site {
	t.Helper()
	pages := httptest.NewServer(web.New(t.Context(), web.Options{API: http.NotFoundHandler(), Lab: settings}))
	t.Cleanup(pages.Close)
	return behindProxy(t, apptest.NewSite(t, pages.URL, ""))
}

func TestTheRacePageAdvisesOnlyWhatIsMissing(t *testing.T) {
	for _, flag := range []string{"--servers=false", "--servers"} {
		settings := []string{"LOCKSTOCK_REDIS_URL=redis://127.0.0.1:1"} // nothing connects before a race
		demo := apptest.Start(t, apptest.Command(t, settings, "demo", "--data", t.TempDir(), "--listen", "127.0.0.1:0", flag), "")
		page, embedded := string(visitor(demo.Site).Do("GET", "/race", "").Want("200").Body), flag != "--servers"
		if !strings.Contains(page, "LOCKSTOCK_MYSQL_DSN") || strings.Contains(page, "LOCKSTOCK_REDIS_URL") != embedded || strings.Contains(page, "--servers") != embedded {
			t.Errorf("with %s the page is %s", flag, page)
		}
	}
}

func TestARaceOutlastsTheServersWriteTimeout(t *testing.T) {
	server := httptest.NewUnstartedServer(web.New(t.Context(), web.Options{API: http.NotFoundHandler(), Lab: config.Defaults()}))
	server.Config.WriteTimeout = time.Millisecond
	server.Start()
	defer server.Close()
	reportOf(t, visitor(apptest.NewSite(t, server.URL, "")).Do("POST", "/demo/race", shortRace))
}
