//go:build linux

package testscripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// madeUp returns a command whose texts grow when they are encoded.
func madeUp(name string, subcommands, flags int) spec.Command {
	command := spec.Command{Name: name, Summary: `Does "<` + name + `>" & more.`, Usage: name + " [--flag29] <file>"}
	for i := range flags {
		option := spec.Option{Names: []string{fmt.Sprint("--flag", i)}, Value: spec.NoValue}
		option.Description = `Turns on "<this>" & that, as the many words of this long sentence go on to explain.`
		command.Options = append(command.Options, option)
	}
	for i := range subcommands {
		command.Subcommands = append(command.Subcommands, madeUp(fmt.Sprint("sub", i), 0, flags))
	}
	return command
}

// serveCopies serves echo under the names p0, p1 and so on, as if it took what command says.
func serveCopies(t *testing.T, copies int, command spec.Command, options ...string) *wire.Client {
	dir := t.TempDir()
	model := struct {
		spec.Command
		Confidence float64 `json:"confidence"`
	}{command, 1}
	config := "servers:\n"
	for i := range copies {
		config += fmt.Sprintf("  - {command: echo, name: p%d, spec: spec.json}\n", i)
	}
	path := filepath.Join(dir, "tools.yaml")
	fatalIf(os.WriteFile(filepath.Join(dir, "spec.json"), must(json.Marshal(model)), 0o644))
	fatalIf(os.WriteFile(path, []byte(config), 0o644))
	return startServer(t, append(options, "--config", path)...)
}

func startServer(t *testing.T, args ...string) *wire.Client {
	return must(wire.Start(command(t, machine{}, args...)))
}

type listedTool struct {
	Description string
	InputSchema json.RawMessage
}

// prompt is what a client puts before its model.
type prompt struct {
	instructions string
	tools        map[string]listedTool
	size         int
}

// promptOf must come straight after the handshake. It waits for the final list.
func promptOf(client *wire.Client) prompt {
	var reply struct {
		Result struct {
			Instructions string
			Tools        []struct {
				Name string
				listedTool
			}
		}
	}
	fatalIf(json.Unmarshal(client.LastLine, &reply))
	must(client.Request("tools/list", "{}"))
	for strings.Contains(string(client.LastLine), "cli2mcp/provisional") {
		time.Sleep(50 * time.Millisecond)
		must(client.Request("tools/list", "{}"))
	}
	fatalIf(json.Unmarshal(client.LastLine, &reply))
	p := prompt{instructions: reply.Result.Instructions, tools: map[string]listedTool{}}
	p.size = len(client.LastLine) + len(p.instructions)
	for _, tool := range reply.Result.Tools {
		p.tools[tool.Name] = tool.listedTool
	}
	return p
}

func TestListFitsItsBudgetAndIsSharedFairly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ copies, budget int }{{1, 24_000}, {3, 6000}, {8, 24_000}, {40, 24_000}} {
		client := serveCopies(t, c.copies, madeUp("echo", 40, 90), "--max-list", fmt.Sprint(c.budget))
		p := promptOf(client)
		if p.size > c.budget || p.size < c.budget*9/10 || len(p.instructions) > 2000 {
			t.Errorf("%v: %d bytes, %d of them instructions", c, p.size, len(p.instructions))
		}
		shares := map[string]int{}
		for name, tool := range p.tools {
			program, _, _ := strings.Cut(name, "_")
			shares[program] += len(tool.InputSchema) + len(tool.Description)
			isClosed := strings.Contains(string(tool.InputSchema), "additionalProperties")
			if isTyped := strings.Contains(string(tool.InputSchema), `"args"`); isTyped && isClosed {
				t.Errorf("%v: %s is cut but closed", c, name)
			}
			if len(tool.InputSchema) > 5000 {
				t.Errorf("%v: %s has a schema of %d bytes", c, name, len(tool.InputSchema))
			}
		}
		last := fmt.Sprint("p", c.copies-1)
		if shares[last] < shares["p0"]/2 || !strings.Contains(p.instructions, last) {
			t.Errorf("%v: the last program is slighted: %v\n%s", c, shares, p.instructions)
		}
		if got := callTool(client, last+"_sub39", `{"flag89":true}`).Text(); got != "sub39 --flag89\n" {
			t.Errorf("%v: what is not listed gave %q", c, got)
		}
	}
}

