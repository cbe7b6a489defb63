package web_test

import (
	"net/http"
	"testing"
)

func TestTheFirstPageSaysWhenALessonDidNotRun(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		const cell = "[data-lesson=no-lock] [data-side=broken]"
		b := newBrowser(t, s.URL, failuresOnTheConsole)
		for message, f := range map[string]fault{
			"does not answer": loseAnswer,
			"refused it":      refuseWith(http.StatusServiceUnavailable, "busy"),
		} {
			s.inject("POST /demo/lesson", dropRequest)
			b.open("/")
			b.see("[data-lesson]:last-child", "Did not run")
			s.inject("POST /demo/lesson", f)
			b.click(cell)
			b.see(cell, message)
		}

		released := make(chan struct{})
		s.inject("POST /demo/lesson", holdUntil(released))
		b.click(cell)
		b.see(cell, "Running")
		close(released)
		b.see(cell, "2 mugs in orders")
	})
}
