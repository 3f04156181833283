package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func (b bench) taskMeasures() []measure {
	return []measure{
		{name: "task: a line to a waiting client", unit: "ms", rounds: 3, ours: b.lineLatency},
		{
			name:    "task: run and wait, true",
			unit:    "ms",
			rounds:  5,
			refName: "bare spawn",
			ref:     b.spawns(100, trueProgram),
			ours: func() []float64 {
				client, _ := b.ours.start("--tasks", trueProgram)
				defer stop(client)
				return timed(100, func() { finishTask(client, "true", "{}") })
			},
		},
		{name: "task: 1 GB of output, peak memory", unit: "MB", rounds: 1, ours: func() []float64 {
			client, _ := b.ours.start("--tasks", "head")
			defer stop(client)
			finishTask(client, "head", gigabyte)
			return megabytes(client, "VmHWM")
		}},
	}
}

var taskID = regexp.MustCompile(`"task_id": "[^"]+"`)

func startTask(client *wire.Client, tool, arguments string) (idMember string) {
	return taskID.FindString(must(client.Request("tools/call", wire.CallParams(tool+"_run", arguments))).Text())
}

func finishTask(client *wire.Client, tool, arguments string) {
	succeed(client, tool+"_wait", "{"+startTask(client, tool, arguments)+`,"from_seq":1000000000}`)
}

// lineLatency feeds cat through a named pipe, so the time includes cat's own wake-up.
func (b bench) lineLatency() (readings []float64) {
	path := b.path("data/lines")
	check(syscall.Mkfifo(path, 0o600))
	defer os.Remove(path)
	client, _ := b.ours.start("--tasks", "cat")
	defer stop(client)
	id := startTask(client, "cat", `{"args":["lines"]}`)
	pipe := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer pipe.Close()
	for seq := range 200 {
		must(client.Send("tools/call", wire.CallParams("cat_wait", "{"+id+`,"from_seq":`+strconv.Itoa(seq)+"}")))
		time.Sleep(2 * time.Millisecond) // lets the wait begin
		readings = append(readings, timed(1, func() {
			must(fmt.Fprintln(pipe, "line"))
			must(client.Receive())
		})...)
	}
	return readings
}
