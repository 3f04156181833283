//go:build linux

package testscripts

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

const serverMemoryCap = 512_000_000

// largeInput is an input near its stated limit, in a shape that is costly to hold.
type largeInput struct {
	name string
	// content is written to the file `input`.
	content func() string
	// command starts the server, from a shell in the file's folder.
	command string
	// want is in the server's tool list, its log, or a task's end.
	want string
}

func repeated(before, item string, count int, after string) func() string {
	return func() string { return before + strings.TrimSuffix(strings.Repeat(item, count), ",") + after }
}

// numbered repeats a format that holds one %d.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return strings.TrimSuffix(text.String(), ",")
}

func optionsJSON(count, descriptionLength int) string {
	option := `{"names":["--flag-%d"],"description":"` + strings.Repeat("x", descriptionLength) + `"},`
	return `"options":[` + numbered(option, count) + `]`
}

func commandsJSON(count int, body string) string {
	return `"subcommands":[` + numbered(`{"name":"sub%d",`+body+`},`, count) + `]`
}

const (
	oneServer   = "servers: [{command: cat}]\n"
	replyStart  = `{"abi":1,"confidence":1,"command":{`
	bundleStart = `{"mcpSpecVersion":"1","binary":{"path":"/bin/cat"},"tools":[`
	blocksStart = `{"type":"assistant","message":{"content":[`

	withConfig = `exec $BIN/cli2mcp --config input`
	withSpec   = `exec $BIN/cli2mcp --spec input cat`
	withBundle = `cp input a.mcp.json; cp $BIN/mcpcc a.mcp-server; exec ./a.mcp-server`
	withHelp   = `exec $BIN/cli2mcp --sandbox ro:. ./program`
	withClaude = `exec $BIN/cli2mcp bridge --claude ./program --cwd-root . --cwd .`
	// withCache puts the input in place of the model in a real cache entry.
	withCache = `$BIN/cli2mcp inspect cat >/dev/null; entry=$(echo $HOME/.cache/cli2mcp/*.json)
		head -1 $entry | cat - input >new; mv new $entry; exec $BIN/cli2mcp cat`
)

// withPlugins serves a program through copies of a plugin that always replies with the input.
func withPlugins(copies int, program string) string {
	return fmt.Sprintf(`mkdir plugins; for i in $(seq %d); do ln -s ../input plugins/$i.wasm; done
		exec $BIN/cli2mcp --plugins-dir plugins %s`, copies, program)
}

// replying returns a WASI module that writes reply to stdout. It is put together here since
// a compiler would take longer over the reply than the test does.
func replying(reply func() string) func() string {
	number := func(n int) string { // LEB128, which also reads as signed
		return string([]byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n >> 21)})
	}
	sized := func(body string) string { return number(len(body)) + body }
	return func() string {
		text := reply()
		// The memory starts with where the text is and its length, then room for the count written.
		header := must(binary.Append(nil, binary.LittleEndian, []uint32{16, uint32(len(text)), 0, 0}))
		types := "\x02\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x00\x00"
		imports := "\x01" + sized("wasi_snapshot_preview1") + sized("fd_write") + "\x00\x00"
		exports := "\x02" + sized("_start") + "\x00\x01" + sized("memory") + "\x02\x00"
		callWrite := "\x00\x41\x01\x41\x00\x41\x01\x41\x08\x10\x00\x1a\x0b"
		return "\x00asm\x01\x00\x00\x00" +
			"\x01" + sized(types) +
			"\x02" + sized(imports) +
			"\x03" + sized("\x01\x01") + // one function
			"\x05" + sized("\x01\x00"+number(len(text)>>16+2)) + // the memory's pages
			"\x07" + sized(exports) +
			"\x0a" + sized("\x01"+sized(callWrite)) +
			"\x0b" + sized("\x01\x00\x41\x00\x0b"+sized(string(header)+text))
	}
}

