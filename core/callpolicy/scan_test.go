package callpolicy_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

func option(names string, value spec.Arity) spec.Option {
	return spec.Option{Names: strings.Fields(names), Value: value}
}

var (
	flat = &spec.Command{Options: []spec.Option{
		option("-l --list", spec.NoValue), option("-v --verbose", spec.NoValue), option("-f --file", spec.RequiredValue),
		option("-x --exec", spec.RequiredValue), option("-e", spec.RequiredValue), option("-k --keep", spec.OptionalValue),
		{Names: []string{"--verify"}, Value: spec.NoValue, Negation: "--no-verify"},
		{Names: []string{"--pair"}, Value: spec.RequiredValue, Count: 2},
	}}
	wordy = &spec.Command{Options: []spec.Option{
		option("-name", spec.RequiredValue), option("-delete", spec.NoValue), option("+shell", spec.NoValue),
		{Names: []string{"-Wl"}, Value: spec.RequiredValue, Join: spec.JoinAttached},
		{Names: []string{"-Wlib"}, Value: spec.RequiredValue, Join: spec.JoinAttached},
	}}
	tree = &spec.Command{
		Options: []spec.Option{
			option("-C", spec.RequiredValue), option("-q --quiet", spec.NoValue), option("--version", spec.NoValue),
			{Names: []string{"--tags"}, Value: spec.RequiredValue, Variadic: true},
			{Names: []string{"--hosts"}, Value: spec.RequiredValue, Greedy: true},
		},
		Subcommands: []spec.Command{
			{
				Name:    "log",
				Options: []spec.Option{option("-o --output", spec.RequiredValue), option("-C --copies", spec.NoValue)},
			},
			{Name: "push", Aliases: []string{"up"}},
			{
				Name: "remote", Options: []spec.Option{option("-v", spec.NoValue)},
				Subcommands: []spec.Command{{Name: "show"}, {Name: "remove", Aliases: []string{"rm"}}},
			},
		},
	}
)

// Argvs are parted by |, and their words by spaces.
var cases = []struct {
	model             *spec.Command
	policy            callpolicy.Policy
	accepted, refused string
}{
	{flat, callpolicy.Policy{}, "--anything @file -x", ""},
	{flat, callpolicy.Policy{DenyFlags: []string{"exec"}},
		"-lv a|-fx|--file=-x|-f -|-f -5|-e a|--keep=x|--no-verify|-- -l|lv a|./x a|--pair a b",
		"-x a|-xa|-lx a|--exec a|--exec=a|--ex a|-exe a|-e=a|--hidden|-Z|" +
			"-f -x|-f --ex|-kx|-f -- -x a|lf -- --exec=a|lx a|@more|--pair a -x"},
	{
		flat, callpolicy.Policy{DenyFlags: []string{"no-verify", "--secret"}}, "--verify",
		"--no-verify|--no-v|--secret|-f --sec",
	},
	{flat, callpolicy.Policy{AllowFlags: []string{"list", "v", "oneline", "9"}},
		"-lv|--verbose|--oneline|--oneline=a|-9|-l9", "-f a|-list|--v|-oneline|--one|--no-verify|--9"},
	{flat, callpolicy.Policy{AllowFlags: []string{"list", "file"}, DenyFlags: []string{"-f"}}, "-l", "--file a"},
	{wordy, callpolicy.Policy{DenyFlags: []string{"delete", "+shell", "Wlib"}},
		". -name a|-Wl,a", ". -delete|. --delete|-del|-- . -delete|-name -delete|+shell|-Wliba"},
	{wordy, callpolicy.Policy{AllowFlags: []string{"newer"}}, "-newer a", "-name a"},
	{tree, callpolicy.Policy{Allow: []string{"log", "remote show", "blame"}},
		"log|log --oneline push|-q log|-q log a|remote show a|blame -w a|log -- a|log -C",
		"-C dir log|-Cdir log|-qC dir log|--quiet=a log|-- log|remote -- show|remote -v show|-q log push|" +
			"-q|push|up|lo|remote|remote rm a|--hidden log|-Z log|-C log push|-C -q log|" +
			"--tags a log|remote --hidden show|- log"},
	{tree, callpolicy.Policy{Deny: []string{"push", "remote rm"}},
		"log push|remote show|blame a|--version",
		"remote|remote -v|-q|-q --version|-C dir log|-q log remote rm|" +
			"push|up|pus|PUSH|-q push|-- push|-C push|-C a blame|remote remove|remote -- rm|" +
			"- push|+nightly push|remote - rm|remote del| push"},
	{tree, callpolicy.Policy{Allow: []string{"log", "remote show"}, AllowFlags: []string{"C", "v", "*"}},
		"-q -C dir log --oneline @{u}|-Cdir log -o a", "-C log push|-C -q log|--tags=a log|remote -v show"},
	// With `--hosts a log`, the program may take log for a second host and run its default subcommand.
	{tree, callpolicy.Policy{Allow: []string{"log"}, AllowFlags: []string{"C", "hosts", "*"}},
		"-C a log|log --hosts a b", "--hosts a log|--hosts=a log|--hosts a log -q push"},
	{tree, callpolicy.Policy{Allow: []string{"log"}, AllowFlags: []string{"C"}}, "-C dir log", "-C dir log -o a"},
	{tree, callpolicy.Policy{Allow: []string{"log"}, AllowFlags: []string{"*", "[A-Z]"}}, "log -o a", "-C dir log"},
	{tree, callpolicy.Policy{Deny: []string{"push"}, AllowFlags: []string{"C", "*"}}, "-C a log", "-C a blame|-C push"},
	{
		tree, callpolicy.Policy{Allow: []string{"l*", "remote s?ow", "u*"}}, "log|ls-files|remote show",
		"up|remote rm|remote",
	},
	{tree, callpolicy.Policy{Allow: []string{"* show"}}, "remote show", "push show|blame show|remote rm"},
	{tree, callpolicy.Policy{Allow: []string{"*"}, Deny: []string{"u*"}}, "log|blame", "push|pus|up|undo|UNDO|u/a|+a log"},
	{tree, callpolicy.Policy{Deny: []string{"* rem*"}},
		"log|log remove|push|remote show", "remote rm|push -a remove|a remove"},
	{flat, callpolicy.Policy{AllowFlags: []string{"*"}, DenyFlags: []string{"ex*"}},
		"-lv", "-lx a|--ex|--hidden|-f --extra"},
	{flat, callpolicy.Policy{AllowFlags: []string{"--v*", "?"}}, "-v|--verify|--vast|-?", "-l|-vx a|-vast"},
	{tree, callpolicy.Policy{Allow: []string{"remote"}, Deny: []string{"remote remove"}}, "remote show", "remote rm|log"},
	{tree, callpolicy.Policy{DenyFlags: []string{"output", "copies"}}, "-C dir log", "log -C|log -oa|-- log --output=a"},
}

