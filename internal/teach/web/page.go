package web

import (
	"html/template"
	"net/http"
)

// A layout is pages/NAME.html in the frame, which loads assets/NAME.css and assets/NAME.js with it.
type layout[View any] struct{ template *template.Template }

func newLayout[View any](name string) layout[View] {
	frame := template.New("frame.html").Funcs(template.FuncMap{"page": func() string { return name }})
	return layout[View]{template.Must(frame.ParseFS(files, "pages/frame.html", "pages/"+name+".html"))}
}

func (l layout[View]) show(w http.ResponseWriter, status int, view View) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = l.template.Execute(w, view) // it fails when the browser has gone
}

func page[View any](name string, view View) http.HandlerFunc {
	l := newLayout[View](name)
	return func(w http.ResponseWriter, _ *http.Request) { l.show(w, http.StatusOK, view) }
}
