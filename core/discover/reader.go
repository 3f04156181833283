package discover

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// reader holds what the queries about one program share. The plugins' hosts run from the first query
// until nobody holds the reader.
type reader struct {
	ctx context.Context
	log hclog.Logger

	mutex   sync.Mutex // guards the next four
	plugins []plugins.Plugin
	session *plugins.Session
	holders int
	// failed is set once a plugin has, since no later reading has its say.
	failed bool

	// turn gives the session one request at a time.
	turn sync.Mutex
	// computed holds a func() any for each key of Once.
	computed sync.Map

	// manuals has hosts of its own, which start with the first manual, so that no help page waits for one.
	manuals *reader
}

// finishTime is how long the program's own page may go on being read, to be cached, once a server stops.
const finishTime = time.Second

// lingering returns a context that ends finishTime after ctx.
func lingering(ctx context.Context) context.Context {
	later, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(finishTime, stop) })
	return later
}

func (p Program) newReader(ctx context.Context) *reader {
	manuals := &reader{ctx: ctx, log: p.Log, plugins: p.manualPlugins()}
	return &reader{ctx: ctx, log: p.Log, plugins: p.Plugins, manuals: manuals}
}

// hold keeps the hosts running, once they are, until release.
func (r *reader) hold() (release func()) {
	r.enter()
	r.manuals.enter()
	return func() {
		for _, idle := range []*plugins.Session{r.leave(), r.manuals.leave()} {
			if idle != nil {
				idle.Close()
			}
		}
	}
}

func (r *reader) enter() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.holders++
}

// leave returns the session if the last holder has left it.
func (r *reader) leave() (idle *plugins.Session) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.holders--
	if r.holders == 0 {
		idle = r.session
		r.session = nil
	}
	return idle
}

// start has the plugins load in the background, unless they have. The reader must be held.
func (r *reader) start() *plugins.Session {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.session == nil {
		r.session = plugins.Start(r.ctx, r.plugins, r.drop)
	}
	return r.session
}

// drop keeps a user's plugin out of later sessions. A built-in is tried again: there is no other to fall back on.
func (r *reader) drop(plugin plugins.Plugin, cause error) {
	warnOfPlugin(r.log)(plugin, cause)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.failed = true
	r.plugins = slices.DeleteFunc(slices.Clone(r.plugins), func(other plugins.Plugin) bool {
		return other.Name == plugin.Name && !other.IsBuiltin()
	})
}

func (r *reader) hasFailed() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.failed || r.manuals != nil && r.manuals.hasFailed()
}

func (r *reader) parse(request sdk.Request) plugins.Reading {
	if request.Kind == sdk.Manual && r.manuals != nil {
		return r.manuals.parse(request)
	}
	session := r.start()
	r.turn.Lock()
	defer r.turn.Unlock()
	return session.Parse([]sdk.Request{request})[0]
}

func (r *reader) once(key string, compute func() any) any {
	get, _ := r.computed.LoadOrStore(key, sync.OnceValue(compute))
	return get.(func() any)()
}
