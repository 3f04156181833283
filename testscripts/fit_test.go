//go:build linux

package testscripts

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// clientLimit is where Codex and Gemini CLI cut a result.
const clientLimit = 40_000

// awkward holds units of output that grow in JSON, by their spelling for printf.
var awkward = map[string]string{
	`plain text.`: "plain text.",
	`\042\134\n`:  "\"\\\n",
	`\001\033`:    "\x01\x1b",
	`<&>é😀`:       "<&>é😀",
	`a\377`:       "a\xff",
}

func printRepeated(unit string, count int) string {
	return fmt.Sprintf(`printf '%s%%.0s' $(seq %d)`, unit, count)
}

// checkFits measures the latest result as a client writes it for the model.
func checkFits(t *testing.T, client *wire.Client, what string, atLeast int) {
	t.Helper()
	var reply struct{ Result any }
	must(0, json.Unmarshal(client.LastLine, &reply))
	if size := len(must(plainjson.Text(reply.Result, ""))); size > clientLimit || size < atLeast {
		t.Errorf("%s: a result of %d bytes: %.300s", what, size, client.LastLine)
	}
}

// readKept follows the output tool's notes to the end of a stream.
func readKept(t *testing.T, client *wire.Client, id, more string) string {
	t.Helper()
	var whole strings.Builder
	for offset := "0"; ; {
		text := callTool(client, "sh_output", `{"id":"`+id+`","offset":`+offset+more+`}`).Text()
		checkFits(t, client, "the output tool", 0)
		if blob := regexp.MustCompile(`"blob":"(.*?)"`).FindSubmatch(client.LastLine); blob != nil {
			text = string(must(base64.StdEncoding.DecodeString(string(blob[1]))))
		}
		whole.WriteString(text)
		next := regexp.MustCompile(`Go on with offset (\d+)`).FindSubmatch(client.LastLine)
		if next == nil {
			return whole.String()
		}
		offset = string(next[1])
	}
}

func TestDefaultResultFitsClientsAndLosesNothing(t *testing.T) {
	client := startShell(t, machine{})
	for unit, printed := range awkward {
		// The smaller output is under 40 kB itself, and passes that only in a result.
		for _, count := range []int{20_000 / len(printed), 20_000} {
			flood := printRepeated(unit, count)
			for stream, script := range map[string]string{
				"stdout": flood,
				"stderr": flood + ";" + flood + " >&2; exit 1",
			} {
				must(client.Request("tools/call", shell(script)))
				checkFits(t, client, script, 30_000)
				kept := readKept(t, client, outputIDOf(t, client), `,"stream":"`+stream+`"`)
				if kept != strings.Repeat(printed, count) {
					t.Errorf("%s: read back %d bytes", script, len(kept))
				}
			}
		}
	}
}

func TestChangesAndDenialsLeaveRoomForOutput(t *testing.T) {
	project := t.TempDir()
	client := startShell(t, machine{}, "--tasks", "--cwd", project)
	script := `long=$(` + printRepeated(`\001\042`, 120) + `)
		for i in $(seq 38); do echo >"$i$long"; echo >"/etc/$i$long"; done; seq 99999; seq 99999 >&2; exit 1`
	result := must(client.Request("tools/call", shell(script)))
	checkFits(t, client, "a call", 30_000)
	for _, part := range []string{`"changed":`, `{"path":".","change":"modified"}`, `"denied":`, "what was cut"} {
		if !strings.Contains(string(client.LastLine), part) {
			t.Errorf("the result lacks %s", part)
		}
	}
	if !strings.HasSuffix(result.StructuredContent.Stdout, "\n99998\n99999\n") {
		t.Errorf("%.300q", result.StructuredContent.Stdout)
	}
	byID := `{"task_id":"` + startTask(client, script) + `"`
	callTool(client, "sh_wait", byID+`,"from_seq":1000000000}`)
	checkFits(t, client, "its task", 30_000)
	callTool(client, "sh_wait", byID+`}`)
	checkFits(t, client, "its events", 30_000)
}

