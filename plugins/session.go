package plugins

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/textfile"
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
	// asked counts the input so far, to judge when compiling pays.
	asked int
	// kept and commands count the readings so far, which together make one program's model.
	kept     textfile.Size
	commands int
	// options counts those of each command read so far, by its path.
	options map[string]int
}

// Start loads plugins in the background. Earlier ones win ties. One that misbehaves is reported
// to failed, once, and is asked no more.
func Start(ctx context.Context, plugins []Plugin, failed func(Plugin, error)) *Session {
	s := &Session{ctx: ctx, failed: failed, options: map[string]int{}}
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

// Parse puts every request to every plugin. A plugin fails if its reply would take the session's
// readings past MaxModel.
func (s *Session) Parse(requests []sdk.Request) []Reading {
	for _, request := range requests {
		s.asked += len(request.Input) + base64.StdEncoding.EncodedLen(len(request.Data)) + startCost
	}
	readings := make([]Reading, len(requests))
	for i := 0; i < len(requests) && len(s.children) > 0; i++ {
		readings[i] = s.parse(requests[i])
	}
	return readings
}

// bestReply holds the best reply to one request. Replies are read under its lock, so that memory
// does not grow with the number of plugins.
type bestReply struct {
	sync.Mutex
	best Reading
	size textfile.Size
	// inherited counts the options of the commands above the one that is asked about.
	inherited int
	// rank is the place of the best reply's plugin in the session.
	rank int
}

func (s *Session) parse(request sdk.Request) Reading {
	request.ABI = sdk.ABI
	encoded, _ := json.Marshal(request) // it holds only strings and numbers
	var replies bestReply
	for depth := range request.Path {
		replies.inherited += s.options[strings.Join(request.Path[:depth], " ")]
	}
	errs := make([]error, len(s.children))
	var asking sync.WaitGroup
	for rank := range s.children {
		asking.Go(func() { errs[rank] = s.askPlugin(&replies, rank, encoded) })
	}
	asking.Wait()
	s.dropFailed(errs)
	s.kept = s.kept.Plus(replies.size)
	s.commands += countSubcommands(&replies.best.Command)
	s.options[strings.Join(request.Path, " ")] += len(replies.best.Command.Options)
	return replies.best
}

// askPlugin asks one plugin, and keeps its reply if that is the best so far.
func (s *Session) askPlugin(replies *bestReply, rank int, request []byte) error {
	c := s.children[rank]
	header, err := c.ask(request, s.asked > compileThreshold)
	if err != nil {
		return err
	}
	replies.Lock()
	defer replies.Unlock()
	data, err := c.read(header)
	if err != nil {
		return err
	}
	reply, size, err := decodeReply(data)
	if err != nil {
		return err
	}
	best := replies.best.Confidence
	if reply.Confidence < best || reply.Confidence == best && rank >= replies.rank {
		return nil
	}
	if err := s.kept.Plus(size).Within(MaxModel); err != nil {
		return fmt.Errorf("the replies for one program hold %w", err)
	}
	if s.commands+countSubcommands(&reply.Command) > maxCommands {
		return fmt.Errorf("the replies for one program hold more than the limit of %d subcommands", maxCommands)
	}
	if err := checkInherited(&reply.Command, replies.inherited); err != nil {
		return fmt.Errorf("the replies for one program hold %w", err)
	}
	replies.best = Reading{reply, c.plugin.Name}
	replies.size = size
	replies.rank = rank
	return nil
}

// dropFailed reports and ends each child whose place in errs is not nil.
func (s *Session) dropFailed(errs []error) {
	var working []*child
	for i, c := range s.children {
		if errs[i] == nil {
			working = append(working, c)
			continue
		}
		c.close()
		if s.ctx.Err() == nil {
			s.failed(c.plugin, errs[i])
		}
	}
	s.children = working
}
