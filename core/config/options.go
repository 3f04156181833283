// Package config says what a user can set, and reads it from a command line or a config file.
//
// Every option is one row of the table in table.go. The flags, the file's keys, the JSON schema and the reference
// page all come from there. What the package returns is inert: each value has been checked alone, but no path in it
// has been opened, and no program run. A zero value stands for the default.
package config

import (
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Settings holds the value of every option.
type Settings struct {
	Options Options
	Server  Server
	Bridge  Bridge
	// ConfigFile is the path that --config gave.
	ConfigFile string

	// given holds the names of the options that the command line set.
	given []string
}

// Options describes how one program is served.
type Options struct {
	Command   string
	FixedArgs []string
	// Trusted lists the absolute paths of the files that these options came from.
	Trusted []string
	// FromFile is set where the options were written in a config file, and not as flags.
	FromFile bool
	// Writable lists the resolved paths that the server's other calls can write.
	Writable []string
	// Scratch lists folders of cli2mcp's own that calls may write, past the gate.
	Scratch []string

	Name, Description string
	Timeout           time.Duration
	Dir               string
	// Env holds KEY=VALUE pairs.
	Env []string
	// PassedOn names the server's own variables that were asked for. Those that are set are in Env too.
	PassedOn        []string
	Stderr          call.StderrMode
	OKExit          []int
	MaxOutput       uint64
	Rules           []sandbox.Rule
	Secrets         []sandbox.Credential
	Profiles        []string
	Limits          sandbox.Limits
	Calls           callpolicy.Policy
	Strict, Explain bool
	Undo            bool
	// Users lists the subjects, and groups as group:NAME, who may use the program. Empty means all.
	Users []string

	// Tools holds TypedTools, ExecuteTools and TaskTools.
	Tools             []string
	ToolPrefix, Shell string
	// Script is the command as shell text, where it is more than Command and FixedArgs.
	Script string

	Tasks                    bool
	TaskTimeout, DetachAfter time.Duration

	HelpCommands                           []string
	Spec                                   string
	PluginDirs                             []string
	MaxTools                               int
	Refresh, UnconfinedProbes, NoDiscovery bool
}

// Server holds the options of the process as a whole.
type Server struct {
	LogLevel                hclog.Level
	LogJSON                 bool
	AuditLog                string
	MaxConcurrent, MaxTasks int
	MaxList                 uint64
	Run                     RunMode
	HTTP                    HTTP
	Queue                   Queue
}

// Queue says where replicas share their tasks.
type Queue struct {
	URL, CA     string
	Credentials []string
}

// RunMode says whether the server has a tool that takes whole command lines. Empty leaves that to the server.
type RunMode string

// The modes.
const (
	RunOff RunMode = "off"
	RunOn  RunMode = "on"
	// RunOnly lists none of the programs' own tools. They still answer.
	RunOnly RunMode = "only"
)

// HTTP says how to serve over HTTP. With no Address, the server uses stdio.
type HTTP struct {
	Address                      string
	TokenFile, CertFile, KeyFile string
	Issuer, Audience             string
	NoAuth, BehindProxy          bool
	Hosts, Origins               []string
	DrainTimeout                 time.Duration
}

// Bridge holds the options of the Claude Code bridge.
type Bridge struct {
	Program        string
	Roots          []string
	PermissionMode string
	AllowedTools   []string
}

// The kinds of tool that Options.Tools chooses from.
const (
	TypedTools   = "typed"
	ExecuteTools = "execute"
	TaskTools    = "tasks"
)

// The last resorts for Options.Timeout and Options.MaxOutput, where neither the user nor the tool has a value.
const (
	DefaultTimeout = time.Minute
	// DefaultMaxOutput sets no limit on a stream: the two share what clients take of a result.
	DefaultMaxOutput = fit.Shared
)

// DefaultMaxList bounds the list of tools and the instructions, in bytes.
const DefaultMaxList = 24_000

// WithDefaults returns the options with the table's default in place of each zero value.
//
// Timeout, MaxOutput and Limits stay zero if the user set none. A bundle's or a task's own values come before
// DefaultTimeout and DefaultMaxOutput, and the sandbox fits its limits to the machine.
func (o Options) WithDefaults() Options {
	return Settings{Options: o}.WithDefaults().Options
}

// WithDefaults returns the settings with the table's default in place of each zero value.
func (s Settings) WithDefaults() Settings {
	for _, option := range s.table() {
		option.applyDefault()
	}
	return s
}

// Wants reports whether tools of a kind are to be served.
func (o Options) Wants(kind string) bool {
	switch {
	case kind == TaskTools && o.Tasks:
		return true
	case len(o.Tools) > 0:
		return slices.Contains(o.Tools, kind)
	case o.Shell != "":
		return kind == ExecuteTools
	}
	return kind == TypedTools
}
