package web_test

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func openRace(t *testing.T, s *site) *browser {
	t.Helper()
	b := newBrowser(t, s.URL, failuresOnTheConsole)
	b.open("/race")
	b.until(`document.querySelector("#lanes tr")`)
	return b
}

// keep unticks every other choice of the form.
func (b *browser) keep(choices ...string) {
	b.t.Helper()
	for choice := range strings.FieldsSeq(evaluate[string](b, `[...document.querySelectorAll("#entry :checked")].map((box) => box.value).join(" ")`)) {
		if !slices.Contains(choices, choice) {
			b.tabTo(fmt.Sprintf("[value=%s]", choice))
			b.press(" ")
		}
	}
}

func (b *browser) typeCrowd(buyers, stock int) {
	b.t.Helper()
	b.tabTo("[name=buyers]")
	b.press(fmt.Sprint(buyers, kb.Tab, stock))
}

func TestTheRacePageKeepsItsFormAndResultsTogether(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, s *site) {
		b := openRace(t, s)
		b.keep("none", "pessimistic", "off")
		b.typeCrowd(16, 1)
		b.follow(`nav [href="/shop"]`)
		b.back()
		b.see("[data-guard=none]", "0 / 1")
		b.wantCount("#lanes tr", 2)

		b.enter("#start")
		b.see("#status", "Finished")
		wantResults := func() {
			t.Helper()
			b.see("#summary", "16 buyers wanted 16 units from 2 instances")
			b.see("#summary", "waited until a second instance had read")
			b.see("[data-guard=none]", "Oversold by 1")
			b.see("[data-guard=pessimistic]", "1 / 1")
			b.see("[data-guard=pessimistic]", "✓ Balances")
			b.wantCount("#lanes .rate, #lanes .p99", 4)
		}
		wantResults()
		b.wantCount("#earlier:empty", 1)
		b.wantToFitAPhone()

		b.typeCrowd(8, 5)
		for _, leaveAndReturn := range []func(){func() {}, b.reload, func() { b.follow(`nav [href="/shop"]`); b.back() }} {
			leaveAndReturn()
			wantResults()
			b.see("#earlier", "16 buyers for a stock of 1")
			b.until(`document.querySelector("[name=stock]").value === "5" && document.querySelectorAll("#entry :checked").length === 3`)
		}
	})
}

func TestOnlyStopStopsARaceAndWhatItShowedStays(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, s *site) {
		b := openRace(t, s)
		b.keep("none", "pessimistic", "optimistic", "off")
		b.typeCrowd(64, 200)
		// The answer stops in the second lane, so that the test need not be quick.
		s.inject("POST /demo/race", stallAt(regexp.MustCompile(`"run":1,[^{]*"checkouts":[1-9][^{]*"units":[1-9]`)))
		b.doubleClick("#start", func() { b.see("#status", "Racing") })
		b.tabTo("[name=stock]")
		b.press(kb.Enter)
		b.until(`document.querySelector("[data-guard=pessimistic] .gauge strong").textContent !== "0"`)
		b.see("#status", "Racing")

		b.doubleClick("#stop", func() { b.see("#status", "Stopped") })
		b.see("[data-guard=none]", "✕")
		b.see("[data-guard=pessimistic]", "cut short")
		b.see("[data-guard=optimistic]", "not run")
		b.see("#summary", "Ran on")
		b.see("#summary", "What the audits found")
		if races := len(s.received("POST /demo/race")); races != 1 {
			t.Errorf("%d races were started", races)
		}
	})
}

// stallAt passes an answer on up to the first line that matches, and drops the rest.
func stallAt(line *regexp.Regexp) fault {
	return func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		site.ServeHTTP(&stallingWriter{ResponseWriter: w, line: line}, r)
		<-r.Context().Done()
	}
}

type stallingWriter struct {
	http.ResponseWriter
	line    *regexp.Regexp
	pending []byte
	stalled bool
}

func (w *stallingWriter) Write(text []byte) (int, error) {
	for w.pending = append(w.pending, text...); !w.stalled && bytes.Contains(w.pending, []byte("\n")); {
		var line []byte
		line, w.pending, _ = bytes.Cut(w.pending, []byte("\n"))
		w.stalled = w.line.Match(line)
		fmt.Fprintf(w.ResponseWriter, "%s\n", line)
	}
	return len(text), http.NewResponseController(w.ResponseWriter).Flush()
}

func TestARaceThatCannotStartSaysWhyAndKeepsTheLastResults(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, s *site) {
		b := openRace(t, s)
		b.keep("pessimistic", "on")
		b.typeCrowd(2, 3)
		b.click("#start")
		b.see("#status", "Finished")
		wantRefusal := func(f fault, message string) {
			t.Helper()
			s.inject("POST /demo/race", f)
			b.click("#start")
			b.see("#status", "The race did not start: "+message)
			b.see("[data-guard=pessimistic]", "✓ Balances")
			b.wantCount("#stop[aria-disabled], #start:not([aria-disabled])", 2)
		}
		wantRefusal(dropRequest, "The demo does not answer")
		wantRefusal(refuseWith(http.StatusServiceUnavailable, "busy"), "The test refused it")
		b.do(chromedp.EmulateViewport(320, 640))
		wantRefusal(refuseWith(http.StatusBadRequest, "invalid"), "The test refused it")
		b.wantInView("#status")
		b.skipPauses()
		wantRefusal(hang, "The demo stopped answering")
	})
}

func TestTheRacePageNamesAServerThatStops(t *testing.T) {
	settings := apptest.Servers(t)
	broker, throughProxy := apptest.ProxyURL(t, testenv.RabbitMQ(t))
	settings.AMQPURL, settings.Namespace = throughProxy, testenv.Name()
	b := openRace(t, pagesWith(t, settings))
	b.keep("optimistic", "off")
	b.typeCrowd(64, 10000)
	b.click("#start")
	b.see("#lanes", "selling")
	b.until(`document.querySelector("#lanes .gauge strong").textContent !== "0"`) // a lane with no checkout counts as not run
	broker.Down()
	b.see("#status", "The race did not finish: cannot reach RabbitMQ")
	b.see("#lanes", "cut short")
	b.see("#summary", "RabbitMQ")
	b.wantToFitAPhone()

	broker.Up()
	b.typeCrowd(2, 1)
	b.click("#start") // this race also removes the queues of the last
	b.see("#status", "Finished")
}
