//go:build linux

package testscripts

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

var randomLines = flag.Int("lines", 100, "how many random command lines to compare with sh")

var (
	lineFiles = []string{"a.txt", "b.txt", "c d.txt", ".hidden", "Z", "x*y", "sub/e.txt", "sub/f", "sub2/e.txt", "éé.txt"}
	lineWords = []string{
		"a.txt", "absent", "*", "*.txt", "?", "*/e.txt", "sub/*", "./*.txt", "*/", "[ab].txt", "[!a].txt", "[[:upper:]]",
		"'*'", `\*`, `"*".txt`, `x\**`, `'c d'*`, `c\ d.txt`, `"c d.txt"`, ".h*", "no*", "[", "a[", "sub*/../Z", "''",
		`"a\"b"`, `"a\b"`, `'a\'`, `a\\b`, `"\$x"`, "'$x'", "a#b", "a=b", "{}", "@{u}", "HEAD~1", "'~'", "sub//*",
		"a'b'\"c\"", "'a\nb'", "a\\\nb", "?.txt", "out*",
	}
	// Each reads all its input, so that no result depends on when a pipe breaks.
	filters = []string{"cat", "sort", "sort -r", "wc -l", "tr a-z A-Z", "grep a", "grep -c nothing"}
)

func oneOf[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomPipeline writes files only in its last stage, and reads them only in its first.
func randomPipeline(random *rand.Rand) string {
	words := oneOf(random, lineWords...) + " " + oneOf(random, lineWords...)
	line := oneOf(random, "printf '[%s]\\n' "+words, "printf '[%s]\\n' "+words, "ls -d "+words+" 2>/dev/null",
		"sort < a.txt", "cat <absent", "cat", "false", "true", "cat absent 2>&1", "printf x >&2")
	for range random.IntN(3) {
		line += " | " + oneOf(random, filters...)
	}
	if strings.Contains(line, "*") || strings.Contains(line, "?") {
		return line // in sh, a new file would race with the pattern
	}
	return oneOf(random, "", "", "", "! ") + line +
		oneOf(random, "", "", " > out", " >> out", " >'out 2' 2>&1", " 2>&1 >out3", " >sub/new", " >| out")
}

func randomLine(random *rand.Rand) string {
	line := randomPipeline(random)
	for range random.IntN(4) {
		line += oneOf(random, " && ", " || ", "; ", "\n", " # note\n") + randomPipeline(random)
	}
	return line
}

func layLineFiles(dir string) {
	for _, entry := range must(os.ReadDir(dir)) {
		must(0, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	for _, name := range lineFiles {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte("b "+name+"\na\n"), 0o644))
	}
}

func contentsUnder(dir string) map[string]string {
	contents := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			contents[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return contents
}

func TestRunGivesWhatShGives(t *testing.T) {
	t.Parallel()
	ours := t.TempDir()
	theirs := t.TempDir()
	config := "servers:\n"
	for _, program := range []string{"printf", "ls", "cat", "sort", "wc", "tr", "grep", "false", "true"} {
		config += fmt.Sprintf("  - {command: %q, cwd: %q, no_discovery: true, ok_exit: 0, stderr: drop}\n", program, ours)
	}
	file := filepath.Join(t.TempDir(), "tools.yaml")
	must(0, os.WriteFile(file, []byte(config), 0o600))
	client := must(wire.Start(command(t, machine{}, "--config", file)))
	const input = "one\nand two\n"
	for seed := range *randomLines {
		line := randomLine(rand.New(rand.NewPCG(1, uint64(seed))))
		layLineFiles(ours)
		layLineFiles(theirs)
		sh := exec.CommandContext(t.Context(), "sh", "-c", line)
		sh.Dir = theirs
		sh.Env = []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
		sh.Stdin = strings.NewReader(input)
		want, failure := sh.Output()
		arguments := fmt.Sprintf(`{"command":%q,"stdin":%q}`, line, input)
		result := must(client.Request("tools/call", wire.CallParams("run", arguments)))
		got, _, _ := strings.Cut(result.Text(), "Hint: ")
		if result.IsError {
			_, got, _ = strings.Cut(got, ": ")
		}
		if strings.TrimSpace(got) != strings.TrimSpace(string(want)) || result.IsError != (failure != nil) {
			t.Errorf("%s\ngave %q\nsh gave %q, %v", line, result.Text(), want, failure)
		}
		if made := contentsUnder(ours); !maps.Equal(made, contentsUnder(theirs)) {
			t.Errorf("%s\nleft %q\nsh left %q", line, made, contentsUnder(theirs))
		}
	}
}
