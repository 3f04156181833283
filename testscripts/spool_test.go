//go:build linux

package testscripts

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func outputIDOf(t *testing.T, client *wire.Client) string {
	t.Helper()
	match := regexp.MustCompile(`"outputId":"(\w+)"`).FindSubmatch(client.LastLine)
	if match == nil {
		t.Fatalf("no outputId: %.200s", client.LastLine)
	}
	return string(match[1])
}

func TestRunningTasksShareTheSpool(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	flood := func() string {
		mark := newMark()
		id := startTask(client, "yes 0123456789 | head -c 67108864; sleep "+mark)
		eventually(t, "the task has printed", func() bool { return isRunning(mark) })
		return id
	}
	tasks := []string{flood(), flood(), flood(), flood()}
	must(client.Request("tools/call", shell("seq 300000")))
	kept := outputIDOf(t, client)
	tasks = append(tasks, flood())
	if got := callTool(client, "sh_output", `{"id":"`+kept+`","offset":-7}`).Text(); got != "300000\n" {
		t.Error("a later flood took the room of a small output:", got)
	}
	callTool(client, "sh_cancel", `{"task_id":"`+tasks[0]+`"}`)
	must(client.Request("tasks/result", `{"taskId":"`+tasks[0]+`"}`))
	if !strings.Contains(string(client.LastLine), "There was room for only the first") {
		t.Error("the task that gave up room does not say so")
	}
	end := callTool(client, "sh_output", `{"id":"`+outputIDOf(t, client)+`","offset":-100}`)
	if !strings.Contains(strings.Repeat("0123456789\n", 11), end.Text()) || len(end.Text()) != 100 {
		t.Error(end)
	}
}

func TestResultSaysWhyItsOutputWasNotKept(t *testing.T) {
	t.Parallel()
	cmd := command(t, machine{}, "--sandbox", "off", "sh")
	client := must(wire.Start(cmd))
	must(client.Request("tools/call", shell("seq 300000")))
	outputIDOf(t, client)
	temp := strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], "TMPDIR=")
	result := must(client.Request("tools/call", shell("rm -r "+temp+"; seq 300000")))
	must(0, os.Mkdir(temp, 0o700))
	_, hint, _ := strings.Cut(result.Text(), "Hint: ")
	if !regexp.MustCompile(`no outputId: .*no such file`).MatchString(hint) {
		t.Errorf("the hint is %q", hint)
	}
}

func TestSearchPatternIsBounded(t *testing.T) {
	client := startShell(t, machine{})
	must(client.Request("tools/call", shell("seq 300000")))
	id := outputIDOf(t, client)
	search := func(pattern string) string {
		return callTool(client, "sh_output", `{"id":"`+id+`","pattern":"`+pattern+`"}`).Text()
	}
	if got := search(strings.Repeat("x{0}", 490) + "^299999$"); !strings.HasSuffix(got, ":299999\n") {
		t.Error(got)
	}
	if got := search(strings.Repeat("x{0}", 600)); !strings.Contains(got, "limit of 2000 bytes") {
		t.Errorf("%.200s", got)
	}
}
