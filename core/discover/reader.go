package discover

import (
	"sync"

	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// reader holds what the queries about one program share.
type reader struct {
	mutex   sync.Mutex // guards session
	session *plugins.Session
	// computed holds a func() any for each key of Once.
	computed sync.Map
}

func (r *reader) parse(request sdk.Request) plugins.Reading {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.session.Parse([]sdk.Request{request})[0]
}

func (r *reader) once(key string, compute func() any) any {
	get, _ := r.computed.LoadOrStore(key, sync.OnceValue(compute))
	return get.(func() any)()
}
