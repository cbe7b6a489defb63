package web_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lockstock/test/support/testenv"
)

// A browser is one window of a real Chromium. Anything on its console fails the test, unless it was expected.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string
}

func newBrowser(t *testing.T, site string, expected ...string) *browser {
	t.Helper()
	ctx, closeWindow := newWindow(t)
	ctx, giveUp := context.WithTimeout(ctx, 5*time.Minute)

	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && (expected == nil || !regexp.MustCompile(strings.Join(expected, "|")).MatchString(message.Text)) {
				t.Errorf("the console says: %s (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeWindow()
		giveUp()
		listening.Wait()
	})
	return &browser{t, ctx, site}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testenv.Must(b.t, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b *browser, format string, values ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, values...)))
	testenv.Must(b.t, err)
	return value
}

func (b *browser) open(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.site + path)) }

// until waits for a JavaScript condition, and shows the page if it never holds.
func (b *browser) until(format string, values ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, values...)
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("Boolean("+condition+")",
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		b.t.Fatalf("waiting for %s: %v\n%s", condition, err, b.text("body"))
	}
}

// see waits until an element that the selector finds shows the text.
func (b *browser) see(selector, text string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%q)].some((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `document.querySelector(%q).textContent`, selector)
}

func (b *browser) wantCount(selector string, want int) {
	b.t.Helper()
	if got := evaluate[int](b, `document.querySelectorAll(%q).length`, selector); got != want {
		b.t.Errorf("%d elements match %s, want %d", got, selector, want)
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.see(selector, "")
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// leave does something that leaves the page, and waits for the next. That may be one that the browser has kept, and does not load again.
func (b *browser) leave(how func()) {
	b.t.Helper()
	evaluate[bool](b, `addEventListener("pagehide", () => (window.leaving = false)), window.leaving = true`)
	how()
	testenv.Eventually(b.t, "the next page is there", func() bool {
		arrived, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.leaving && document.readyState === "complete"`))
		return err == nil && arrived
	})
}

func (b *browser) follow(link string) { b.t.Helper(); b.leave(func() { b.click(link) }) }

func (b *browser) reload() {
	b.t.Helper()
	b.leave(func() { evaluate[int](b, "setTimeout(() => location.reload())") })
}

func (b *browser) back() {
	b.t.Helper()
	b.leave(func() { evaluate[int](b, "setTimeout(() => history.back())") })
}

// doubleClick clicks twice at one place, as a slow hand does: the page has time to change in between.
func (b *browser) doubleClick(selector string, inBetween func()) {
	b.t.Helper()
	b.see(selector, "")
	at := evaluate[struct{ X, Y, Width, Height float64 }](b,
		`document.querySelector(%q).scrollIntoView({block: "nearest"}), document.querySelector(%[1]q).getBoundingClientRect().toJSON()`, selector)
	b.do(chromedp.MouseClickXY(at.X+at.Width/2, at.Y+at.Height/2))
	inBetween()
	b.do(chromedp.MouseClickXY(at.X+at.Width/2, at.Y+at.Height/2, chromedp.ClickCount(2)))
}

// wantInView waits until an element is inside the window, with nothing over its middle.
func (b *browser) wantInView(selector string) {
	b.t.Helper()
	b.until(`((e, box = e.getBoundingClientRect()) => box.top >= 0 && box.bottom <= innerHeight &&
		e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))(document.querySelector(%q))`, selector)
}

func (b *browser) press(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// tabTo reaches a control as someone with no mouse does.
func (b *browser) tabTo(selector string) {
	b.t.Helper()
	b.see(selector, "")
	for range 150 {
		if b.focusIsOn(selector) {
			return
		}
		b.press(kb.Tab)
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

func (b *browser) focusIsOn(selector string) bool {
	b.t.Helper()
	return evaluate[bool](b, `document.activeElement.matches(%q)`, selector)
}

func (b *browser) enter(selector string) { b.t.Helper(); b.tabTo(selector); b.press(kb.Enter) }

// wantToFitAPhone fails if the page, as it stands, would scroll sideways on a small screen, or break a link of the navigation.
func (b *browser) wantToFitAPhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(320, 640))
	// Wider letters stand in for the widest font that a reader's machine may choose.
	for _, spacing := range []string{"0.06em", ""} {
		evaluate[string](b, `document.body.style.letterSpacing = %q`, spacing)
		if extra := evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
			b.t.Errorf("with a letter spacing of %q the page is %d pixels too wide for a phone", spacing, extra)
		}
		if broken := evaluate[string](b, `[...document.querySelectorAll(".masthead nav a")].filter((link) => {
			const text = new Range();
			text.selectNodeContents(link);
			return text.getClientRects().length > 1;
		}).map((link) => link.text).join()`); broken != "" {
			b.t.Errorf("with a letter spacing of %q these links break on a phone: %s", spacing, broken)
		}
	}
	b.do(chromedp.ResetViewport())
}