var largeInputs = []largeInput{
	{"config: a 3.9 MB list", repeated(oneServer+"x: [", "a,", 1_950_000, "]"), withConfig, "limit of 200000 keys"},
	{"config: the most pairs", repeated(oneServer+"x: [", "a: ,", 99_000, "]"), withConfig, `"cat"`},
	{"config: the most keys", repeated(oneServer+"x: [{", "a,", 199_000, "}]"), withConfig, "is already at line"},
	{"config: aliases of a long text", func() string {
		return "x: &x " + strings.Repeat("a", 1e6) +
			"\nservers: [{command: cat, env: {" + numbered("A%d: *x,", 1000) + "}}]"
	}, withConfig, "limit of 8 MiB"},
	{"config: templates", repeated("variables: {v: "+strings.Repeat("a", 1e6)+"}\nservers: [{command: cat, args: [",
		"'a{{v}}',", 1000, "]}]"), withConfig, "limit of 4 MiB"},
	{"config: the most entries", func() string {
		return "run: off\nservers: [" + numbered("{command: cat, name: c%d, no_discovery: true},", 256) + "]"
	}, withConfig, `"c255"`},

	{"spec: 58 MB of {}", repeated(`{"options":[`, "{},", 19_300_000, "]}"), withSpec, "limit of 400000 JSON objects"},
	{"spec: numbers for options", repeated(`{"options":[`, "0,", 2_900_000, "]}"), withSpec, "wrong type"},
	{"spec: the most values", repeated(`{"options":[{"names":["-a"],"value":"required","choices":[`,
		`"ab",`, 2_900_000, "]}]}"), withSpec, `"cat"`},
	{"spec: the most options", func() string { return "{" + optionsJSON(199_000, 280) + "}" }, withSpec, `"flag-1"`},
	{"spec: the most inherited options", func() string {
		return "{" + optionsJSON(10_000, 280) + "," + commandsJSON(40, optionsJSON(100, 20)) + "}"
	}, withSpec, `"flag-1"`},
	{"spec: too many inherited options", func() string {
		return "{" + optionsJSON(199_000, 1) + "," + commandsJSON(40, `"summary":"s"`) + "}"
	}, withSpec, "limit of 10000 options above a subcommand"},
	{"spec: the longest text", repeated(`{"options":[{"names":["--long"],"description":"`, "a ", 33_000_000, `"}]}`),
		withSpec, `"long"`},
	{"spec: the most commands", func() string {
		return "{" + commandsJSON(200, commandsJSON(248, optionsJSON(7, 135))) + "}"
	}, withSpec, `"name":"cat_sub0`},
	{"cache: 58 MB of {}", repeated(`{"command":{"options":[`, "{},", 19_300_000, "]}}"), withCache, `"number"`},
	{"cache: the most commands", func() string {
		return `{"confidence":1,"command":{` + commandsJSON(200, commandsJSON(248, optionsJSON(7, 135))) + "}}"
	}, withCache, `"name":"cat_sub0`},

	{"bundle: 16 MB of {}", repeated(bundleStart, "{},", 5_500_000, "]}"), withBundle, "limit of 100000 JSON objects"},
	{"bundle: the most tools", func() string {
		tool := `{"name":"t%d.run_raw","inputSchema":{"type":"object"},"description":"` +
			strings.Repeat("x", 250) + `"},`
		return bundleStart + numbered(tool, 49_000) + "]}"
	}, withBundle, `"t1_run_raw"`},

	{"plugin: 13 MB of {}", replying(repeated(replyStart+`"options":[`, "{},", 4_300_000, "]}}")),
		withPlugins(1, "cat"), "limit of 110000 JSON objects"},
	{"plugin: several largest replies", replying(func() string { return replyStart + optionsJSON(109_000, 100) + "}}" }),
		withPlugins(4, "cat"), `"flag-1"`},
	{"plugin: a tree of large replies", replying(func() string {
		return replyStart + optionsJSON(4000, 3500) + "," + commandsJSON(50, `"summary":"s"`) + "}}"
	}), withPlugins(1, "echo"), "for one program hold more than the limit of 64 MiB"},
	{"plugin: several largest modules", repeated("", "x", 64<<20, ""),
		withPlugins(8, "cat"), "not a usable WASM module"},

	{"help: the largest page", func() string {
		return "Usage: program [options]\n\n" + numbered("  --f%d  On\n", 109_000)
	}, withHelp, `"f1"`},
	{"help: a tree of the largest pages", repeated("", "\x01\xffa\b", 262_000, ""),
		`exec $BIN/cli2mcp --sandbox ro:. ./program -- tree`, `"program_sub1"`},

	{"claude: a line of {}", repeated(blocksStart, "{},", 8_000_000, "]}}\n"), withClaude, `\"status\": \"done\"`},
	{"claude: the longest line", repeated(blocksStart+`{"type":"text","text":"`, "x", 25_000_000, "\"}]}}\n"),
		withClaude, "text_truncated"},
}

