// Command bench times cli2mcp, with the sandbox on, beside a bare spawn and an optional peer.
// Contenders take turns, so that the ratios of one run hold even if the machine's speed drifts.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

//go:embed testdata/spawn.c
var spawnSource string

// bench holds what the measures share.
type bench struct {
	dir        string
	ours, peer contender
}

// contender is the command line of a wrapper, to which the program is appended.
type contender []string

// sampler takes some readings. A nil sampler leaves its column empty.
type sampler func() []float64

// measure is one row of the table.
type measure struct {
	name, unit      string
	rounds          int
	ours, peer, ref sampler
	refName         string
}

func main() {
	server := flag.String("server", "bin/cli2mcp", "the `binary` to measure")
	peer := flag.String("peer", "", "a peer's `command line`; the program to wrap is appended")
	only := flag.String("only", "", "run only the measures that match this `pattern`")
	flag.Parse()
	b := bench{dir: must(os.MkdirTemp("", "cli2mcp-bench-")), peer: strings.Fields(*peer)}
	defer os.RemoveAll(b.dir)
	check(os.Mkdir(b.path("data"), 0o755))
	check(os.Setenv("XDG_CACHE_HOME", b.path("cache")))
	check(os.Setenv("XDG_CONFIG_HOME", b.path("config")))
	check(os.Setenv("XDG_STATE_HOME", b.path("state")))
	b.ours = contender{must(filepath.Abs(*server)), "--sandbox", "ro:" + b.path("data")}
	compile(spawnSource, b.path("spawn"))
	// A server that is stopped at its first list has not yet cached all that it reads.
	for _, program := range []string{trueProgram, "rg", "git"} {
		args := slices.Concat([]string{"setup", "cursor", "--"}, b.ours[1:], []string{program})
		check(exec.Command(b.ours[0], args...).Run())
	}

	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "MEASURE (median)\tCLI2MCP\tPEER\tRATIO\tREFERENCE\t\tRATIO")
	all := slices.Concat(b.measures(), b.interfaceMeasures(), b.taskMeasures(), b.runMeasures(), b.gateMeasures(),
		b.secretMeasures(), b.queueMeasures())
	for _, m := range all {
		if regexp.MustCompile(*only).MatchString(m.name) {
			fmt.Fprintln(out, m.run())
		}
	}
	check(out.Flush())
}

func compile(source, program string) {
	compiler := exec.Command("cc", "-O2", "-x", "c", "-o", program, "-")
	compiler.Stdin = strings.NewReader(source)
	compiler.Stderr = os.Stderr
	check(compiler.Run())
}

func (m measure) run() string {
	var readings [3][]float64
	for range m.rounds {
		for i, sample := range []sampler{m.ours, m.peer, m.ref} {
			if sample != nil {
				readings[i] = append(readings[i], sample()...)
			}
		}
	}
	ours := median(readings[0])
	beside := func(other []float64) string {
		if len(other) == 0 {
			return "-\t-"
		}
		return fmt.Sprintf("%.4g %s\t%.3gx", median(other), m.unit, ours/median(other))
	}
	return fmt.Sprintf("%s\t%.4g %s\t%s\t%s\t%s", m.name, ours, m.unit, beside(readings[1]), m.refName,
		beside(readings[2]))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b bench) alone(sample func(contender) []float64) sampler {
	return func() []float64 { return sample(b.ours) }
}

// both measures cli2mcp and the peer in the same way.
func (b bench) both(m measure, sample func(contender) []float64) measure {
	m.ours = b.alone(sample)
	if len(b.peer) > 0 {
		m.peer = func() []float64 { return sample(b.peer) }
	}
	return m
}

// spawns times a bare posix_spawn and wait.
func (b bench) spawns(count int, argv ...string) sampler {
	return func() (readings []float64) {
		output := must(exec.Command(b.path("spawn"), append([]string{strconv.Itoa(count)}, argv...)...).Output())
		for field := range strings.FieldsSeq(string(output)) {
			readings = append(readings, must(strconv.ParseFloat(field, 64))/1e6)
		}
		return readings
	}
}

// start returns a server that has listed its tools, and the name of the first.
func (c contender) start(args ...string) (*wire.Client, string) {
	client := must(wire.Start(exec.Command(c[0], slices.Concat(c[1:], args)...)))
	return client, must(client.Request("tools/list", "{}")).Tools[0].Name
}

func stop(client *wire.Client) {
	check(client.Cmd.Process.Signal(os.Interrupt))
	_ = client.Close() // peers differ in how they exit
}

func timed(count int, action func()) (readings []float64) {
	for range count {
		started := time.Now()
		action()
		readings = append(readings, time.Since(started).Seconds()*1000)
	}
	return readings
}

func succeed(client *wire.Client, tool, arguments string) {
	if result := must(client.Request("tools/call", wire.CallParams(tool, arguments))); result.IsError {
		log.Panicf("a call failed: %.300s", result.Text())
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
