package manpage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(text string, path ...string) sdk.Reply {
	return Parse(sdk.Request{Kind: sdk.Manual, Name: "kiln", Path: path, Input: text})
}

// outline gives a line for the summary, each option and each subcommand.
func outline(command spec.Command) []string {
	lines := []string{command.Summary}
	for _, o := range command.Options {
		line := strings.Join(o.Names, ",") + " " + string(o.Value)
		if o.Inherited {
			line += " inherited"
		}
		lines = append(lines, line+": "+o.Description)
	}
	for _, sub := range command.Subcommands {
		lines = append(lines, sub.Name+": "+sub.Summary)
	}
	return lines
}

var styles = []struct {
	file string
	path []string
	want []string
}{
	{"asciidoc.1", []string{"fire"}, []string{
		"Fire the loaded shelves",
		"-n,--max-count required: Fire at most that many of the potter's shelves.",
		"--potter required: Choose shelves by who made them.",
		"--glazer required: Choose shelves by who made them.",
		"-N none: Open the vent.",
		"--vent none: Open the vent.",
		"--cone optional: One of these:",
	}},
	{"pod.1", nil, []string{
		"heat pots",
		"-log required: Write the LOG there.",
		"-quick none: Set the pace.",
		"-slow none: Set the pace.",
		"-I required: Search for programmes there.",
	}},
	{"cobra.1", []string{"shelf"}, []string{
		"Manage shelves",
		"-a,--all none: Every shelf",
		"-o,--output required: The output's format",
		"--label,-l required: Label it",
		"--dry none inherited: Change nothing",
		"add: Add a shelf",
	}},
	{"hand.1", nil, []string{
		"heat pots",
		"-q,--quiet,--silent none: say nothing",
		"-t,--heat required: how hot",
		"--soak required: hold the heat",
		"--cool none: cool down afterwards",
		"load: Load a shelf.",
		"unload: Empty the kiln.",
	}},
	{"mdoc.1", nil, []string{
		"heat pots",
		"-q,--quiet none: Keep kiln silent, as true(1) is.",
		"-t required: How hot.",
		"-L required: Where to load.",
		"--cone required: Which cone.",
		"-v none: ",
	}},
	{"printed.txt", nil, []string{
		"Heats pots.",
		"--shelves required: The shelves that are to be fired, each of them loaded before.",
		"--vent none: Open the vent.",
		"--no-vent none: Open the vent.",
		"-q none: say nothing",
		"-t,--heat required: how hot",
		"fire: ",
		"load-shelf: ",
	}},
}

func TestStyles(t *testing.T) {
	for _, style := range styles {
		got := outline(parse(fixture(t, style.file), style.path...).Command)
		if !slices.Equal(got, style.want) {
			t.Errorf("%s: got\n%s\nwant\n%s", style.file, strings.Join(got, "\n"), strings.Join(style.want, "\n"))
		}
	}
}

func TestTheSynopsisDecidesWhatIsASubcommand(t *testing.T) {
	for synopsis, want := range map[string]bool{
		"kiln fire [-q]":               true,
		`\fIkiln\fR \fIfire\fR`:        true,
		"kiln [ -C dir ] fire shelf":   true,
		"kiln-fire [-q]":               false,
		"kiln fire-all":                false,
		"kiln shelf fire":              false,
		"$HOME/.config/kiln/fire.conf": false,
	} {
		page := ".SH NAME\nkiln-fire - heat\n.SH SYNOPSIS\n" + synopsis + "\n"
		if got := parse(page, "fire").Confidence > 0; got != want {
			t.Errorf("%q: taken is %v", synopsis, got)
		}
	}
}

func TestListedCommandsCountIfTheSynopsisShowsThem(t *testing.T) {
	page := ".SH NAME\nkiln - heat\n.SH SYNOPSIS\nkiln (load | empty)\n.SH COMMANDS\n" +
		".TP\n.I load\nLoad it.\n.TP\n.I quit\nLeave the prompt.\n"
	if got := outline(parse(page).Command); !slices.Equal(got, []string{"heat", "load: Load it."}) {
		t.Errorf("got %q", got)
	}
}

func TestAValueShownAfterEqualsIsJoinedSo(t *testing.T) {
	for _, o := range parse(fixture(t, "asciidoc.1"), "fire").Command.Options {
		if o.Names[0] == "--potter" && o.Join == spec.JoinEquals {
			return
		}
	}
	t.Error("--potter is not joined with =")
}

func TestOtherKindsAreDeclined(t *testing.T) {
	if reply := Parse(sdk.Request{Kind: sdk.Help, Name: "kiln", Input: fixture(t, "printed.txt")}); reply.Confidence != 0 {
		t.Errorf("got %+v", reply)
	}
}
