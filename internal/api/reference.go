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
	a.GET("/openapi.json", func(c *gin.Context) {
		text, err := document()
		answer(c, http.StatusOK, jsontext.Value(text), err)
	})
	viewer := gin.WrapH(v5emb.New("Lockstock", "/openapi.json", "/docs/"))
	a.GET("/docs", viewer)
	a.GET("/docs/*file", viewer)
}
