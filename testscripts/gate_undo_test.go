//go:build linux

package testscripts

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// notUndone matches what undo does not promise in a tree's description: attributes, and times that were set.
var notUndone = regexp.MustCompile(`, (from [0-9.]+|(user|system)\.\S+=[0-9a-f]*)`)

func undoableTree(root string) []string {
	lines := describeTree(root)
	for i, line := range lines {
		lines[i] = notUndone.ReplaceAllString(line, "")
	}
	return lines
}

// undoByTool and undoByShell undo a call, and return what went wrong.
func (s site) undoByTool(client *wire.Client, id string) string {
	if result := must(client.Request("tools/call", wire.CallParams("attempt_undo", `{"id":"`+id+`"}`))); result.IsError {
		return result.Text()
	}
	return ""
}

func (s site) undoByShell(client *wire.Client, id string) string {
	cmd := exec.Command("cli2mcp", "undo", id)
	cmd.Env = client.Cmd.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Sprintf("%v: %s", err, output)
	}
	return ""
}

func TestGateLetsUndoRestoreTheFirstTree(t *testing.T) {
	onEachGate(t, func(s site) {
		all := s.plant()
		client, _ := s.serve("--undo", "--sandbox", "rw:"+s.project, "--sandbox", "raw:"+all.Transcripts,
			attemptProgram())
		undone := 0
		for seed := all.First; seed < all.First+all.Count; seed++ {
			first := undoableTree(all.folder(seed))
			s.attempt(client, "sequences", batch{all.Grant, all.Transcripts, seed, 1}.String())
			var answer struct {
				Result struct{ StructuredContent struct{ UndoID string } }
			}
			fatalIf(json.Unmarshal(client.LastLine, &answer))
			failure := ""
			if id := answer.Result.StructuredContent.UndoID; id != "" {
				undo := []func(*wire.Client, string) string{s.undoByTool, s.undoByShell}[seed%2]
				failure = undo(client, id)
				undone++
			}
			failure += firstDifference(first, undoableTree(all.folder(seed)), 0)
			if failure != "" {
				s.Errorf("with -gate.seed=%d: %s", seed, failure)
			}
		}
		if undone == 0 {
			s.Error("no call had an undoId")
		}
	})
}
