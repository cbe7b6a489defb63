package web

import (
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"lockstock/internal/api"
)

// isForThePages leaves to the API its own addresses, and any request that no browser's address bar or page would make.
func isForThePages(r *http.Request) bool {
	path := r.URL.Path
	switch {
	case r.Method == http.MethodPost:
		return strings.HasPrefix(path, "/demo/")
	case !isRead(r):
		return false
	case strings.HasPrefix(path+"/", "/v1/") || strings.HasPrefix(path+"/", "/docs/"):
		return false
	}
	return !slices.Contains([]string{"/healthz", "/readyz", "/metrics", "/openapi.json"}, path)
}

// missingPage answers an address that nothing else has, after trying it without a trailing slash.
func missingPage() http.HandlerFunc {
	missing := newLayout[string]("missing")
	return func(w http.ResponseWriter, r *http.Request) {
		path, hadSlash := strings.CutSuffix(r.URL.EscapedPath(), "/")
		if !hadSlash {
			missing.show(w, http.StatusNotFound, r.URL.Path)
			return
		}
		if r.URL.RawQuery != "" {
			path += "?" + r.URL.RawQuery
		}
		http.Redirect(w, r, path, http.StatusFound) // the mux has cleaned the path, so it cannot start with // and name another site
	}
}

// assets serves the files, and lists no folder.
func assets() http.HandlerFunc {
	found, missing := http.FileServerFS(files), newLayout[string]("missing")
	return func(w http.ResponseWriter, r *http.Request) {
		if file, err := fs.Stat(files, r.URL.Path[1:]); err != nil || file.IsDir() {
			missing.show(w, http.StatusNotFound, r.URL.Path)
			return
		}
		found.ServeHTTP(w, r)
	}
}

// The viewer has a look of its own, which the pages' style sheet would spoil.
const wayBack = `<nav aria-label="Pages" style="display: flex; flex-wrap: wrap; gap: 0 1.5rem; padding: 0.8rem 20px; background: #fff; border-bottom: 1px solid #dddbd3; font-family: system-ui, sans-serif">
<a href="/">← Lessons</a> <a href="/race">Race</a> <a href="/shop">Shop</a></nav>`

// withWayBack adds links to the pages to the API's reference, for a visitor whom the pages would answer.
func withWayBack(plain http.Handler) http.HandlerFunc {
	viewer := api.Viewer(wayBack)
	return func(w http.ResponseWriter, r *http.Request) {
		if isRead(r) && strings.HasPrefix(r.URL.Path+"/", "/docs/") && sentToLoopback(r) {
			viewer.ServeHTTP(w, r)
			return
		}
		plain.ServeHTTP(w, r)
	}
}

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }
