package gitconfig

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var pieces = []string{
	"[core]", "[Core]\n", `[remote "o"]`, "[remote.o]\n", `[a "b\"]c"]`, "[", "]", "\n", "\n", "\r\n", "\r",
	"\tpager = x\n", "url", "Key", " = ", "=", " ", `"`, `\`, "\\\n", `\n`, "#", ";", "x", "-", ".",
}

// agreesWithGit fails unless git reads exactly the entries that Parse does, wherever Parse takes a text.
func agreesWithGit(t interface{ Fatalf(string, ...any) }, text string) {
	entries, err := Parse([]byte(text))
	if err != nil {
		return
	}
	git := exec.Command("git", "config", "--file", "-", "--list", "--null")
	git.Stdin = strings.NewReader(text)
	listed, err := git.Output()
	if err != nil {
		t.Fatalf("git does not take %q: %v", text, err)
	}
	var ours, theirs string
	for _, entry := range entries {
		ours += entry.Name() + "\n" + entry.Value + "\x00"
	}
	for entry := range strings.SplitAfterSeq(string(listed), "\x00") {
		if !strings.Contains(entry, "\n") {
			entry = strings.Replace(entry, "\x00", "\ntrue\x00", 1)
		}
		theirs += entry
	}
	// Versions of git differ on whether a tab inside a value stays one.
	if strings.ReplaceAll(ours, "\t", " ") != strings.ReplaceAll(theirs, "\t", " ") {
		t.Fatalf("%q: we read %q, and git %q", text, ours, theirs)
	}
}

func TestReadsAsGitDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			agreesWithGit(t, "[s]\nk = "+strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 10).Draw(t, "text"), ""))
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("[core]\n\tbare = false\n[remote \"o\"] url = \"a b\" ; c\n")
	f.Fuzz(func(t *testing.T, text string) { agreesWithGit(t, text) })
}

func TestOnlyKnownEntriesRunNothing(t *testing.T) {
	for text, want := range map[string]bool{
		`[remote "o"] url = git@example.com:a/b`:   true,
		`[remote "o"] url = https://[::1]/a`:       true,
		`[branch "a.b"] merge = refs/heads/a`:      true,
		`[submodule "s"] update = rebase`:          true,
		`[submodule "s"] update = !id`:             false,
		`[remote "o"] url = ext::sh -c id`:         false,
		`[remote "o"] url = helper://x`:            false,
		`[remote "o"] uploadpack = id`:             false,
		`[branch "a"] mergeoptions = -s mine`:      false,
		`[core] fsmonitor = id`:                    false,
		`[core "x"] bare = true`:                   false,
		`[includeIf "gitdir:/"] path = /elsewhere`: false,
	} {
		entries, err := Parse([]byte(text))
		if err != nil || len(entries) != 1 || entries[0].RunsNothing() != want {
			t.Errorf("%s: %v, %v", text, entries, err)
		}
	}
}
