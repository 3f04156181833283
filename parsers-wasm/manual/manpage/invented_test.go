package manpage

import (
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

func manualOf(synopsis, options string) string {
	return ".TH KILN 1\n.SH NAME\nkiln \\- fire pots\n.SH SYNOPSIS\n.nf\n" + synopsis + "\n.fi\n.SH OPTIONS\n" + options
}

func entry(term, description string) string { return ".TP\n" + term + "\n" + description + "\n" }

// flagsOf gives each flag's last spelling, with "=" if it needs a value, and then each subcommand's.
func flagsOf(command spec.Command) string {
	var words []string
	for _, option := range command.Options {
		word := option.Names[len(option.Names)-1]
		if option.Value == spec.RequiredValue {
			word += "="
		}
		words = append(words, word)
	}
	for _, sub := range command.Subcommands {
		words = append(words, sub.Name+"("+flagsOf(sub)+")")
	}
	return strings.Join(words, " ")
}

func TestNothingIsInvented(t *testing.T) {
	slow := entry("--slow", "Take longer.")
	for name, c := range map[string]struct{ synopsis, options, want string }{
		"an example as a term": {"kiln [options]", slow + entry("--glaze -all,matt", "Only matt."), "--slow"},
		"another system": {
			"kiln [--versions] [options]",
			entry("--slow", "[Unix and VMS] Take longer.") + entry("--versions", "[VMS] Keep versions."),
			"--slow",
		},
		"another system's section": {
			"kiln [options]", slow + ".SH EXTRA OPTIONS FOR MACOS\n" + entry("--dock", "Show an icon."), "--slow",
		},
		"another name": {
			"kiln [options]",
			".SS Ovens\nWhen invoked via an oven symlink, there is more:\n" + entry("--bake", "Bake.") + ".SS Pace\n" + slow,
			"--slow",
		},
		"an attached value": {"kiln [-wK]", entry("-w[abK]", "Watch."), "-w"},
		"a switch": {
			"kiln [-a | --all] pot", entry("-a, --all", "List what is on the specified shelves."), "--all",
		},
		"a negation": {"kiln [options]", entry("--no-glaze", "Omit the specified coat."), "--no-glaze"},
		"a typo": {
			"kiln load <pot>\nkiln dismntle <pot>\nkiln fire <pot>",
			"Use dismantle last: dismantle cools, and dismantle is slow.\n",
			"load() dismantle() fire()",
		},
	} {
		if got := flagsOf(parse(manualOf(c.synopsis, c.options)).Command); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAGroupHandsDownItsSubcommandsFlags(t *testing.T) {
	manual := manualOf(
		"kiln shelf [--quiet] add [-f] <pot>\nkiln shelf sweep [--dry] <pot>\nkiln shelf count <pot>",
		entry("--quiet", "Say less.")+entry("-f, --force", "Push.")+entry("--dry", "Pretend.")+
			entry("--room", "Which."))
	const want = "--quiet --room add(--force) sweep(--dry) count()"
	if got := flagsOf(parse(manual, "shelf").Command); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASiblingsPlaceForACommandGivesNoSubcommands(t *testing.T) {
	manual := manualOf("kiln shelf add <pot>\nkiln shelf each <command>", entry("--quiet", "Say less.")) +
		".SH COMMANDS\n" + entry("each", "Run a command for each.") + entry("sweep", "Sweep.")
	if got := flagsOf(parse(manual, "shelf", "add").Command); got != "--quiet" {
		t.Errorf("got %q", got)
	}
}

func TestFlagsGoToTheSubcommandsThatAManualNames(t *testing.T) {
	const forms = "kiln shelf add [-f] <pot>\nkiln shelf sweep <pot>\nkiln shelf count <pot>"
	const programForms = "kiln add <pot>\nkiln sweep <pot>\nkiln count <pot>"
	for name, c := range map[string]struct{ path, synopsis, options, want string }{
		"in a description": {
			"shelf", forms,
			entry("-f", "Push.") + entry("--top", `With \fBadd\fR, sweep nothing. See \fBcount\fR.`),
			"add(-f --top) sweep() count()",
		},
		"none, where the group has no place for a flag": {
			"shelf", forms, entry("-f", "Push.") + entry("--room", "Which."), "add(-f) sweep() count()",
		},
		"none, where several have a place for any": {
			"shelf", "kiln shelf add [options]\nkiln shelf count <pot>\nkiln shelf sweep [options]",
			entry("--room", "Which."), "add() count() sweep()",
		},
		"in a subheading": {
			"", programForms,
			entry("--quiet", "Say less.") + ".SS kiln sweep\n" + entry("--dry", "Pretend.") +
				".SS How to add\n" + entry("--room", "Which."),
			"--quiet --room add() sweep(--dry) count()",
		},
		"in a program's description": {
			"", programForms, entry("--all", `List more. This is only for \fBcount\fR.`), "add() sweep() count(--all)",
		},
	} {
		reply := parse(manualOf(c.synopsis, c.options), strings.Fields(c.path)...)
		if got := flagsOf(reply.Command); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASynonymInProseIsASpelling(t *testing.T) {
	options := entry("--slow", "Take longer. --gentle is a synonym of --slow. --hot is a synonym of --unlisted.") +
		entry("--cone <n>", "How hot. --low is an alias for --cone 6.")
	command := parse(manualOf("kiln [options]", options)).Command
	if got := flagsOf(command); got != "--gentle --cone=" || command.Options[0].Names[0] != "--slow" {
		t.Errorf("got %+v", command.Options)
	}
}

func TestAGroupsPrintedManualGivesASubcommandOnlyItsOwnFlags(t *testing.T) {
	const page = `KILN-SHELF(1)        Kiln Manual        KILN-SHELF(1)

NAME
       kiln-shelf - manage the shelves

SYNOPSIS
       kiln shelf add [--top] <pot>
       kiln shelf sweep [--dry]

OPTIONS
       --top
           Put it on top.

       --dry
           Pretend.
`
	if got := flagsOf(parse(page, "shelf", "add").Command); got != "--top" {
		t.Errorf("got %q", got)
	}
}
