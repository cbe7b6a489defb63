package web

import (
	"html/template"
	"net/http"
)

// A page is pages/NAME.html in the frame, with assets/NAME.css and assets/NAME.js.
type page struct {
	Name, Title string
	Section     string // the entry of the menu that it belongs to
}

func (p page) handler() http.Handler {
	layout := template.Must(template.ParseFS(files, "pages/frame.html", "pages/"+p.Name+".html"))
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = layout.Execute(w, p) // it fails when the browser has gone
	})
}
