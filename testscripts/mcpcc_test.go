//go:build linux

package testscripts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["use-mcpcc"] = useMCPCC
	commands["llm"] = startLLM
	commands["exits"] = exits
}

func TestMCPCC(t *testing.T) { runScripts(t, "mcpcc", machine{}) }

// use-mcpcc: puts mcpcc in PATH, over gcc and with no LLM, and the samples' folder in SAMPLES.
// Scripts share a cache, so that each need not compile the plugins.
func useMCPCC(ts *testscript.TestScript, _ bool, _ []string) {
	need(ts, false, []string{"gcc", "jq"})
	ts.Setenv("PATH", ts.Getenv("PATH")+":"+binDir)
	ts.Setenv("SAMPLES", filepath.Join(ts.Getenv("REPO"), "docs", "samples"))
	ts.Setenv("MCPCC_CC", "gcc")
	ts.Setenv("MCPCC_LLM_MODE", "off")
	ts.Setenv("MCPCC_ALLOW_NO_LLM", "1")
	ts.Setenv("MCPCC_CACHE_DIR", filepath.Join(binDir, "mcpcc-cache"))
	startLLM(ts, false, nil) // no script can reach the default URL
}

// exits CODE COMMAND...: runs a command that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	const script = `"$@"; code=$?; [ $code = $0 ] || { echo "exit code $code" >&2; exit 1; }`
	ts.Check(ts.Exec("sh", append([]string{"-c", script}, args...)...))
}

// llm [ANSWER...]: starts a loopback API for mcpcc, and an empty llm.log with a line for each
// request. An ANSWER is an HTTP status, or "partial"; after those given, every answer is good.
func startLLM(ts *testscript.TestScript, _ bool, answers []string) {
	log, err := os.Create(filepath.Join(ts.Getenv("WORK"), "llm.log"))
	ts.Check(err)
	var mutex sync.Mutex
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(log, "%s %s %s %s\n", r.Method, r.URL, r.Header.Get("Authorization"), body)
		answer := "good"
		if len(answers) > 0 {
			answer = answers[0]
			answers = answers[1:]
		}
		if status, err := strconv.Atoi(answer); err == nil {
			w.Header().Set("Retry-After", "0")
			http.Error(w, "refused "+r.Header.Get("Authorization"), status)
			return
		}
		content := "Here it is: " + string(must(json.Marshal(describeAll(body, answer == "partial"))))
		choice := map[string]any{"message": map[string]string{"content": content}}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}})
	}))
	ts.Defer(func() { api.Close(); log.Close() })
	ts.Setenv("MCPCC_OPENROUTER_BASE_URL", api.URL+"/v1")
}

func describeAll(body []byte, partial bool) map[string]any {
	var request struct{ Messages []struct{ Content string } }
	var summary struct {
		Tools []struct {
			ToolName string
			Params   []struct{ Property string }
		}
	}
	must(0, json.Unmarshal(body, &request))
	must(0, json.Unmarshal([]byte(strings.Split(request.Messages[1].Content, "\n")[1]), &summary))
	tools := map[string]any{}
	for _, tool := range summary.Tools {
		params := map[string]string{}
		for _, param := range tool.Params {
			params[param.Property] = "Generated for " + param.Property
		}
		if partial {
			delete(params, "args")
		}
		tools[tool.ToolName] = map[string]any{"toolDescription": "Generated for " + tool.ToolName, "params": params}
	}
	return map[string]any{"tools": tools}
}
