//go:build linux

package testscripts

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/cli2mcp/cli2mcp/"

// architectureRows returns the line on which the architecture page names each package or tree.
func architectureRows() map[string]int {
	rows := map[string]int{}
	quoted := regexp.MustCompile("`([^`]+)`")
	for i, line := range strings.Split(string(must(os.ReadFile("../docs/architecture.md"))), "\n") {
		if line == "" && len(rows) > 0 {
			break // the end of the first table
		}
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		firstCell := strings.Split(line, "|")[1]
		for _, name := range quoted.FindAllStringSubmatch(firstCell, -1) {
			rows[name[1]] = i
		}
	}
	return rows
}

// The table on the architecture page is the rule: a package imports only from later rows, or from its own tree.
func TestImportsRunDownTheArchitectureTable(t *testing.T) {
	rows := architectureRows()
	place := func(pkg string) (entry string) {
		for name := range rows {
			tree, isTree := strings.CutSuffix(name, "/...")
			if name == pkg || isTree && strings.HasPrefix(pkg+"/", tree+"/") {
				return name
			}
		}
		t.Errorf("%s is not in the table", pkg)
		return ""
	}
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"../cmd/...", "../core/...", "../plugins/...", "../sandbox/...", "../parsers-wasm/...")
	for line := range strings.Lines(string(must(list.Output()))) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		for _, imported := range words[1:] {
			own, isOurs := strings.CutPrefix(imported, module)
			switch {
			case isOurs && strings.HasPrefix(own, "parsers-wasm") && !strings.HasPrefix(pkg, "parsers-wasm"):
				t.Errorf("%s links the parser %s natively", pkg, own)
			case isOurs && place(own) != place(pkg) && rows[place(own)] <= rows[place(pkg)]:
				t.Errorf("%s imports %s, which is not below it", pkg, own)
			case strings.Contains(imported, "mark3labs/mcp-go") && pkg != "core/server":
				t.Errorf("%s imports mcp-go", pkg)
			}
		}
	}
}