func argvs(text string) (all [][]string) {
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '|' }) {
		all = append(all, strings.Split(line, " "))
	}
	return all
}

func TestCheck(t *testing.T) {
	for _, c := range cases {
		checker := c.policy.For(c.model)
		for _, argv := range argvs(c.accepted) {
			if err := checker.Check(argv); err != nil {
				t.Errorf("%s: %q: %v", c.policy, argv, err)
			}
		}
		for _, argv := range argvs(c.refused) {
			if err := checker.Check(argv); !errors.Is(err, callpolicy.ErrRefused) {
				t.Errorf("%s: %q: got %v", c.policy, argv, err)
			}
		}
	}
}

func TestValidateRefusesEntriesThatCannotMatch(t *testing.T) {
	for _, policy := range []callpolicy.Policy{
		{Allow: []string{" "}}, {Deny: []string{"push --force"}}, {AllowFlags: []string{"--"}},
		{DenyFlags: []string{"output=a"}},
		{Deny: []string{"remote [a"}},
	} {
		if policy.Validate() == nil {
			t.Errorf("%s is valid", policy)
		}
	}
}

func TestUnmatchedNamesOnlyWhatNoCommandHas(t *testing.T) {
	policy := callpolicy.Policy{
		Allow: []string{"l*", "remote add", "* show", "x*"}, Deny: []string{"up", "remote r?", "rest"},
		AllowFlags: []string{"*", "cop*", "z*"}, DenyFlags: []string{"-o", "outfile", "quiet"},
	}
	want := []string{"--allow remote add", "--allow x*", "--deny rest", "--allow-flag z*", "--deny-flag outfile"}
	if got := policy.For(tree).Unmatched(); !slices.Equal(got, want) {
		t.Error(got)
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range cases {
		for _, argv := range argvs(c.accepted + "|" + c.refused) {
			f.Add(strings.Join(argv, " "))
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		argv := strings.Split(line, " ")
		for _, c := range cases {
			if err := c.policy.For(c.model).Check(argv); err != nil && !errors.Is(err, callpolicy.ErrRefused) {
				t.Errorf("%s: %v", c.policy, err)
			}
		}
		if slices.Contains(argv, "--exec") && (callpolicy.Policy{DenyFlags: []string{"x"}}).For(flat).Check(argv) == nil {
			t.Error("a denied flag is accepted")
		}
		if !slices.Contains(argv, "log") && (callpolicy.Policy{Allow: []string{"log"}}).For(tree).Check(argv) == nil {
			t.Error("accepted without the only allowed subcommand")
		}
	})
}