func TestStreamsShareAResult(t *testing.T) {
	client := startShell(t, machine{})
	line := printRepeated("x", 15_000)
	alone := must(client.Request("tools/call", shell(line+" >&2"))).StructuredContent
	beside := must(client.Request("tools/call", shell("seq 99999; echo warned >&2"))).StructuredContent
	if len(alone.Stderr) != 15_000 || beside.Stderr != "warned\n" || len(beside.Stdout) < 13_000 {
		t.Errorf("%d bytes alone, and %d beside %q", len(alone.Stderr), len(beside.Stdout), beside.Stderr)
	}
}

func TestExecuteToolFitsClients(t *testing.T) {
	client := startShell(t, machine{}, "--tools", "execute")
	for unit := range awkward {
		line := "-c '" + strings.ReplaceAll(printRepeated(unit, 20_000), "'", `"`) + "'"
		callTool(client, "sh_execute", fmt.Sprintf(`{"args":%q}`, line))
		checkFits(t, client, unit, 20_000)
	}
}

func TestMaxOutputIsForEachStream(t *testing.T) {
	client := startShell(t, machine{}, "--max-output", "40KB")
	line := printRepeated("x", 40_000)
	result := must(client.Request("tools/call", shell(line+";"+line+" >&2"))).StructuredContent
	if len(result.Stdout) != 40_000 || len(result.Stderr) != 40_000 {
		t.Errorf("%d and %d bytes", len(result.Stdout), len(result.Stderr))
	}
}

func TestSearchOfKeptOutputFitsAndMissesNoLine(t *testing.T) {
	client := startShell(t, machine{})
	must(client.Request("tools/call", shell(printRepeated(`\001\042\n`, 9000))))
	found := readKept(t, client, outputIDOf(t, client), `,"pattern":"."`)
	for i, line := range strings.SplitAfterN(found, "\n", 9000) {
		if line != fmt.Sprintf("%d:%d:\x01\"\n", i+1, 3*i) {
			t.Fatalf("match %d is %.100q", i, line)
		}
	}
	if !strings.Contains(found, "\n9000:") {
		t.Error("the last line is missing")
	}
}

func TestTaskRepliesFitClients(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	for unit, printed := range awkward {
		flood := printRepeated(unit, 60_000/len(printed))
		script := flood + ";" + flood + " >&2; exit 1"
		byID := `{"task_id":"` + startTask(client, script) + `"`
		callTool(client, "sh_wait", byID+`,"from_seq":1000000000}`)
		checkFits(t, client, "the last wait for "+script, 30_000)
		callTool(client, "sh_status", byID+`}`)
		checkFits(t, client, "the status of "+script, 30_000)
		cursor := 0
		for more := true; more; {
			var progress struct {
				Events []json.RawMessage
				Missed int
				More   bool
			}
			text := callTool(client, "sh_wait", byID+`,"from_seq":`+strconv.Itoa(cursor)+`}`).Text()
			checkFits(t, client, "a wait for "+script, 0)
			must(0, json.Unmarshal([]byte(text), &progress))
			if len(progress.Events) == 0 || progress.Missed > 0 {
				t.Fatalf("%d events, and %d missed", len(progress.Events), progress.Missed)
			}
			cursor += len(progress.Events)
			more = progress.More
		}
		callTool(client, "sh_list", "{}")
		checkFits(t, client, "the list", 20_000)
	}
}

func TestDetachedCallFitsClients(t *testing.T) {
	client := startShell(t, machine{}, "--tasks", "--detach-after", "2s")
	result := must(client.Request("tools/call", shell(printRepeated(`\042\001`, 30_000)+"; sleep 600")))
	checkFits(t, client, "a detached call", 0)
	if !strings.Contains(result.Text(), "still running") {
		t.Errorf("%.300s", result.Text())
	}
}
