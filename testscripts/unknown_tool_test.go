//go:build linux

package testscripts

import (
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func TestUnknownToolIsAProtocolError(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	for _, extra := range []string{"", `,"task":{}`, "," + modernMeta} {
		must(client.Send("tools/call", `{"name":"nosuch"`+extra+`}`))
		refusal := must(client.Receive()).Error
		if refusal == nil || refusal.Code != jsonrpc.CodeInvalidParams || refusal.Message != "Unknown tool: nosuch" {
			t.Errorf("%s: %s", extra, client.LastLine)
		}
	}
	s := startHTTP(t, "sh")
	if got := s.post(message(1, "tools/call", wire.CallParams("nosuch", "{}"))); !strings.Contains(got, "-32602") {
		t.Error(got)
	}
	session := s.connect(t, nil)
	_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "nosuch"})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != jsonrpc.CodeInvalidParams {
		t.Error(err)
	}
	if _, err := session.ListTools(t.Context(), nil); err != nil {
		t.Error("the session did not go on:", err)
	}
}
