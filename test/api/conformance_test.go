package api_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lockstock/internal/api"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// conformance is a transport that fails the test when the OpenAPI document does not describe an answer,
// or forbids a request that the service took.
type conformance struct {
	t        *testing.T
	next     http.RoundTripper
	document *openapi3.T
	router   *http.ServeMux // its patterns are written as OpenAPI's paths are

	mu            sync.Mutex
	codes         map[string]bool // the refusals seen
	lastForbidden bool            // whether the document forbids the last request
}

func conform(t *testing.T, site apptest.Site) *conformance {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(apptest.Client{Site: site}.Do("GET", "/openapi.json", "").Want("200").Body)
	testenv.Must(t, err)
	c := &conformance{t: t, next: site.HTTP.Transport, document: document, router: http.NewServeMux(), codes: map[string]bool{}}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			route := &routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: operation}
			c.router.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
				c.check(route, r, w.(*answered))
			})
		}
	}
	// The document lets answers grow, for its readers' sake. Here a field that it lacks is a fault.
	for _, schema := range document.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	return c
}

type answered struct {
	http.ResponseWriter
	response *http.Response
	body     []byte
	problem  apptest.Answer
}

func (c *conformance) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	a := &answered{ResponseWriter: httptest.NewRecorder(), response: response, body: body}
	if response.Header.Get("Content-Type") == "application/problem+json" {
		err = json.Unmarshal(body, &a.problem.Refusal)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.codes[string(a.problem.Code)] = true
	again := request.Clone(request.Context())
	if again.Body = http.NoBody; request.GetBody != nil {
		again.Body, _ = request.GetBody() // a string can always be read again
	}
	c.router.ServeHTTP(a, again)
	return response, err
}

func (c *conformance) check(route *routers.Route, request *http.Request, a *answered) {
	name, status := request.Method+" "+request.URL.Path, a.response.StatusCode
	input := &openapi3filter.RequestValidationInput{
		Request: request, Route: route, PathParams: map[string]string{"sku": request.PathValue("sku"), "order_no": request.PathValue("order_no")},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true},
	}
	err := openapi3filter.ValidateRequest(request.Context(), input)
	// Only a request that says that it is JSON is held to the document. The service takes others too.
	if c.lastForbidden = err != nil; err != nil && status < 300 && request.Header.Get("Content-Type") == "application/json" {
		c.t.Errorf("%s is taken, but the document forbids it: %.500v", name, err)
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: status, Header: a.response.Header, Options: input.Options}
	if err := openapi3filter.ValidateResponse(request.Context(), output.SetBodyBytes(a.body)); err != nil {
		c.t.Errorf("the document does not describe the %d to %s: %.500v", status, name, err)
	} else if code := string(a.problem.Code); code != "" && route.Operation.Responses.Status(status).Value.Content["application/problem+json"].Examples[code] == nil {
		c.t.Errorf("the document has no example of %s for %s", code, name)
	}
}

func TestTheDocumentIsValidAndHasEveryRoute(t *testing.T) {
	s := open(t, apptest.Embedded(t))
	testenv.Must(t, s.spec.document.Validate(t.Context())) // examples included

	var served, described []string
	for _, route := range s.App.Handler.(*api.API).Routes() {
		if !strings.HasPrefix(route.Path, "/docs/") && route.Method != http.MethodHead {
			served = append(served, route.Method+" "+regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}"))
		}
	}
	for path, item := range s.spec.document.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	if diff := cmp.Diff(served, described, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("routes (-served +described):\n%s", diff)
	}
	manual := apptest.ReadFile(t, "docs/api.md")
	for _, route := range served {
		if !strings.Contains(manual, "`"+route+"`") {
			t.Errorf("docs/api.md lacks %s", route)
		}
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	document, manual := open(t, apptest.Embedded(t)).spec.document, apptest.ReadFile(t, "docs/api.md")
	var codes []any
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(apptest.ReadFile(t, "internal/shop/refusal.go")+apptest.ReadFile(t, "internal/api/answer.go"), -1) {
		code := match[1]
		codes = append(codes, code)
		if example := document.Components.Examples[code]; example == nil {
			t.Errorf("the OpenAPI document has no example of %s", code)
		} else if row := fmt.Sprintf("| %v | `%s` |", example.Value.Value.(map[string]any)["status"], code); !strings.Contains(manual, row) {
			t.Errorf("docs/api.md lacks the row %s", row)
		}
	}
	byName := cmpopts.SortSlices(func(a, b any) bool { return a.(string) < b.(string) })
	if diff := cmp.Diff(codes, codesOf(document), byName); diff != "" {
		t.Errorf("codes (-in the shop +in the OpenAPI document):\n%s", diff)
	}
}

func codesOf(document *openapi3.T) []any {
	return document.Components.Schemas["Refusal"].Value.Properties["code"].Value.Enum
}
