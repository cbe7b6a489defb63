package api

import (
	_ "embed" // for the OpenAPI document
	"encoding/json/jsontext"
	"html/template"
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/goccy/go-yaml"
	"github.com/swaggest/swgui"
	"github.com/swaggest/swgui/v5emb"
)

//go:embed openapi.yaml
var openAPIYAML []byte

// Viewer shows the OpenAPI document at /docs, below a header that may be empty. Its files are all in the binary.
func Viewer(header template.HTML) http.Handler {
	return v5emb.NewHandlerWithConfig(swgui.Config{
		Title: "Lockstock", SwaggerJSON: "/openapi.json", BasePath: "/docs/", PrependHTML: header,
		AppendHead: `<meta name="viewport" content="width=device-width, initial-scale=1">`,
	})
}

// addReference serves the OpenAPI document and its viewer.
func (a *API) addReference() {
	document := sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPIYAML) })
	a.get("/openapi.json", a.open(largePage), a.noBody, func(c *gin.Context) {
		text, err := document()
		answer(c, http.StatusOK, jsontext.Value(text), err)
	})
	viewer := gin.WrapH(Viewer(""))
	a.get("/docs", a.open(largePage), a.noBody, viewer)
	a.get("/docs/*file", a.open(largePage), a.noBody, viewer)
}
