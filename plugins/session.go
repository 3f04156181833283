package plugins

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// Reading is the winning reply to a request. With Confidence 0, no plugin claimed the input.
type Reading struct {
	sdk.Reply
	Plugin string
}

// Session keeps a set of plugins loaded for several batches of requests.
type Session struct {
	ctx      context.Context
	children []*child
	failed   func(Plugin, error)
}

// Start loads plugins in the background. Earlier ones win ties. One that misbehaves is reported
// to failed, once, and is asked no more.
func Start(ctx context.Context, plugins []Plugin, failed func(Plugin, error)) *Session {
	s := &Session{ctx: ctx, failed: failed}
	for _, plugin := range plugins {
		s.children = append(s.children, startChild(ctx, plugin))
	}
	return s
}

// Close ends the plugins' processes.
func (s *Session) Close() {
	for _, c := range s.children {
		c.close()
	}
}

// Parse puts every request to every plugin.
func (s *Session) Parse(requests []sdk.Request) []Reading {
	encoded := make([]json.RawMessage, len(requests))
	for i, request := range requests {
		request.ABI = sdk.ABI
		encoded[i], _ = json.Marshal(request) // it holds only strings and numbers
	}
	return s.parse(encoded)
}

func (s *Session) parse(requests []json.RawMessage) []Reading {
	readings := make([]Reading, len(requests))
	if len(requests) == 0 {
		return readings
	}
	replies, errs := make([][]sdk.Reply, len(s.children)), make([]error, len(s.children))
	var asking sync.WaitGroup
	for i, c := range s.children {
		asking.Go(func() { replies[i], errs[i] = c.ask(requests) })
	}
	asking.Wait()
	var working []*child
	for i, c := range s.children {
		if errs[i] != nil {
			if c.close(); s.ctx.Err() == nil {
				s.failed(c.plugin, errs[i])
			}
			continue
		}
		working = append(working, c)
		for j, reply := range replies[i] {
			if reply.Confidence > readings[j].Confidence {
				readings[j] = Reading{reply, c.plugin.Name}
			}
		}
	}
	s.children = working
	return readings
}