// largeProgram prints the input as its help, or as Claude's stream.
const largeProgram = `#!/bin/sh
case "$*" in
'tree --help') printf 'Usage: program COMMAND\n\nCommands:\n'; seq -f '  sub%g   Does something' 16 ;;
tree*) printf 'Usage: program %s [options]\n\n  --deep   Go deep\n' "$2"; cat "${0%/*}/input" ;;
*) cat "${0%/*}/input" ;;
esac
`

// The server's own peak counts. Probes and plugins' hosts have limits of their own.
func TestLargeInputsAreServedOrRefusedWithin512MB(t *testing.T) {
	for _, input := range largeInputs {
		t.Run(input.name, func(t *testing.T) {
			t.Parallel()
			said, peak := serveLargeInput(t, input)
			t.Logf("peak: %d MB", peak/1e6)
			if peak > serverMemoryCap {
				t.Errorf("the server took %d MB", peak/1e6)
			}
			if !strings.Contains(said, input.want) {
				t.Errorf("no %s in %.2000s", input.want, said)
			}
		})
	}
}

// serveLargeInput returns the server's answers and log, and its peak memory in bytes.
func serveLargeInput(t *testing.T, input largeInput) (said string, peak int) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "input"), []byte(input.content()), 0o644))
	must(0, os.WriteFile(filepath.Join(dir, "program"), []byte(largeProgram), 0o755))
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	logged := func() string { return string(must(os.ReadFile(log.Name()))) }
	cmd := exec.Command("sh", "-ec", input.command)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=/usr/bin:/bin", "BIN=" + binDir, "HOME=" + t.TempDir(), "ANTHROPIC_API_KEY=dummy"}
	cmd.Stderr = log
	client, err := wire.Start(cmd)
	if err != nil {
		_ = cmd.Wait()
		return logged(), peakOfRefusal(t, cmd)
	}
	if input.command == withClaude {
		said = runClaudeTasks(client)
	} else {
		// A slow machine is first given a list of what is known so far.
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
			_, err := client.Request("tools/list", "{}")
			said = string(client.LastLine)
			isWhole := !strings.Contains(said, "cli2mcp/provisional")
			if err != nil || isWhole && strings.Contains(logged()+said, input.want) {
				break
			}
		}
	}
	kib, err := client.Status("VmHWM")
	if err := errors.Join(err, client.Close()); err != nil {
		t.Fatalf("%v: %.2000s", err, logged())
	}
	return logged() + said, kib << 10
}

// peakOfRefusal runs a server that ends at once again, under GNU time. The kernel's figure for a
// child of this process would start at this process's own size.
func peakOfRefusal(t *testing.T, ended *exec.Cmd) int {
	timed := exec.Command("/usr/bin/time", append([]string{"-q", "-o", "peak", "-f", "%M"}, ended.Args...)...)
	timed.Dir = ended.Dir
	timed.Env = ended.Env
	_ = timed.Run()
	var kib int
	text, _ := os.ReadFile(filepath.Join(ended.Dir, "peak"))
	if _, err := fmt.Sscan(string(text), &kib); err != nil {
		t.Fatalf("GNU time gave no figure: %v", err)
	}
	return kib << 10
}

// runClaudeTasks runs as many as the bridge runs at once, and returns the last one's end.
func runClaudeTasks(client *wire.Client) string {
	var ids []string
	for range 4 {
		started := must(client.Request("tools/call", wire.CallParams("claude_run", `{"prompt":"x"}`)))
		_, rest, _ := strings.Cut(started.Text(), `"task_id": "`)
		id, _, _ := strings.Cut(rest, `"`)
		ids = append(ids, id)
	}
	for _, id := range ids {
		wait := wire.CallParams("claude_wait", `{"task_id":"`+id+`","from_seq":999999}`)
		for ended := false; !ended; {
			text := must(client.Request("tools/call", wait)).Text()
			ended = !strings.Contains(text, `"status": "running"`) && !strings.Contains(text, `"status": "queued"`)
		}
	}
	return string(client.LastLine)
}
