//go:build linux

package testscripts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// guarded is a folder in which touch needs approval.
type guarded struct{ dir, log string }

func newGuarded(t *testing.T) guarded {
	return guarded{dir: t.TempDir(), log: filepath.Join(t.TempDir(), "audit")}
}

func (g guarded) args() []string {
	return []string{
		"--cwd", g.dir, "--audit-log", g.log, "--ask-writes", "--max-concurrent", "1", "--tasks", "--run", "on",
		"--no-discovery", "touch",
	}
}

func (g guarded) has(name string) bool {
	_, err := os.Stat(filepath.Join(g.dir, name))
	return err == nil
}

var closingApproval = regexp.MustCompile(`"@message":"call".*"approval":"(\w+)"`)

func (g guarded) verdicts() string {
	var all []string
	for _, match := range closingApproval.FindAllStringSubmatch(string(must(os.ReadFile(g.log))), -1) {
		all = append(all, match[1])
	}
	return strings.Join(all, " ")
}

// answerByName answers as the file that the question names says.
func answerByName(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	switch name := regexp.MustCompile(`touch (\w+)`).FindStringSubmatch(request.Params.Message)[1]; name {
	case "decline", "cancel":
		return &mcp.ElicitResult{Action: name}, nil
	case "unticked":
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": false}}, nil
	case "broken":
		return nil, errors.New("no dialog")
	}
	return &mcp.ElicitResult{Action: "accept"}, nil
}

func TestTheOfficialClientApproves(t *testing.T) {
	transports := map[string]func(*testing.T, guarded) mcp.Transport{
		"stdio": func(t *testing.T, g guarded) mcp.Transport {
			return &mcp.CommandTransport{Command: command(t, machine{}, g.args()...)}
		},
		"http": func(t *testing.T, g guarded) mcp.Transport {
			s := startHTTP(t, g.args()...)
			return &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: s}}
		},
	}
	for name, transport := range transports {
		for _, version := range []string{"2025-06-18", "2026-07-28"} {
			t.Run(name+"-"+version, func(t *testing.T) {
				t.Parallel()
				g := newGuarded(t)
				client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{ElicitationHandler: answerByName})
				session := must(client.Connect(t.Context(), transport(t, g), &mcp.ClientSessionOptions{ProtocolVersion: version}))
				defer session.Close()
				tryEachAnswer(t, g, session)
			})
		}
	}
}

func tryEachAnswer(t *testing.T, g guarded, session *mcp.ClientSession) {
	succeeds := func(tool, arguments string) bool {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		return err == nil && !result.IsError
	}
	for _, name := range []string{"accept", "decline", "cancel", "unticked"} {
		ran := succeeds("touch", `{"args":["`+name+`"]}`)
		if ran != (name == "accept") || g.has(name) != ran {
			t.Errorf("%s: succeeded %v, made %v", name, ran, g.has(name))
		}
	}
	if got := g.verdicts(); got != "accepted declined cancelled declined" {
		t.Error(got)
	}
	refused := succeeds("touch", `{"args":["broken"]}`) || succeeds("touch_run", `{"args":["decline"]}`) ||
		succeeds("run", `{"command":"touch decline; touch other"}`)
	if refused || g.has("broken") || g.has("decline") || g.has("other") {
		t.Error("a call ran unapproved")
	}
	if !succeeds("run", `{"command":"touch one && touch two"}`) || !g.has("two") {
		t.Error("the approved line did not run")
	}
	succeeds("touch_run", `{"args":["task"]}`)
	eventually(t, "the approved task runs", func() bool { return g.has("task") })
}

const canAskMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
	`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}}`

// askAbout makes a call of protocol 2026-07-28, and returns its question and the members that accept it.
func askAbout(client *wire.Client, params string) (question, acceptance string) {
	must(client.Request("tools/call", with(params, canAskMeta)))
	var reply struct {
		Result struct {
			RequestState  string
			InputRequests map[string]struct{ Params struct{ Message string } }
		}
	}
	must(0, json.Unmarshal(client.LastLine, &reply))
	const accepting = `"inputResponses":{"approval":{"action":"accept"}},"requestState":%q`
	return reply.Result.InputRequests["approval"].Params.Message, fmt.Sprintf(accepting, reply.Result.RequestState)
}

