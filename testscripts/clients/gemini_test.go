//go:build linux && clients

package clients

import (
	"encoding/json"
	"net/http"
	"strings"
)

// gemini speaks the Gemini API.
type gemini struct{}

func (gemini) name() string { return "gemini" }

func (gemini) cutMarker() string { return "Output too large" }

func (gemini) configure(s *session) {
	s.env = append(s.env, "GEMINI_API_KEY=dummy-key", "GOOGLE_GEMINI_BASE_URL="+s.url)
	s.write("home/.gemini/settings.json", string(must(json.Marshal(object{
		"general":    object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy":    object{"usageStatisticsEnabled": false},
		"security":   object{"auth": object{"selectedType": "gemini-api-key"}, "folderTrust": object{"enabled": false}},
		"mcpServers": object{serverName: object{"command": server, "args": s.serverArgs, "trust": true}},
	}))))
}

// headless names a model, since Gemini CLI otherwise asks another which to use.
func (gemini) headless() []string { return []string{"--model", "gemini-2.5-pro", "--prompt", "Go on."} }

func (gemini) isTurn(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, ":streamGenerateContent")
}

func (g gemini) ask(_ int, call toolCall) []object {
	name := "mcp_" + serverName + "_" + call.name
	return g.respond(object{"functionCall": object{"name": name, "args": json.RawMessage(call.arguments)}})
}

func (g gemini) finish() []object { return g.respond(object{"text": "Finished."}) }

func (gemini) respond(part object) []object {
	content := object{"role": "model", "parts": []object{part}}
	return []object{{"candidates": []object{{"content": content, "finishReason": "STOP"}}}}
}

func (gemini) results(request []byte) (results []string) {
	var body struct {
		Contents []struct {
			Parts []struct{ FunctionResponse *struct{ Response any } }
		}
	}
	must(0, json.Unmarshal(request, &body))
	for _, content := range body.Contents {
		for _, part := range content.Parts {
			if part.FunctionResponse != nil {
				results = append(results, textIn(part.FunctionResponse.Response))
			}
		}
	}
	return results
}
