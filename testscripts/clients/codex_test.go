//go:build linux && clients

package clients

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// codex speaks the Responses API. Its default model calls tools from JavaScript, and prints the whole result.
type codex struct{}

// listTools is the call by which Codex's model finds a server's tools, which are not in its prompt.
var listTools = toolCall{name: "ALL_TOOLS"}

func (codex) name() string { return "codex" }

func (codex) cutMarker() string { return "truncated output" }

func (codex) configure(s *session) {
	s.write("home/.codex/config.toml", fmt.Sprintf(`model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.stand-in]
name = "stand-in"
base_url = "%s/v1"
wire_api = "responses"

[mcp_servers.%s]
command = %q
args = %s
required = true
startup_timeout_sec = 120
`, s.url, serverName, server, must(json.Marshal(s.serverArgs))))
}

func (codex) headless() []string { return []string{"exec", "--skip-git-repo-check", "Go on."} }

func (codex) isTurn(r *http.Request) bool { return r.URL.Path == "/v1/responses" }

func (c codex) ask(id int, call toolCall) []object {
	script := fmt.Sprintf("text(await tools.mcp__%s__%s(%s))", serverName, call.name, call.arguments)
	if call == listTools {
		script = `const own = ALL_TOOLS.filter(tool => tool.name.startsWith("mcp__"));
			text(own.map(tool => tool.name + "\n").join("") + own[0].description)`
	}
	callID := fmt.Sprint("call", id)
	return c.respond(object{"type": "custom_tool_call", "call_id": callID, "name": "exec", "input": script})
}

func (c codex) finish() []object {
	content := []object{{"type": "output_text", "text": "Finished."}}
	return c.respond(object{"type": "message", "role": "assistant", "content": content})
}

func (codex) respond(item object) []object {
	return []object{
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "response"}},
	}
}

func (codex) results(request []byte) (results []string) {
	var body struct {
		Input []struct {
			Type   string
			Output any
		}
	}
	must(0, json.Unmarshal(request, &body))
	for _, item := range body.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			results = append(results, textIn(item.Output))
		}
	}
	return results
}
