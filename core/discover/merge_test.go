package discover

import (
	"reflect"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// findingWith reads each flag as its spellings, and a final "=" as a required value.
func findingWith(kind Kind, origin string, flags ...string) Finding {
	finding := Finding{Kind: kind, Origin: origin}
	for _, flag := range flags {
		names, hasValue := strings.CutSuffix(flag, "=")
		option := spec.Option{Names: strings.Fields(names), Value: spec.NoValue}
		if hasValue {
			option.Value = spec.RequiredValue
		}
		finding.Command.Options = append(finding.Command.Options, option)
	}
	return finding
}

func TestHelpWinsAndATableSettlesValues(t *testing.T) {
	merged := Merge(
		findingWith(FromTable, "table", "--jobs=", "--hidden"),
		findingWith(FromManual, "manual", "-q --quiet=", "--oneline"),
		findingWith(FromHelp, "help", "--quiet", "--jobs"),
	)
	want := findingWith(FromHelp, "", "--quiet -q", "--jobs=", "--oneline", "--hidden").Command.Options
	if !reflect.DeepEqual(merged.Command.Options, want) {
		t.Errorf("got %+v, want %+v", merged.Command.Options, want)
	}
	origins := Origins{
		"help":   {"--quiet", "--jobs"},
		"manual": {"-q", "--oneline"},
		"table":  {"the value of --jobs", "--hidden"},
	}
	if !reflect.DeepEqual(merged.Origins, origins) {
		t.Errorf("got %v, want %v", merged.Origins, origins)
	}
}

func TestAManualAddsNoWayToADeniedFlag(t *testing.T) {
	merged := Merge(
		findingWith(FromHelp, "help", "-f --force", "--fo", "-x"),
		findingWith(FromManual, "manual", "--forc", "-f --yes", "-x --exec=", "--oneline"),
	)
	page := (&helpSource{Query: &Query{}}).record(merged)
	accepts := func(word string, deny ...string) bool {
		command := page.withoutDoubtful(deny).Command
		return callpolicy.Policy{DenyFlags: deny}.For(&command).Check([]string{word}) == nil
	}
	for word, want := range map[string]bool{
		"--oneline": true, "--fo": true, "--forc": false, "--yes": false, "--exec=a": false,
	} {
		if accepts(word, "force", "x") != want {
			t.Errorf("%s: accepted should be %v", word, want)
		}
		if !accepts(word, "other") {
			t.Errorf("%s is refused though another flag is denied", word)
		}
	}
}
