package config

import "slices"

// The kinds of tool that Options.Tools chooses from.
const (
	TypedTools   = "typed"
	ExecuteTools = "execute"
	TaskTools    = "tasks"
)

// Wants reports whether tools of a kind are to be served.
func (o *Options) Wants(kind string) bool {
	if len(o.Tools) == 0 {
		return kind == map[bool]string{false: TypedTools, true: ExecuteTools}[o.Shell != ""] || kind == TaskTools && o.Tasks
	}
	return slices.Contains(o.Tools, kind) || kind == TaskTools && o.Tasks
}
