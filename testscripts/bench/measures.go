package main

import (
	"log"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

const (
	trueProgram = "/usr/bin/true"
	gigabyte    = `{"args":["-c","1000000000","/dev/zero"]}`
)

func (b bench) measures() []measure {
	bare := b.spawns(100, trueProgram)
	return append([]measure{
		b.both(measure{
			name:    "call round trip, true",
			unit:    "ms",
			rounds:  10,
			ref:     bare,
			refName: "bare spawn",
		}, roundTrips(100, "{}", trueProgram)),
		b.strictest(),
		b.both(measure{name: "calls a second, 16 in flight", unit: "/s", rounds: 5}, throughput),
		b.both(measure{name: "call with 1 MB of stdin, wc", unit: "ms", rounds: 5},
			roundTrips(10, `{"args":["-c"],"stdin":"`+strings.Repeat(`some words here\n`, 1<<16)+`"}`, "wc")),
		b.both(measure{
			name:   "call with 35 KB of output, seq",
			unit:   "ms",
			rounds: 5,
		}, roundTrips(50, `{"args":["7000"]}`, "seq")),
		b.both(measure{name: "warm start to tools/list, rg", unit: "ms", rounds: 15}, startUp("rg")),
		{
			name:    "warm start to tools/list, git",
			unit:    "ms",
			rounds:  15,
			ours:    b.alone(startUp("git")),
			refName: "the same for rg",
			ref:     b.alone(startUp("rg")),
		},
		b.both(measure{name: "memory when ready, rg", unit: "MB", rounds: 3}, func(c contender) []float64 {
			client, _ := c.start("rg")
			defer stop(client)
			return megabytes(client, "VmRSS")
		}),
		b.both(measure{name: "first start to tools/list, rg", unit: "ms", rounds: 11}, b.firstStart("rg")),
		{
			name: "1 GB of output", unit: "ms", rounds: 3, ours: b.alone(roundTrips(1, gigabyte, "head")),
			refName: "pipe to cat", ref: b.spawns(1, "sh", "-c", "head -c 1000000000 /dev/zero | cat >/dev/null"),
		},
		{name: "1 GB of output, peak memory", unit: "MB", rounds: 1, ours: func() []float64 {
			client, tool := b.ours.start("head")
			defer stop(client)
			succeed(client, tool, gigabyte)
			return megabytes(client, "VmHWM")
		}},
	}, b.compilerMeasures()...)
}

// strictest uses every kind of rule and limit at once, beside bubblewrap if that is installed.
func (b bench) strictest() measure {
	for _, dir := range []string{"project/.git/hooks", "project/secrets"} {
		check(os.MkdirAll(b.path(dir), 0o755))
	}
	check(os.WriteFile(b.path("project/.git/config"), nil, 0o644))
	m := measure{name: "call round trip, strictest policy", unit: "ms", rounds: 10, ours: b.alone(roundTrips(100, "{}",
		"--strict", "--cwd", b.path("project"), "--sandbox", "deny:"+b.path("project/secrets"),
		"--sandbox", "net:example.com:443",
		"--max-memory", "1GB", "--max-cpu", "10s", "--deny-flag", "version",
		"--audit-log", b.path("audit.log"), trueProgram))}
	if _, err := exec.LookPath("bwrap"); err == nil {
		m.refName = "bwrap --unshare-all"
		m.ref = b.spawns(40, "bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", trueProgram)
	}
	return m
}

func roundTrips(count int, arguments string, args ...string) func(contender) []float64 {
	return func(c contender) []float64 {
		client, tool := c.start(args...)
		defer stop(client)
		call := func() { succeed(client, tool, arguments) }
		timed(count/4, call) // lets a JIT warm up
		return timed(count, call)
	}
}

func throughput(c contender) []float64 {
	const inFlight, total = 16, 600
	client, tool := c.start(trueProgram)
	defer stop(client)
	started := time.Now()
	for i := range total + inFlight {
		if i >= inFlight {
			if message := must(client.Receive()); message.Error != nil || message.Result.IsError {
				log.Panicf("a call failed: %s", client.LastLine)
			}
		}
		if i < total {
			must(client.Send("tools/call", wire.CallParams(tool, "{}")))
		}
	}
	return []float64{total / time.Since(started).Seconds()}
}

// startUp times a start that follows another.
func startUp(args ...string) func(contender) []float64 {
	return func(c contender) []float64 {
		timeToList(c, args...)
		return timeToList(c, args...)
	}
}

// firstStart times a start with nothing cached.
func (b bench) firstStart(args ...string) func(contender) []float64 {
	return func(c contender) []float64 {
		check(os.RemoveAll(b.path("cache")))
		return timeToList(c, args...)
	}
}

func timeToList(c contender, args ...string) []float64 {
	var client *wire.Client
	defer func() { stop(client) }()
	return timed(1, func() { client, _ = c.start(args...) })
}

func megabytes(client *wire.Client, field string) []float64 {
	return []float64{float64(must(client.Status(field))) * 1024 / 1e6}
}
