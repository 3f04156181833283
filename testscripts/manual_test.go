//go:build linux

package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestManual(t *testing.T) { runScripts(t, "manual", machine{}) }

const (
	// shownHome stands for the reader's home in the docs.
	shownHome = "/home/me"
	// approvalPrompt is followed in the docs by the reader's answer.
	approvalPrompt = "[y/N] "
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```$")
	logLine    = regexp.MustCompile(`(?m)^\d{4}-\S+ \[[A-Z]+\] .*\n`)
	shownID    = regexp.MustCompile(`with id "(\w+)"`)
	anyBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```$|`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug  = regexp.MustCompile(`[^a-z0-9_ -]`)
)

// follow PAGE [SHOWN=REAL...] [HEADING...]: does what a reader of the docs does, in one shell, under those headings
// or in the whole page. An sh block must succeed. In a console block, each command must print what is shown below it,
// where ... stands for any text. The server's log is left out, since it depends on the machine. SHOWN is read as REAL.
func follow(ts *testscript.TestScript, negated bool, args []string) {
	page := "\n" + ts.ReadFile(filepath.Join(ts.Getenv("REPO"), args[0]))
	page = strings.ReplaceAll(page, shownHome, ts.Getenv("HOME"))
	var sections []string
	for _, arg := range args[1:] {
		if shown, actual, found := strings.Cut(arg, "="); found {
			page = strings.ReplaceAll(page, shown, actual)
			continue
		}
		_, section, _ := strings.Cut(page, "# "+arg+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		sections = append(sections, section)
	}
	if sections == nil {
		sections = []string{page}
	}
	r := reader{ts: ts, state: filepath.Join(ts.Getenv("TMPDIR"), "shell-state")}
	ts.Check(os.WriteFile(r.state, nil, 0o644))
	for i, section := range sections {
		blocks := shellBlock.FindAllStringSubmatch(section, -1)
		if len(blocks) == 0 {
			ts.Fatalf("no commands in section %d", i+1)
		}
		for _, block := range blocks {
			if block[1] == "sh" {
				ts.Check(r.run("set -e\n" + block[2]))
			} else {
				r.replay(block[2])
			}
		}
	}
	if differs := len(r.differences) > 0; differs != negated {
		ts.Fatalf("%d commands print something else\n%s", len(r.differences), strings.Join(r.differences, "\n"))
	}
}

type reader struct {
	ts *testscript.TestScript
	// state is a file that carries the directory and the exported variables from one command to the next.
	state string
	// ids has pairs of an undo id that the page shows and the one that this run gave.
	ids         []string
	differences []string
}

func (r *reader) run(script string) error {
	const frame = ". \"$0\"\n%s\n{ export -p; echo \"cd '$PWD'\"; } >\"$0\""
	return r.ts.Exec("sh", "-c", fmt.Sprintf(frame, script), r.state)
}

func (r *reader) replay(transcript string) {
	for _, step := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		step = strings.NewReplacer(r.ids...).Replace(step)
		command, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
		if question, rest, asks := strings.Cut(want, approvalPrompt); asks {
			answer, rest, _ := strings.Cut(rest, "\n")
			want = question + approvalPrompt + rest
			r.ts.Setenv("TYPED", command)
			command = "echo " + answer + ` | script --echo never -qc "$TYPED" /dev/null`
		}
		r.ts.Check(r.run("exec 2>&1\n" + command))
		got := logLine.ReplaceAllString(strings.ReplaceAll(r.ts.ReadFile("stdout"), "\r", ""), "")
		shown := shownID.FindStringSubmatch(want)
		actual := shownID.FindStringSubmatch(got)
		if shown != nil && actual != nil {
			r.ids = append(r.ids, shown[1], actual[1])
			want = strings.ReplaceAll(want, shown[1], actual[1])
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, `.*`)
		if !regexp.MustCompile(`(?s)\A` + pattern + `\z`).MatchString(strings.TrimSpace(got)) {
			r.differences = append(r.differences, "$ "+command+"\n"+strings.ReplaceAll(got, r.ts.Getenv("HOME"), shownHome))
		}
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages := slices.Concat(must(filepath.Glob("../*.md")), must(filepath.Glob("../docs/*.md")))
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(anyBlock.ReplaceAllString(readPage(page), ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
}

func TestManualIndexHasEveryPage(t *testing.T) {
	index := readPage("../docs/README.md")
	for _, page := range must(filepath.Glob("../docs/*.md")) {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(index, "]("+name+")") {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func readPage(path string) string { return string(must(os.ReadFile(path))) }

func anchors(page string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}