func TestEveryProgramIsListedWhateverTheBudget(t *testing.T) {
	t.Parallel()
	p := promptOf(serveCopies(t, 12, madeUp("echo", 3, 3), "--max-list", "2000"))
	_, hasRun := p.tools["run"]
	if _, hasLast := p.tools["p11"]; !hasLast && !hasRun {
		t.Error("the last program cannot be reached:", p.tools)
	}
}

func TestLoneProgramKeepsEveryFlag(t *testing.T) {
	t.Parallel()
	client := serveCopies(t, 1, madeUp("echo", 0, 900))
	tool := promptOf(client).tools["p0"]
	if count := strings.Count(string(tool.InputSchema), `"flag`); count != 900 {
		t.Error("flags listed:", count)
	}
	if !strings.Contains(tool.Description, "args: Operands") || !strings.Contains(tool.Description, "order") {
		t.Error("a client that drops a large schema's descriptions is left with:", tool.Description)
	}
	must(client.Request("server/discover", "{"+modernMeta+"}"))
	if !strings.Contains(string(client.LastLine), `"instructions":"Programs`) {
		t.Errorf("%s", client.LastLine)
	}
}

func TestFlagInTheUsageIsListedFirst(t *testing.T) {
	t.Parallel()
	schema := string(promptOf(serveCopies(t, 2, madeUp("echo", 0, 30), "--max-list", "5000")).tools["p1"].InputSchema)
	if !strings.Contains(schema, `"flag29"`) || strings.Contains(schema, `"flag28"`) {
		t.Error(schema)
	}
}

func TestLongHelpComesInPartsThatClientsKeep(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "wordy")
	const script = "#!/bin/sh\necho 'Usage: wordy [options]\n\nOptions:\n  --all   Do all\n'\n" +
		"i=0; while [ $i -lt 3000 ]; do echo '\"<<\t>>\"'; i=$((i+1)); done; echo THE END\n"
	fatalIf(os.WriteFile(program, []byte(script), 0o755))
	client := startServer(t, program)
	promptOf(client)
	var whole strings.Builder
	for offset := "0"; offset != ""; {
		part := callTool(client, "wordy_help", `{"offset":`+offset+`}`).Text()
		if len(client.LastLine) >= 36_000 {
			t.Error("a reply of", len(client.LastLine))
		}
		whole.WriteString(part)
		_, next, _ := strings.Cut(part, "go on with offset ")
		offset = strings.TrimSuffix(next, "]")
	}
	if strings.Count(whole.String(), "<<") != 3000 || !strings.Contains(whole.String(), "THE END") {
		t.Errorf("the parts are not the page: %.200s", whole.String())
	}
}

func TestEightProgramsListTheirEverydayCommands(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "tools.yaml")
	config := "servers:\n"
	for program := range strings.FieldsSeq("git rg jq curl tar npm make sqlite3") {
		config += "  - {command: " + program + "}\n"
	}
	fatalIf(os.WriteFile(path, []byte(config), 0o644))
	cmd := command(t, machine{}, "--config", path)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	p := promptOf(must(wire.Start(cmd)))
	if p.size > 24_000 {
		t.Error("bytes:", p.size)
	}
	for name := range strings.FieldsSeq("git_status git_diff git_log git_commit npm_test npm_run help output") {
		if _, isListed := p.tools[name]; !isListed {
			t.Error("not listed:", name)
		}
	}
}
