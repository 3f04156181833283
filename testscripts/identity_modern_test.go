//go:build linux

package testscripts

import (
	"fmt"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// postModern sends a request of protocol 2026-07-28, from a client that takes tasks and can be asked.
func (s *httpServer) postModern(login, method, name, params string) string {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}}`
	return s.post(message(1, method, with(params, meta)), login,
		"Mcp-Protocol-Version: 2026-07-28", "Mcp-Method: "+method, "Mcp-Name: "+name)
}

func inEachStore(t *testing.T, test func(t *testing.T, options ...string)) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { test(t) })
	t.Run("nats", func(t *testing.T) { test(t, "--queue", startNATS(t).URL()) })
}

func TestATaskOfTheExtensionBelongsToItsUser(t *testing.T) {
	inEachStore(t, func(t *testing.T, options ...string) {
		p := startProvider(t)
		s := p.serve(t, append(options, "--tasks", "--detach-after", "50ms", "--no-discovery", "sh")...)
		created := s.postModern(p.login("first"), "tools/call", "sh", shell("sleep 300"))
		id := expectText(t, created, `"taskId":"([^"]+)"`)[1]
		ask := func(user, method string) string {
			return s.postModern(p.login(user), method, id, fmt.Sprintf(`{"taskId":%q}`, id))
		}
		for _, method := range []string{"tasks/get", "tasks/update", "tasks/cancel"} {
			expectText(t, ask("second", method), "Task not found")
		}
		expectText(t, ask("first", "tasks/get"), `"working"`)
		ask("first", "tasks/cancel")
		expectText(t, ask("first", "tasks/get"), `"cancelled"`)
	})
}

func TestAnApprovalServesOnlyTheUserWhoWasAsked(t *testing.T) {
	inEachStore(t, func(t *testing.T, options ...string) {
		p := startProvider(t)
		s := p.serve(t, append(options, "--ask", "6", "--no-discovery", "factor")...)
		params := wire.CallParams("factor", `{"args":["6"]}`)
		answerAs := func(user string) string {
			question := s.postModern(p.login("first"), "tools/call", "factor", params)
			state := expectText(t, question, `"requestState":"[^"]+"`)[0]
			accepted := with(params, `"inputResponses":{"approval":{"action":"accept"}}`, state)
			return s.postModern(p.login(user), "tools/call", "factor", accepted)
		}
		expectText(t, answerAs("second"), "not one that this server gave")
		expectText(t, answerAs("first"), "6: 2 3")
	})
}
