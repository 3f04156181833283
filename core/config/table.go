package config

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// TokenVariable holds the bearer token, where no file does.
const TokenVariable = "CLI2MCP_TOKEN"

// table returns every option, bound to the fields of s, in the order of the help.
//
// To add one, add its field and its row, and run: go test ./core/config -update
func (s *Settings) table() []*Option {
	o := &s.Options
	h := &s.Server.HTTP
	limits := sandbox.Limits{}.WithDefaults(0)
	return slices.Concat(
		topic("Sandbox", []*Option{{
			Name: "sandbox", Argument: "RULE", value: rules(&o.Rules), commands: confining,
			Help: "Add a RULE: ro:PATH, rw:PATH, raw:PATH, deny:GLOB, unix:PATH, net[:HOST|:PORT], get:HOST, " +
				"listen[:PORT] or off",
		}, {
			Name: "cwd", Argument: "DIR", value: path(&o.Dir), commands: calling,
			Help: "Run calls in DIR, which is writable unless a rule says otherwise",
		}, {
			Name: "env", Argument: "KEY=VALUE", value: variables(&o.Env, &o.PassedOn), commands: confining,
			Help: "Set KEY=VALUE for calls, or pass on the server's own KEY",
		}, {
			Name: "secret", Argument: "NAME@HOST", value: repeated(&o.Secrets, parseSecret), commands: confining,
			Help: "Send the server's variable NAME to HOST[:PORT][/Header]; calls hold only a stand-in",
		}, {
			Name: "profile", Argument: "NAME", value: commaList(&o.Profiles), commands: confining,
			ifUnset: "the program's own",
			Help:    "Add the profile NAME, such as dev; none drops the program's own",
		}, {
			Name: "undo", value: toggle(&o.Undo), commands: discovering,
			Help: "Keep what calls change, and add a tool that puts it back",
		}, {
			Name: "strict", value: toggle(&o.Strict), commands: confining, forAllEntries: true,
			Help: "Refuse to start unless every protection is enforced",
		}}),
		topic("Limits", []*Option{{
			Name: "timeout", Argument: "TIME", value: duration(&o.Timeout), commands: calling,
			ifUnset: fmt.Sprint(DefaultTimeout.Seconds(), "s"),
			Help:    "End a call after it has run for TIME",
		}, {
			Name: "max-output", Argument: "SIZE", value: size(&o.MaxOutput), commands: calling,
			ifUnset: "what fits in a 40 kB result",
			Help:    "Keep SIZE of each stream: its head and its tail",
		}, {
			Name: "max-memory", Argument: "SIZE", value: size(&o.Limits.Memory), commands: confining,
			ifUnset: "3/4 of the machine's",
			Help:    "Limit a call to SIZE of memory",
		}, {
			Name: "max-cpu", Argument: "TIME", value: duration(&o.Limits.CPU), commands: confining,
			ifUnset: "only the timeout",
			Help:    "Limit a call to TIME of CPU",
		}, {
			Name: "max-file-size", Argument: "SIZE", value: size(&o.Limits.FileSize), commands: confining,
			ifUnset: humanize.IBytes(limits.FileSize),
			Help:    "Limit the files that a call writes to SIZE each",
		}, {
			Name: "max-processes", Argument: "N", value: count(&o.Limits.Processes), commands: confining,
			ifUnset: strconv.Itoa(limits.Processes),
			Help:    "Limit a call to N processes",
		}}),
		topic("Call policy", []*Option{{
			Name: "allow", Argument: "SUBCOMMANDS", value: commaList(&o.Calls.Allow), commands: calling,
			neverEmpty: true,
			Help:       "Allow only these SUBCOMMANDS",
		}, {
			Name: "deny", Argument: "SUBCOMMANDS", value: commaList(&o.Calls.Deny), commands: calling,
			Help: "Refuse these SUBCOMMANDS",
		}, {
			Name: "allow-flag", Argument: "FLAGS", value: commaList(&o.Calls.AllowFlags), commands: calling,
			neverEmpty: true,
			Help:       "Allow only these FLAGS",
		}, {
			Name: "deny-flag", Argument: "FLAGS", value: commaList(&o.Calls.DenyFlags), commands: calling,
			Help: "Refuse these FLAGS, in every spelling",
		}, {
			Name: "deny-arg", Argument: "REGEX", value: repeated(&o.Calls.DenyArgs, parsePattern), commands: calling,
			Help: "Refuse an operand that matches REGEX",
		}, {
			Name: "users", Argument: "USERS", value: commaList(&o.Users), commands: ForServe, neverEmpty: true,
			Help: "Serve the program only to these USERS: a token's subject, or group:NAME",
		}, {
			Name: "reads", Argument: "SUBCOMMANDS", value: commaList(&o.Calls.Reads), commands: calling,
			Help: "Run these SUBCOMMANDS, like the profile's read-only ones, without the writable grants",
		}, {
			Name: "ask", Argument: "SUBCOMMANDS", value: commaList(&o.Calls.Ask), commands: calling,
			Help: "Ask a person before running these SUBCOMMANDS",
		}, {
			Name: "ask-flag", Argument: "FLAGS", value: commaList(&o.Calls.AskFlags), commands: calling,
			Help: "Ask a person before passing these FLAGS",
		}, {
			Name: "ask-writes", value: toggle(&o.Calls.AskWrites), commands: calling,
			Help: "Ask a person before every call that is not read-only",
		}}),
		topic("Tools and results", []*Option{{
			Name: "name", Argument: "NAME", value: word(&o.Name), commands: discovering, ifUnset: "the program's",
			Help: "The tool's NAME; characters outside A-Za-z0-9_- become _",
		}, {
			Name: "description", Argument: "TEXT", value: word(&o.Description), commands: discovering,
			ifUnset: "from the help",
			Help:    "The tool's description; the grants are always added",
		}, {
			Name: "tools", Argument: "KINDS", value: commaList(&o.Tools), commands: discovering,
			ifUnset: "typed, or execute with a shell",
			Help:    "The KINDS of tool to serve: typed, execute, tasks",
		}, {
			Name: "tool-prefix", Argument: "PREFIX", value: word(&o.ToolPrefix), commands: discovering,
			ifUnset: "the tool's name",
			Help:    "Name the execute tool PREFIX_execute",
		}, {
			Name: "shell", Argument: "SHELL", value: word(&o.Shell), commands: discovering,
			Help: "Have SHELL read the execute tool's arguments",
		}, {
			Name: "max-tools", Argument: "N", value: count(&o.MaxTools), commands: discovering, byDefault: "32",
			Help: "List at most N tools of the program",
		}, {
			Name: "max-list", Argument: "SIZE", value: size(&s.Server.MaxList), commands: ForServe,
			place: atTop, ifUnset: humanize.Bytes(DefaultMaxList),
			Help: "Fit the list of all tools and the instructions in SIZE",
		}, {
			Name: "run", Argument: "MODE", value: single(&s.Server.Run, parseRun), commands: ForServe | ForCall,
			place: atTop, ifUnset: "on with two or more typed entries",
			Help: "The tool that takes command lines: on, off, or only",
		}, {
			Name: "stderr", Argument: "MODE", value: single(&o.Stderr, parseStderr), commands: calling,
			byDefault: "include",
			Help:      "Standard error: include it, drop it, or make any of it an error",
		}, {
			Name: "ok-exit", Argument: "CODES", value: repeated(&o.OKExit, parseExitCodes), commands: calling,
			Help: "Exit CODES that are not failures, as in 1,2",
		}}),
		topic("Discovery", []*Option{{
			Name: "help-command", Argument: "COMMAND", value: commandLines(&o.HelpCommands), commands: discovering,
			Help: "Get the help by running COMMAND",
		}, {
			Name: "no-discovery", value: toggle(&o.NoDiscovery), commands: discovering,
			Help: "Run no help probe but those of --help-command",
		}, {
			Name: "refresh", value: toggle(&o.Refresh), commands: discovering, forAllEntries: true,
			Help: "Read the program's help again, whatever is cached",
		}, {
			Name: "spec", Argument: "FILE", value: path(&o.Spec), commands: discovering,
			Help: "Take the command model from FILE, as inspect --json prints it",
		}, {
			Name: "plugins-dir", Argument: "DIR", value: pathList(&o.PluginDirs), commands: discovering | ForPlugins,
			Help: "Also load the plugins in DIR",
		}, {
			Name: "unconfined-probes", value: toggle(&o.UnconfinedProbes), commands: discovering,
			Help: "Probe subcommands even where probes cannot be confined",
		}}),
		topic("Tasks", []*Option{{
			Name: "tasks", value: toggle(&o.Tasks), commands: calling,
			Help: "Add tools that run calls in the background",
		}, {
			Name: "detach-after", Argument: "TIME", value: duration(&o.DetachAfter), commands: calling,
			byDefault: "50s",
			Help:      "With --tasks, make a call a task after TIME",
		}, {
			Name: "task-timeout", Argument: "TIME", value: duration(&o.TaskTimeout), commands: confining,
			byDefault: "2h",
			Help:      "End a task after TIME",
		}, {
			Name: "max-tasks", Argument: "N", value: count(&s.Server.MaxTasks), commands: ForServers,
			place: atTop, byDefault: "8",
			Help: "Run at most N tasks at once; the rest are queued",
		}, {
			Name: "queue", Argument: "URL", value: word(&s.Server.Queue.URL), commands: ForServers, place: atTop,
			Help: "Share tasks and kept output through NATS, as in nats://HOST:4222",
		}, {
			Name: "queue-credentials", Argument: "FILE", value: pathList(&s.Server.Queue.Credentials),
			commands: ForServe | ForBundle, place: atTop,
			Help: "Log in to NATS with FILE: .creds, USER:PASSWORD, a token, a seed or PEM",
		}, {
			Name: "queue-ca", Argument: "FILE", value: path(&s.Server.Queue.CA), commands: ForServe | ForBundle,
			place: atTop,
			Help:  "Verify NATS's certificate against the roots in FILE",
		}}),
		topic("Bridge", []*Option{{
			Name: "cwd-root", Argument: "DIR", value: pathList(&s.Bridge.Roots), commands: ForBridge,
			place: notInFile, byDefault: "~/Projects",
			Help: "Allow tasks under DIR",
		}, {
			Name: "cwd", Argument: "DIR", value: path(&o.Dir), commands: ForBridge, place: notInFile,
			Help: "Run a task that names no directory in DIR",
		}, {
			Name: "claude", Argument: "PROGRAM", value: word(&s.Bridge.Program), commands: ForBridge,
			place: notInFile, byDefault: "claude", defaultVariable: "CLAUDE_BIN",
			Help: "The Claude Code PROGRAM",
		}, {
			Name: "permission-mode", Argument: "MODE", value: word(&s.Bridge.PermissionMode), commands: ForBridge,
			place: notInFile, byDefault: "acceptEdits",
			Help: "Claude's permission MODE",
		}, {
			Name: "allowed-tools", Argument: "TOOLS", value: wordList(&s.Bridge.AllowedTools), commands: ForBridge,
			place: notInFile,
			Help:  "Claude's TOOLS that need no permission",
		}}),
		topic("Server", []*Option{{
			Name: "config", Argument: "FILE", value: path(&s.ConfigFile), commands: ForServe | ForCall,
			place: notInFile,
			Help:  "Take the programs and their options from FILE",
		}, {
			Name: "max-concurrent", Argument: "N", value: count(&s.Server.MaxConcurrent), commands: ForServers,
			place: atTop, byDefault: "32",
			Help: "Run at most N calls at once; the rest wait their turn",
		}, {
			Name: "audit-log", Argument: "FILE", value: path(&s.Server.AuditLog), commands: confining, place: atTop,
			Help: "Append a JSON line to FILE for each call or refusal",
		}, {
			Name: "log-level", Argument: "LEVEL", value: single(&s.Server.LogLevel, parseLogLevel), commands: allCommands,
			place: atTop, byDefault: "info",
			Help: "Log at LEVEL and above: debug, info, warn, error or off",
		}, {
			Name: "log-json", value: toggle(&s.Server.LogJSON), commands: ForServers, place: atTop,
			Help: "Log in JSON, a line for each message",
		}}),
		topic("HTTP", []*Option{{
			Name: "http", Argument: "ADDR", value: word(&h.Address), commands: ForServers, place: atTop,
			Help: "Serve HTTP at ADDR, as in 127.0.0.1:8080, in place of stdio",
		}, {
			Name: "token-file", Argument: "FILE", value: path(&h.TokenFile), commands: ForServers,
			place: atTop, ifUnset: "$" + TokenVariable + ", else a new token",
			Help: "Read the bearer token from FILE",
		}, {
			Name: "oidc-issuer", Argument: "URL", value: word(&h.Issuer), commands: ForServe, place: atTop,
			Help: "Know each user by a token from the OpenID Connect provider at URL",
		}, {
			Name: "oidc-audience", Argument: "NAME", value: word(&h.Audience), commands: ForServe, place: atTop,
			Help: "Accept only tokens whose audience is NAME, such as the server's URL",
		}, {
			Name: "no-auth", value: toggle(&h.NoAuth), commands: ForServers, place: atTop,
			Help: "Ask for no token; on loopback only",
		}, {
			Name: "tls-cert", Argument: "FILE", value: path(&h.CertFile), commands: ForServers, place: atTop,
			Help: "Serve TLS with the certificate in FILE",
		}, {
			Name: "tls-key", Argument: "FILE", value: path(&h.KeyFile), commands: ForServers, place: atTop,
			Help: "The certificate's key, in FILE",
		}, {
			Name: "behind-proxy", value: toggle(&h.BehindProxy), commands: ForServers, place: atTop,
			Help: "A proxy in front provides TLS",
		}, {
			Name: "allow-host", Argument: "HOST", value: commaList(&h.Hosts), commands: ForServers, place: atTop,
			Help: "Also accept this HOST header",
		}, {
			Name: "allow-origin", Argument: "ORIGIN", value: commaList(&h.Origins), commands: ForServers,
			place: atTop,
			Help:  "Accept calls from web pages of ORIGIN",
		}, {
			Name: "drain-timeout", Argument: "TIME", value: duration(&h.DrainTimeout), commands: ForServers,
			place: atTop, byDefault: "60s",
			Help: "On SIGTERM, give running calls TIME to finish",
		}}),
	)
}

func topic(title string, options []*Option) []*Option {
	for _, option := range options {
		option.Topic = title
	}
	return options
}
