//go:build linux

package testscripts

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["llm-first"] = llmFirst }

// llm-first FILE...: answers the next requests to the API with a 200 that holds each file in turn.
// Later ones go to the API that llm started.
func llmFirst(ts *testscript.TestScript, _ bool, files []string) {
	const variable = "MCPCC_OPENROUTER_BASE_URL"
	var bodies []string
	for _, file := range files {
		bodies = append(bodies, ts.ReadFile(file))
	}
	later := httputil.NewSingleHostReverseProxy(must(url.Parse(ts.Getenv(variable))))
	var asked atomic.Int64
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := int(asked.Add(1)); n <= len(bodies) {
			fmt.Fprint(w, bodies[n-1])
		} else {
			later.ServeHTTP(w, r)
		}
	}))
	ts.Defer(api.Close)
	ts.Setenv(variable, api.URL)
}
