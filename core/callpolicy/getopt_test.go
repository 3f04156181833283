//go:build linux

package callpolicy_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

// Few letters, so that names, bundles and abbreviations often collide.
var (
	letters   = []string{"a", "b", "c", "d", "e"}
	longNames = []string{"ab", "abc", "abd", "bad", "be", "cab", "cede", "dab", "dead", "ebb"}
	arities   = []spec.Arity{spec.NoValue, spec.RequiredValue, spec.OptionalValue} // in the order of has_arg
)

// program is an option table, as getopt.c and as help give it, and a policy for it.
type program struct {
	table  []string
	model  spec.Command
	policy callpolicy.Policy
	// refused has a bit for each option of the table that must never be set.
	refused uint64
}

func drawProgram(t *rapid.T) (p program) {
	shorts := rapid.Permutation(letters).Draw(t, "letters")
	longs := rapid.Permutation(longNames).Draw(t, "names")
	byAllowing := rapid.Bool().Draw(t, "allow")
	for i := range rapid.IntRange(2, len(letters)).Draw(t, "options") {
		names := rapid.SampledFrom([][]string{
			{"-" + shorts[i], "--" + longs[i]},
			{"--" + longs[i]},
			{"-" + shorts[i]},
		}).Draw(t, "spellings")
		hasArg := rapid.IntRange(0, 2).Draw(t, "has_arg")
		spelled := func(name string) string {
			if slices.Contains(names, name) {
				return strings.TrimLeft(name, "-")
			}
			return "."
		}
		p.table = append(p.table, fmt.Sprintf("%s:%s:%d", spelled("-"+shorts[i]), spelled("--"+longs[i]), hasArg))
		named := i == 0 || i > 1 && rapid.Bool().Draw(t, "named")
		if named != byAllowing {
			p.refused |= 1 << i
		}
		entry := rapid.SampledFrom(names).Draw(t, "entry")
		if named {
			entry = rapid.SampledFrom([]string{entry, spelled(entry)}).Draw(t, "dashes")
			if byAllowing {
				p.policy.AllowFlags = append(p.policy.AllowFlags, entry)
			} else {
				p.policy.DenyFlags = append(p.policy.DenyFlags, entry)
			}
		}
		// Help may leave out a flag that the policy names, or be wrong about a value.
		switch fault := rapid.IntRange(0, 5).Draw(t, "fault"); {
		case fault == 4 && named && len(names) == 1:
			continue
		case fault == 5 && len(names[0]) > 2:
			hasArg = (hasArg + 1) % len(arities)
		}
		p.model.Options = append(p.model.Options, spec.Option{Names: names, Value: arities[hasArg]})
	}
	return p
}

func randomWord(r *rand.Rand, p program) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	option := strings.Split(pick(p.table...), ":")
	letter := cmp.Or(strings.Trim(option[0], "."), pick(letters...))
	long := cmp.Or(strings.Trim(option[1], "."), pick(longNames...))
	value := pick("", "", "", "=x", "=")
	return pick("--", pick("x", "-", ""), "-"+letter, "-"+letter+pick(letters...)+pick("", "x", pick(letters...)),
		"--"+long+value,
		pick("-", "--")+long[:1+r.IntN(len(long))]+value, pick("-", "--")+letter+value)
}

func TestNoAcceptedArgvSetsARefusedFlag(t *testing.T) {
	oracle := filepath.Join(t.TempDir(), "getopt")
	if output, err := exec.Command("cc", "-o", oracle, "testdata/getopt.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, function := range []string{"long", "long_only"} {
		t.Run(function, func(t *testing.T) {
			var total, harmful, useful int
			rapid.Check(t, func(t *rapid.T) {
				p := drawProgram(t)
				r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "argvs"), 0))
				argvs := make([][]string, 600)
				input := new(strings.Builder)
				for i := range argvs {
					for range 1 + r.IntN(4) {
						argvs[i] = append(argvs[i], randomWord(r, p))
					}
					input.WriteString(strings.Join(argvs[i], "\t") + "\t\n")
				}
				cmd := exec.Command(oracle, append([]string{function}, p.table...)...)
				cmd.Stdin = strings.NewReader(input.String())
				output, err := cmd.Output()
				masks := strings.Fields(string(output))
				if err != nil || len(masks) != len(argvs) {
					t.Fatalf("%d answers: %v", len(masks), err)
				}
				checker := p.policy.For(&p.model)
				for i, argv := range argvs {
					set, _ := strconv.ParseUint(masks[i], 10, 64)
					switch accepted := checker.Check(argv) == nil; {
					case accepted && set&p.refused != 0:
						t.Fatalf("%q is accepted under %s\ntable %v\nhelp %v", argv, p.policy, p.table, p.model.Options)
					case set&p.refused != 0:
						harmful++
					case accepted && set != 0:
						useful++
					}
				}
				total += len(argvs)
			})
			t.Logf("of %d argvs, %d set a refused flag; %d set only others and were accepted", total, harmful, useful)
			if min(harmful, useful) < total/20 {
				t.Error("too few to show anything")
			}
		})
	}
}
