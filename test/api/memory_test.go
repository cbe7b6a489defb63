package api_test

import (
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"lockstock/test/support/apptest"
)

// It is not parallel, because it counts the allocations of the whole process.
func TestOutsizedInputIsRefusedInLittleMemory(t *testing.T) {
	const maxAllocatedBytes = 20 << 20 // garbage included; the most goes into the decoder's error about a field with a 1 MB name
	s := open(t, apptest.Embedded(t))
	s.Stock("mug", 1)
	fill := func(unit string) string { return strings.Repeat(unit, 1_000_000/len(unit)) }
	for _, input := range []struct {
		name, body string
		status     int
	}{
		{"nested arrays", fill("["), 400},
		{"nested objects", fill(`{"flash":`), 400},
		{"nested items", `{"items":` + fill("["), 400},
		{"nested in a string's place", `{"name":` + fill("["), 400},
		{"nested in a token's place", `{"token":` + fill(`{"a":`), 400},
		{"nested in an unknown field", `{"x":` + fill("["), 400},
		{"many lines", `{"items":[` + fill("{},") + "{}]}", 400},
		{"a long number", `{"price":` + fill("9") + "}", 400},
		{"a long name", `{"price":1,"name":"` + fill("n") + `"}`, 400},
		{"a long field", `{"` + fill("f") + `":1}`, 400},
		{"64 MiB", strings.Repeat(" ", 64<<20), 413},
	} {
		for _, route := range []struct{ method, path, bearer string }{
			{"POST", "/v1/orders", s.alice.Bearer}, {"PUT", "/v1/skus/mug", s.admin.Bearer}, {"PATCH", "/v1/skus/mug", s.admin.Bearer},
		} {
			request, answer := httptest.NewRequest(route.method, route.path, strings.NewReader(input.body)), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer "+route.bearer)
			request.ContentLength = -1
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s.App.Handler.ServeHTTP(answer, request)
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; answer.Code != input.status || answer.Body.Len() > 1000 || allocated > maxAllocatedBytes {
				t.Errorf("%s to %s %s allocates %d KiB, and gets %d %.1000s", input.name, route.method, route.path, allocated>>10, answer.Code, answer.Body)
			}
		}
	}
}
