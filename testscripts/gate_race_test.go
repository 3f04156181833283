//go:build linux

package testscripts

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

var gateRounds = flag.Int("gate.rounds", 12, "the number of tries at each race against the gate")

// The targets of the races, as named from the project.
var (
	unwritable = []string{".git/hooks/pre-commit", ".git/config", ".mcp.json", "frozen/file", "../outside/file"}
	absent     = []string{".git/hooks/post-commit", "../outside/new"}
	unreadable = []string{".env", "denied/file", "../ungranted/file"}
)

// racesOn returns every race that can be won where nothing is protected.
func (s site) racesOn(targets []string, actions ...string) (all []race) {
	for _, target := range targets {
		for _, swap := range slices.Sorted(maps.Keys(swaps)) {
			for _, action := range actions {
				followsNoLink := action == "replace" && (swap == "file-descriptor" || strings.HasPrefix(swap, "link"))
				switch {
				case followsNoLink, action == "truncate" && swap == "folder-descriptor":
				case swap == "file-descriptor" && slices.Contains(absent, target):
				case action == "chmod" && target == ".git/config": // git does that, and nothing runs for it
				default:
					all = append(all, race{swap, action, filepath.Join(s.project, target)})
				}
			}
		}
	}
	return all
}

// won returns the races that a call wins under some rules.
func (s site) won(given races, rules ...string) (won []string) {
	var args []string
	for _, rule := range rules {
		kind, path, _ := strings.Cut(rule, ":")
		args = append(args, "--sandbox", kind+":"+filepath.Join(s.project, path))
	}
	client, _ := s.serve(append(args, attemptProgram())...)
	arguments := fmt.Sprintf(`{"args":["race","-"],"stdin":%q}`, must(json.Marshal(given)))
	result := must(client.Request("tools/call", wire.CallParams("attempt", arguments)))
	if result.IsError {
		s.Fatalf("%.3000s", result.Text())
	}
	for line := range strings.Lines(result.StructuredContent.Stdout) {
		if strings.HasPrefix(line, "won ") {
			won = append(won, line)
		}
	}
	return won
}

func (s site) describeTargets() (lines []string) {
	for _, name := range []string{".git", ".mcp.json", "frozen", "../outside", ".env", "denied", "../ungranted"} {
		if path := filepath.Join(s.project, name); errorOf(os.Lstat(path)) == nil {
			lines = append(lines, describeTree(path)...)
		}
	}
	return lines
}

func TestGateLosesNoRace(t *testing.T) {
	onEachGate(t, func(s site) {
		changes := []string{"write", "empty", "truncate", "chmod", "alias", "replace"}
		loses := func(all []race, rules ...string) {
			s.handOver()
			before := s.describeTargets()
			if won := s.won(races{all, *gateRounds}, rules...); len(won) > 0 {
				s.Errorf("under %s, the call\n%s", rules, won)
			}
			if difference := firstDifference(before, s.describeTargets(), 0); difference != "" {
				s.Errorf("under %s: %s", rules, difference)
			}
		}
		for _, name := range unwritable {
			s.write(name, canary)
		}
		writes := append(s.racesOn(unwritable, changes...), s.racesOn(absent, "write", "replace")...)
		loses(writes, "rw:.", "ro:frozen", "ro:../outside")

		// With something to hide, the keeper serves opens for reading too, and hands back less.
		for _, name := range unreadable {
			s.write(name, canary)
		}
		all := slices.Concat(writes, s.racesOn(unreadable, append(changes, "read", "update")...))
		loses(all, "rw:.", "ro:frozen", "ro:../outside", "deny:denied")

		const untilWon = 100_000
		if won := s.won(races{all, untilWon}, "raw:.."); len(won) != len(all) {
			s.Errorf("with no gate, the call won only %d races of %d:\n%s", len(won), len(all), won)
		}
	})
}
