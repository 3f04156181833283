package toolset

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// retireTime is how long a replaced toolbox can still read help, for the calls that it had been given.
const retireTime = 2 * time.Minute

// Live is a toolbox that can be replaced while it serves. A call keeps the tool that it found.
type Live struct {
	current  atomic.Pointer[Toolbox]
	replaced chan struct{}
}

// NewLive starts with a toolbox.
func NewLive(first Toolbox) *Live {
	l := &Live{replaced: make(chan struct{}, 1)}
	l.current.Store(&first)
	return l
}

// Current is the latest toolbox.
func (l *Live) Current() Toolbox { return *l.current.Load() }

// Replace has the next toolbox's tools published, as soon as they are known.
func (l *Live) Replace(next Toolbox) {
	l.current.Store(&next)
	select {
	case l.replaced <- struct{}{}:
	default:
	}
}

// Instructions are those of the latest toolbox.
func (l *Live) Instructions(caller call.Caller) string { return l.Current().InstructionsFor(caller) }

// Watch is Toolbox.Watch, for each toolbox in turn.
func (l *Live) Watch(ctx context.Context, publish func(tool.Catalog)) {
	var watching sync.WaitGroup
	defer watching.Wait()
	var publishing sync.Mutex
	for ctx.Err() == nil {
		toolbox := l.current.Load()
		own, retire := context.WithCancel(ctx)
		watching.Go(func() {
			toolbox.Watch(own, func(catalog tool.Catalog) {
				publishing.Lock()
				defer publishing.Unlock()
				if l.current.Load() == toolbox {
					publish(catalog)
				}
			})
		})
		select {
		case <-l.replaced:
		case <-ctx.Done():
		}
		time.AfterFunc(retireTime, retire)
	}
}
