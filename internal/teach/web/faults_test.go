package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
)

// Chromium logs every request that fails or is refused, also one that the page handles.
const failuresOnTheConsole = `Failed to load resource`

// A fault answers a request in place of the site.
type fault func(w http.ResponseWriter, r *http.Request, site http.Handler)

// dropRequest closes the connection. The site never sees the request.
func dropRequest(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// loseAnswer lets the site do the work, and then closes the connection.
func loseAnswer(w http.ResponseWriter, r *http.Request, site http.Handler) {
	site.ServeHTTP(httptest.NewRecorder(), r)
	dropRequest(w, r, site)
}

// hang says nothing until the browser gives up. The site never sees the request.
func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

// holdUntil keeps a request from the site until the channel is closed.
func holdUntil(released <-chan struct{}) fault {
	return func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		select {
		case <-released:
			site.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// refuseWith answers with a problem. The site never sees the request.
func refuseWith(status int, code string) fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"status":%d,"code":%q,"detail":"The test refused it."}`, status, code)
	}
}
