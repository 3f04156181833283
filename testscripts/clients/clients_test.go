//go:build linux && clients

package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// onEachClient gives a test a repository, and a server of several programs that can read it.
func onEachClient(t *testing.T, test func(*testing.T, *session)) {
	for _, c := range []client{codex{}, gemini{}} {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			s := newSession(t, c)
			config := "servers:\n"
			for _, entry := range []string{"git", "rg", "jq", "cat", "tac, max_output: 100KB"} {
				config += fmt.Sprintf("  - {command: %s, sandbox: 'ro:%s'}\n", entry, s.path("project"))
			}
			s.write("tools.yaml", config)
			var large strings.Builder
			for i := range 20_000 {
				fmt.Fprintf(&large, "%d\t\"quoted\" \\ <é😀> \x1b[0m\n", i)
			}
			s.write("project/large.txt", large.String())
			const commit = "git -c user.name=Tester -c user.email=tester@example.com commit -q --allow-empty -m"
			must(s.command("sh", "-ec", "git init -q; "+commit+" 'Plant apples'; "+commit+" 'Pick pears'").Output())
			test(t, s)
		})
	}
}

// direct talks to the session's server with no client between.
func (s *session) direct() *wire.Client {
	bare := must(wire.Start(s.command(server, s.serverArgs...)))
	s.t.Cleanup(func() { _ = bare.Close() })
	return bare
}

// settledTools waits until the server has read all the help. That is then in its cache, so a client gets this list.
func settledTools(bare *wire.Client) (names []string) {
	for {
		list := must(bare.Request("tools/list", "{}"))
		if !bytes.Contains(bare.LastLine, []byte("cli2mcp/provisional")) {
			for _, tool := range list.Tools {
				names = append(names, tool.Name)
			}
			return names
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// holds reports whether the model heard some text, as it is or inside JSON.
func holds(heard, text string) bool {
	quoted := must(plainjson.Text(text, ""))
	return strings.Contains(heard, text) || strings.Contains(heard, quoted[1:len(quoted)-1])
}

func TestToolsAndInstructionsArriveAndCallsComplete(t *testing.T) {
	onEachClient(t, func(t *testing.T, s *session) {
		bare := s.direct()
		var greeting struct{ Result struct{ Instructions string } }
		must(0, json.Unmarshal(bare.LastLine, &greeting))
		tools := settledTools(bare)
		calls := []toolCall{
			{"git_log", `{"oneline":true,"max-count":1}`},
			{"run", `{"command":"git log --oneline | rg apples"}`},
		}
		prefix := "mcp_" + serverName + "_"
		if s.client == (codex{}) {
			calls = append(calls, listTools)
			prefix = "mcp__" + serverName + "__"
		}
		opening, results := s.play(calls...)
		if !strings.Contains(results[0], "Pick pears") || strings.Contains(results[0], "apples") {
			t.Errorf("git_log gave %s", results[0])
		}
		if !strings.Contains(results[1], "Plant apples") || strings.Contains(results[1], "pears") {
			t.Errorf("run gave %s", results[1])
		}
		shown := opening + strings.Join(results[2:], "")
		for _, tool := range tools {
			if !strings.Contains(shown, prefix+tool+"\n") {
				t.Errorf("the model was not shown %s", tool)
			}
		}
		instructions := greeting.Result.Instructions
		// Codex's prompt has only their first line. The rest comes with each tool's description.
		first, _, _ := strings.Cut(instructions, "\n")
		if len(tools) < 5 || first == "" || !strings.Contains(opening, first) || !strings.Contains(shown, instructions) {
			t.Errorf("%d tools, and the model was not shown the instructions %q", len(tools), instructions)
		}
		t.Logf("%d tools, and %d bytes of instructions that start with %q", len(tools), len(instructions), first)
	})
}

func TestLargeResultsArriveUncut(t *testing.T) {
	onEachClient(t, func(t *testing.T, s *session) {
		missing := strings.Repeat(`,"no such file"`, 20)
		calls := []toolCall{
			{"cat", `{"args":["large.txt"]}`},
			{"cat", `{"args":["large.txt"` + missing + `]}`},
			{"run", `{"command":"cat large.txt | rg quoted"}`},
		}
		bare := s.direct()
		var sent []string
		for _, call := range calls {
			text := must(bare.Request("tools/call", wire.CallParams(call.name, call.arguments))).Text()
			output, _, _ := strings.Cut(text, "Hint: ") // which has an id of its own each time
			sent = append(sent, output)
		}
		_, results := s.play(append(calls, toolCall{"tac", `{"args":["large.txt"]}`})...)
		for i, call := range calls {
			heard := results[i]
			if len(sent[i]) < 8000 || !holds(heard, sent[i]) || strings.Contains(heard, s.client.cutMarker()) {
				t.Errorf("%.50v: the server sent %.300q, and the model heard %.300q", call, sent[i], heard)
			}
			t.Logf("%s: the model heard %d bytes", call.name, len(heard))
		}
		if over := results[len(calls)]; !strings.Contains(over, s.client.cutMarker()) {
			t.Errorf("the client did not cut a result under max_output: %.300q", over)
		}
	})
}
