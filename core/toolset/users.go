package toolset

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// maxViews bounds the users whose tools are kept ready. Another's are made again in some milliseconds.
const maxViews = 128

// admits reports whether a caller may know of the program. Without identities, the one user has all.
func (p *Program) admits(caller call.Caller) bool {
	names := func(item string) bool {
		if group, isGroup := strings.CutPrefix(item, "group:"); isGroup {
			return slices.Contains(caller.Groups, group)
		}
		return item == caller.User
	}
	return caller.User == "" || len(p.options.Users) == 0 || slices.ContainsFunc(p.options.Users, names)
}

// NamesUsers reports whether any program is only for some users.
func (t Toolbox) NamesUsers() bool {
	return slices.ContainsFunc(t, func(p *Program) bool { return len(p.options.Users) > 0 })
}

// InstructionsFor speaks only of the programs that a caller may use.
func (t Toolbox) InstructionsFor(caller call.Caller) string {
	own := slices.DeleteFunc(slices.Clone(t), func(p *Program) bool { return !p.admits(caller) })
	if len(own) == 0 {
		return "No program is served to this user."
	}
	return own.Instructions()
}

// views makes each user's tools when they are first asked for.
type views struct {
	toolbox Toolbox
	models  []*discover.Model

	mutex sync.Mutex
	made  map[string]func() []tool.Tool
}

func (t Toolbox) catalog(models []*discover.Model) tool.Catalog {
	v := &views{toolbox: t, models: slices.Clone(models), made: map[string]func() []tool.Tool{}}
	return v.toolsOf
}

func (v *views) toolsOf(caller call.Caller) []tool.Tool {
	key := caller.User
	if key != "" {
		key = fmt.Sprintf("%q %q", caller.User, caller.Groups)
	}
	v.mutex.Lock()
	tools := v.made[key]
	if tools == nil {
		if len(v.made) == maxViews {
			clear(v.made)
		}
		tools = sync.OnceValue(func() []tool.Tool { return v.list(caller) })
		v.made[key] = tools
	}
	v.mutex.Unlock()
	return tools()
}

func (v *views) list(caller call.Caller) []tool.Tool {
	if caller.User == "" {
		return v.toolbox.list(v.models)
	}
	var own Toolbox
	var models []*discover.Model
	for i, program := range v.toolbox {
		if !program.admits(caller) {
			continue
		}
		personal, err := program.forUser(caller.User)
		if err != nil {
			program.Log.Error("a server is left out for a user", "user", caller.User, "cause", err)
			continue
		}
		own = append(own, personal)
		models = append(models, v.models[i])
	}
	if len(own) == 0 {
		return nil
	}
	return own.list(models)
}

// forUser returns the program with the same grants, and a cache and a journal that are the user's alone.
func (p *Program) forUser(user string) (*Program, error) {
	confined, err := p.Sandbox().ForUser(user)
	if err != nil {
		return nil, err
	}
	personal := *p
	return &personal, personal.runIn(confined, user)
}
