package toolset

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

const (
	// changeTime is how long a replaced toolbox is served while the next one's help is read. It is short, since
	// the replaced one may hold a right that has been withdrawn.
	changeTime = 250 * time.Millisecond
	// retireTime is how long a replaced toolbox can still read help, for the calls that it had been given.
	retireTime = 2 * time.Minute
)

// Live is a toolbox that can be replaced while it serves. A call keeps the tool that it found.
type Live struct {
	current      atomic.Pointer[Toolbox]
	replacements chan *edition
}

// edition is one toolbox, and what is known of its programs.
type edition struct {
	toolbox Toolbox
	// served is closed once its tools have been published.
	served chan struct{}
	// complete ends once every program has a model, or no more will come.
	complete    context.Context
	setComplete context.CancelFunc

	mutex  sync.Mutex
	models []*discover.Model
	// unheard holds the programs that the list still waits for.
	unheard map[int]bool
	// publish is nil once the edition has been replaced.
	publish func(tool.Catalog)
}

// NewLive starts with a toolbox.
func NewLive(first Toolbox) *Live {
	l := &Live{replacements: make(chan *edition)}
	l.current.Store(&first)
	return l
}

func newEdition(toolbox Toolbox) *edition {
	e := &edition{
		toolbox: toolbox, served: make(chan struct{}),
		models: make([]*discover.Model, len(toolbox)), unheard: map[int]bool{},
	}
	e.complete, e.setComplete = context.WithCancel(context.Background())
	for i := range toolbox {
		e.unheard[i] = true
	}
	return e
}

// Current is the latest toolbox.
func (l *Live) Current() Toolbox { return *l.current.Load() }

// Replace returns once the next toolbox's tools are served, or ctx has ended. Only one may run at a time.
func (l *Live) Replace(ctx context.Context, next Toolbox) {
	l.current.Store(&next)
	e := newEdition(next)
	select {
	case l.replacements <- e:
	case <-ctx.Done():
	}
	select {
	case <-e.served:
	case <-ctx.Done():
	}
}

// Instructions are those of the latest toolbox.
func (l *Live) Instructions(caller call.Caller) string { return l.Current().InstructionsFor(caller) }

// Watch publishes all the tools once every program has some, or the time is up, and again at each change.
func (l *Live) Watch(ctx context.Context, publish func(tool.Catalog)) {
	var watching sync.WaitGroup
	defer watching.Wait()
	patience := listTime
	for e := newEdition(l.Current()); ctx.Err() == nil; {
		reading, retire := context.WithCancel(ctx)
		serving, stop := context.WithCancel(ctx)
		own := e
		own.publish = publish
		late := time.AfterFunc(patience, own.stopWaiting)
		watching.Go(func() { own.learn(serving, reading) })
		select {
		case e = <-l.replacements:
			own.handOver(e)
		case <-ctx.Done():
		}
		if own.isServed() {
			patience = changeTime
		}
		late.Stop()
		own.setComplete()
		stop()
		time.AfterFunc(retireTime, retire)
	}
}

// learn follows the programs until serving ends. Their models read on demand until reading does.
func (e *edition) learn(serving, reading context.Context) {
	starting := make(chan struct{}, atOnce)
	e.toolbox.watchUpgrades(serving, func(i int, program *Program) {
		select {
		case starting <- struct{}{}:
		case <-serving.Done():
			return
		}
		started := sync.OnceFunc(func() { <-starting })
		defer started()
		program.Watch(reading, func(model discover.Model) {
			started()
			e.take(i, model)
		})
	})
}

func (e *edition) take(i int, model discover.Model) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.models[i] = &model
	delete(e.unheard, i)
	if !slices.Contains(e.models, nil) {
		e.setComplete()
	}
	e.publishIfDue()
}

func (e *edition) stopWaiting() {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if len(e.unheard) > 0 {
		clear(e.unheard)
		e.publishIfDue()
	}
}

func (e *edition) publishIfDue() {
	if len(e.unheard) > 0 || e.publish == nil {
		return
	}
	e.publish(e.catalog())
	if !e.isServed() {
		close(e.served)
	}
}

// catalog has a call wait for a program that the list went without, in place of finding no such tool.
func (e *edition) catalog() tool.Catalog {
	known := e.toolbox.catalog(e.models)
	if !slices.Contains(e.models, nil) {
		return known
	}
	return func(caller call.Caller) []tool.Tool {
		late := tool.Tool{Unlisted: true, Below: func(name string) *tool.Tool {
			<-e.complete.Done()
			e.mutex.Lock()
			all := e.toolbox.catalog(e.models)
			e.mutex.Unlock()
			return tool.Lookup(all(caller), name, func() {})
		}}
		return append(slices.Clip(known(caller)), late)
	}
}

func (e *edition) isServed() bool {
	select {
	case <-e.served:
		return true
	default:
		return false
	}
}

// handOver ends the publishing. Until the next edition has read a program's help, it goes by what this one knew.
func (e *edition) handOver(next *edition) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.publish = nil
	for i, program := range next.toolbox {
		if same := slices.IndexFunc(e.toolbox, program.isSameCommand); same >= 0 {
			next.models[i] = e.models[same]
		}
	}
}

func (p *Program) isSameCommand(other *Program) bool {
	return p.ToolName() == other.ToolName() && p.Probes.Path == other.Probes.Path &&
		slices.Equal(p.FixedArgs, other.FixedArgs)
}
