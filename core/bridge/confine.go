package bridge

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// prepare settles what every task shares, and tries it once so that a fault stops start-up.
func (b *Bridge) prepare() error {
	spelled := slices.Clone(b.Roots)
	for i, root := range b.Roots {
		resolved, err := realPath(root)
		b.Roots[i] = cmp.Or(resolved, filepath.Clean(root))
		if err != nil {
			b.Host.Log.Warn("no task can run under a root that does not exist; see --cwd-root", "root", root)
		}
	}
	if err := b.distrustTasks(spelled); err != nil {
		return err
	}
	// CLAUDECODE keeps a nested Claude from starting. Without SHLVL, bash takes the socket that Claude
	// gives it for a remote login, and every command's output starts with a complaint about bash.bashrc.
	env := []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDECODE=", "SHLVL=1"}
	b.Options.Env = slices.Concat(env, loginEnv(), b.Options.Env)
	to, err := b.findAPI()
	if err != nil {
		return err
	}
	if err := b.addAPIRules(to); err != nil {
		return err
	}
	trial, err := b.try(b.Host)
	if err != nil {
		return err
	}
	if err := b.holdLogins(to, trial.Sandbox()); err != nil {
		return err
	}
	if !b.hasLogin() {
		b.Host.Log.Warn(loginAdvice)
	}
	_, err = b.try(b.quietHost())
	return err
}

// try opens a sandbox like a task's.
func (b *Bridge) try(host toolset.Host) (*toolset.Program, error) {
	trial := b.Options
	trial.Command, _ = os.Executable()
	if trial.Dir != "" {
		trial.Dir, _ = realPath(trial.Dir) // as each task's is; the roots bound where it leads
	}
	return b.open(trial, filepath.Join(stateDir(), "trial"), host)
}

// quietHost serves once start-up has warned of any gap.
func (b *Bridge) quietHost() toolset.Host {
	quiet := b.Host
	quiet.Log = hclog.NewNullLogger()
	return quiet
}

// distrustTasks notes all that any task can write, and refuses a root that one could have redirected.
func (b *Bridge) distrustTasks(spelledRoots []string) error {
	writable := slices.Concat(b.Roots, box.Writable(b.Options.Rules, box.Profile{}, ""))
	for _, root := range spelledRoots {
		path, _ := paths.Absolute(root) // one that cannot be found has had its warning
		if err := paths.CheckLinks(path, writable); err != nil {
			return fmt.Errorf("--cwd-root %s: %w", root, err)
		}
	}
	b.Options.Writable = writable
	return nil
}

// addAPIRules leaves the network to the user where a rule of theirs already reaches every host.
func (b *Bridge) addAPIRules(to api) error {
	if slices.ContainsFunc(b.Options.Rules, func(rule sandbox.Rule) bool {
		anyHost := rule.Kind == sandbox.Net && rule.Host == ""
		return rule.Kind == sandbox.Off || anyHost && (rule.Port == 0 || rule.Port == 443)
	}) {
		return nil
	}
	for _, host := range to.hosts {
		rule, err := sandbox.ParseRule("net:" + host)
		if err != nil {
			return fmt.Errorf("%s: %w", endpointVariable, err)
		}
		b.Options.Rules = append(b.Options.Rules, rule)
	}
	return nil
}

func realPath(path string) (string, error) {
	path, err := paths.Absolute(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// isHidden reports whether the way from root down to dir has a name that starts with a dot.
func isHidden(root, dir string) bool {
	return strings.Contains("/"+filepath.ToSlash(strings.TrimPrefix(dir, root)), "/.")
}

func stateDir() string { return paths.UserDir("XDG_STATE_HOME", ".local/state", "claude") }

// confine returns the sandbox for a task. Each directory has a state folder of its own: settings
// planted there by one task must not run in another's directory.
func (b *Bridge) confine(asked string) (*call.Entry, error) {
	if !strings.HasPrefix(asked, "~") {
		asked = paths.From(cmp.Or(b.Options.Dir, "."), asked)
	}
	dir, err := realPath(asked)
	if err != nil || !paths.WithinAny(dir, b.Roots) {
		const outside = "cwd %.300s is not a directory under the allowed roots (%s); see --cwd-root"
		return nil, fmt.Errorf(outside, asked, strings.Join(b.Roots, ", "))
	}
	// Such as .git/hooks or ~/.claude, which a grant by name would lay open.
	shows := func(root string) bool { return paths.Within(dir, root) && !isHidden(root, dir) }
	if !slices.ContainsFunc(b.Roots, shows) {
		return nil, fmt.Errorf("cwd %.300s is in a hidden folder; to allow that, name the folder in --cwd-root", asked)
	}
	options := b.Options
	options.Dir = dir
	state := fmt.Sprintf("%s-%.8x", argv.Name(filepath.Base(dir)), sha256.Sum256([]byte(dir)))
	program, err := b.open(options, filepath.Join(stateDir(), state), b.quietHost())
	if err != nil {
		return nil, err
	}
	// Another task may have swapped a link in since the check.
	if policy := program.Sandbox().Policy; policy.Dir != dir || !policy.Off && !policy.Reads(dir) {
		return nil, fmt.Errorf("cwd %s cannot be granted; use a project's directory", dir)
	}
	entry := *program.Entry()
	entry.Recorder = b.Host.Recorder()
	return &entry, nil
}

func (b *Bridge) open(options config.Options, state string, host toolset.Host) (*toolset.Program, error) {
	if !filepath.IsAbs(state) {
		return nil, errors.New("there is no home to keep Claude's sessions in: set XDG_STATE_HOME")
	}
	if err := paths.CheckLinks(state, options.Writable); err != nil {
		return nil, fmt.Errorf("the folder for Claude's sessions: %w", err)
	}
	temp := filepath.Join(state, "tmp")
	if err := os.MkdirAll(temp, 0o700); err != nil {
		return nil, fmt.Errorf("making the folder for Claude's sessions: %w", err)
	}
	options.Env = slices.Concat(options.Env, []string{"CLAUDE_CONFIG_DIR=" + state, "CLAUDE_CODE_TMPDIR=" + temp})
	options.Scratch = []string{state}
	return toolset.Open(options, host)
}
