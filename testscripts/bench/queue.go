package main

import (
	"os"

	"github.com/cli2mcp/cli2mcp/testscripts/natsd"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func (b bench) queueMeasures() []measure {
	roundTrips := func(client *wire.Client) []float64 {
		return timed(200, func() { finishTask(client, "true", "{}") })
	}
	status := func(client *wire.Client) []float64 {
		id := "{" + startTask(client, "true", "{}")
		succeed(client, "true_wait", id+`,"from_seq":1000000000}`)
		return timed(200, func() { succeed(client, "true_status", id+"}") })
	}
	list := func(client *wire.Client) []float64 {
		return timed(100, func() { succeed(client, "true_list", "{}") })
	}
	return []measure{{
		name: "queue: run and wait, true", unit: "ms", rounds: 5, ours: b.withQueue(0, roundTrips),
		refName: "in the process", ref: func() []float64 {
			client, _ := b.ours.start("--tasks", trueProgram)
			defer stop(client)
			return roundTrips(client)
		},
	}, {
		name: "queue: status, 10,000 stored", unit: "ms", rounds: 1, ours: b.withQueue(10_000, status),
		refName: "200 stored", ref: b.withQueue(200, status),
	}, {
		name: "queue: first page of the list, 10,000 stored", unit: "ms", rounds: 1, ours: b.withQueue(10_000, list),
		refName: "200 stored", ref: b.withQueue(200, list),
	}}
}

// withQueue samples a replica that starts after another has run so many tasks.
func (b bench) withQueue(stored int, sample func(*wire.Client) []float64) sampler {
	return func() []float64 {
		nats := natsd.Server{Dir: must(os.MkdirTemp(b.dir, "nats"))}
		check(nats.Start())
		defer nats.Kill()
		earlier, _ := b.ours.start("--queue", nats.URL(), "--tasks", trueProgram)
		for range stored {
			finishTask(earlier, "true", "{}")
		}
		stop(earlier)
		client, _ := b.ours.start("--queue", nats.URL(), "--tasks", trueProgram)
		defer stop(client)
		return sample(client)
	}
}