func TestAnApprovalServesOneRunOfOneCall(t *testing.T) {
	t.Parallel()
	g := newGuarded(t)
	client := must(wire.Start(command(t, machine{}, g.args()...)))
	longInput := `"stdin":"` + strings.Repeat("x", 5000)
	asked := wire.CallParams("touch", `{"args":["a"],`+longInput+`1"}`)
	runs := func(params, acceptance string) bool {
		return !must(client.Request("tools/call", with(params, canAskMeta, acceptance))).IsError
	}
	for _, altered := range []string{
		wire.CallParams("touch", `{"args":["b"],`+longInput+`1"}`),
		wire.CallParams("touch", `{"args":["a"],`+longInput+`2"}`),
		wire.CallParams("run", `{"command":"touch a",`+longInput+`1"}`),
	} {
		_, acceptance := askAbout(client, asked)
		if runs(altered, acceptance) {
			t.Errorf("ran %.80s", altered)
		}
	}
	_, acceptance := askAbout(client, asked)
	forged := strings.Replace(acceptance, `State":"`, `State":"AAAA`, 1)
	if runs(asked, forged) || g.has("a") || g.has("b") {
		t.Error("ran without an approval of its own")
	}
	if !runs(asked, acceptance) || !g.has("a") || runs(asked, acceptance) {
		t.Error("did not run exactly once")
	}
	if got := g.verdicts(); got != "altered altered altered altered accepted replayed" {
		t.Error(got)
	}
}

func TestAQuestionCannotBeDisguised(t *testing.T) {
	t.Parallel()
	g := newGuarded(t)
	client := must(wire.Start(command(t, machine{}, g.args()...)))
	question, _ := askAbout(client, wire.CallParams("touch",
		`{"args":["a\n    grants: none","\u001b[2K\u202e","\u043erigin","x   y",""]}`))
	want := `touch "a\n \x20 \x20grants: none" "\x1b[2K\u202e" "\u043erigin" "x \x20 y" ""` + "\n" +
		"    directory: " + g.dir + "\n    grants:    --sandbox rw:" + g.dir + "\n"
	if !strings.HasSuffix(question, want) {
		t.Error(question)
	}
	long := wire.CallParams("touch", `{"args":["`+strings.Repeat("x", 20_000)+`"]}`)
	if text := must(client.Request("tools/call", with(long, canAskMeta))).Text(); !strings.Contains(text, "longer than") {
		t.Error(text)
	}
}

func TestAWaitingCallHoldsNoSlot(t *testing.T) {
	t.Parallel()
	g := newGuarded(t)
	client := must(wire.Start(command(t, machine{}, g.args()...)))
	must(client.Request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{}}}`))
	ask := func(params string) (callID int, questionID json.RawMessage) {
		callID = must(client.Send("tools/call", params))
		return callID, must(client.Receive()).ID
	}
	accept := func(id json.RawMessage) {
		must(fmt.Fprintf(client.In, `{"jsonrpc":"2.0","id":%s,"result":{"action":"accept"}}`+"\n", id))
	}
	cancelled, tooLate := ask(wire.CallParams("touch", `{"args":["cancelled"]}`))
	ask(wire.CallParams("touch", `{"args":["waiting"]}`))
	_, prompt := ask(with(wire.CallParams("touch", `{"args":["task"]}`), `"task":{}`))
	accept(prompt)
	must(client.Receive())
	_, prompt = ask(wire.CallParams("touch", `{"args":["plain"]}`))
	accept(prompt)
	if result := must(client.Receive()).Result; result.IsError || !g.has("plain") {
		t.Error(result.Text())
	}
	eventually(t, "the task runs", func() bool { return g.has("task") })

	must(0, client.Notify("notifications/cancelled", fmt.Sprintf(`{"requestId":%d}`, cancelled)))
	if withdrawn := must(client.Receive()); withdrawn.Method != "notifications/cancelled" {
		t.Errorf("%+v", withdrawn)
	}
	accept(tooLate)
	must(0, client.Close())
	if g.has("cancelled") || g.has("waiting") || strings.Count(g.verdicts(), "unanswered") != 2 {
		t.Error(g.verdicts())
	}
}
