package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// brief spells a reply as the fixtures' "want" lines do.
func brief(reply sdk.Reply) string {
	if reply.Confidence == 0 {
		return "nothing"
	}
	words := []string{reply.Format}
	for _, option := range reply.Command.Options {
		suffix := map[spec.Arity]string{spec.RequiredValue: "=", spec.OptionalValue: "[=]"}[option.Value]
		words = append(words, strings.Join(option.Names, ",")+suffix)
	}
	return strings.Join(words, " ")
}

func fromELF(data []byte) sdk.Reply { return extract(sdk.Request{Kind: sdk.ELF, Data: data}) }

func fromSource(text string) sdk.Reply { return extract(sdk.Request{Kind: sdk.CSource, Input: text}) }

func needProgram(t testing.TB, name string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the programs here are not ELF")
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// compile runs a compiler's command line on a source, and returns its output file.
func compile(t testing.TB, command, source string) []byte {
	t.Helper()
	words := strings.Fields(command)
	output := filepath.Join(t.TempDir(), "output")
	if strings.Contains(command, "-fuse-ld=lld") {
		needProgram(t, "ld.lld")
	}
	cmd := exec.CommandContext(t.Context(), needProgram(t, words[0]), append(words[1:], "-w", "-o", output, source)...)
	if message, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, message)
	}
	return read(t, output)
}

// preprocess gives what a plugin is sent: the output of -E without the text of system headers.
func preprocess(t testing.TB, compiler, source string) string {
	t.Helper()
	var kept strings.Builder
	own := true
	for line := range strings.Lines(string(compile(t, compiler+" -E", source))) {
		marker := strings.HasPrefix(line, "# ")
		if marker {
			own = strings.Contains(line, source)
		}
		if own || marker {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func fixtures(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatal("no fixtures", err)
	}
	return paths
}

// header returns the text of a fixture's "// label:" line.
func header(t testing.TB, path, label string) string {
	t.Helper()
	if match := regexp.MustCompile(`(?m)^// ` + label + `: (.*)`).FindSubmatch(read(t, path)); match != nil {
		return string(match[1])
	}
	return ""
}

func check(t *testing.T, reply sdk.Reply, want string, confidence float64) {
	t.Helper()
	if got := brief(reply); got != want || want != "nothing" && reply.Confidence != confidence {
		t.Errorf("got  %s (%v)\nwant %s (%v)", got, reply.Confidence, want, confidence)
	}
}
