package api

import (
	_ "embed" // for the OpenAPI document
	"net/http"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/swaggest/swgui/v5emb"
)

//go:embed openapi.yaml
var openAPIYAML []byte

// addReference serves the OpenAPI document, and a viewer whose files are all in the binary.
func (a *API) addReference() {
	document := sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(openAPIYAML) })
	a.get("/openapi.json", a.noBody, func(c *gin.Context) {
		text, err := document()
		answer(c, http.StatusOK, jsontext.Value(text), err)
	})
	viewer := gin.WrapH(v5emb.New("Lockstock", "/openapi.json", "/docs/"))
	a.get("/docs", a.noBody, viewer)
	a.get("/docs/*file", a.noBody, viewer)
}
