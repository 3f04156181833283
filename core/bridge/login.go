package bridge

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// logins are the variables that Claude logs in with, and the header in which it sends each.
var logins = []struct{ variable, header string }{
	{"ANTHROPIC_API_KEY", "X-Api-Key"},
	{"ANTHROPIC_AUTH_TOKEN", sandbox.DefaultHeader},
	{"CLAUDE_CODE_OAUTH_TOKEN", sandbox.DefaultHeader},
}

const (
	endpointVariable = "ANTHROPIC_BASE_URL"
	loginAdvice      = "Tasks do not share your own Claude login: set ANTHROPIC_API_KEY for the bridge, " +
		"or CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints"
	// minKey is the length under which a login is a placeholder, as local gateways take. Scrubbing such a
	// word would change the model's replies.
	minKey = 8
)

func (b *Bridge) variable(key string) string {
	return sandbox.Environment{}.With(b.Options.Env...).Get(key)
}

// loginEnv returns the server's own variables that tell Claude where to log in, and how.
func loginEnv() (env []string) {
	keys := []string{endpointVariable}
	for _, login := range logins {
		keys = append(keys, login.variable)
	}
	for _, key := range keys {
		if value := os.Getenv(key); value != "" {
			env = append(env, key+"="+value)
		}
	}
	return env
}

func (b *Bridge) isSecret(variable string) bool {
	return slices.ContainsFunc(b.Options.Secrets, func(c sandbox.Credential) bool { return c.Name == variable })
}

func (b *Bridge) hasLogin() bool {
	for _, login := range logins {
		if b.variable(login.variable) != "" || b.isSecret(login.variable) {
			return true
		}
	}
	return false
}

// api is where Claude's requests go.
type api struct {
	// hosts are each HOST:PORT. The first gets the login.
	hosts []string
	// inClear is set where plain HTTP leaves this machine.
	inClear bool
}

func (b *Bridge) findAPI() (api, error) {
	base := b.variable(endpointVariable)
	if base == "" {
		return api{hosts: []string{"api.anthropic.com:443", "platform.claude.com:443"}}, nil
	}
	endpoint, err := url.Parse(base)
	if err != nil || endpoint.Hostname() == "" {
		return api{}, errors.New(endpointVariable + " is not a URL")
	}
	port := cmp.Or(endpoint.Port(), "443")
	if endpoint.Scheme == "http" {
		port = cmp.Or(endpoint.Port(), "80")
	}
	found := api{hosts: []string{net.JoinHostPort(endpoint.Hostname(), port)}}
	if endpoint.Hostname() == "localhost" {
		found.hosts = append(found.hosts, "127.0.0.1:"+port, "[::1]:"+port)
		return found, nil
	}
	address, _ := netip.ParseAddr(endpoint.Hostname())
	found.inClear = endpoint.Scheme == "http" && !address.IsLoopback()
	return found, nil
}

// holdLogins makes each login a secret, so that tasks get only its stand-in. Where that cannot be, it warns.
func (b *Bridge) holdLogins(to api, trial *box.Box) error {
	obstacle := ""
	switch {
	case trial.Policy.Off:
		obstacle = "the sandbox is off"
	case !trial.HostRules:
		obstacle = "this machine cannot enforce --secret"
	case to.inClear:
		obstacle = endpointVariable + " is plain HTTP to another machine"
	}
	for _, login := range logins {
		credential, err := sandbox.ParseCredential(login.variable + "@" + to.hosts[0] + "/" + login.header)
		if err != nil {
			return err
		}
		value := b.variable(login.variable)
		inFile := box.SourceOf(credential) != login.variable
		switch {
		case b.isSecret(login.variable), len(value) < minKey && !inFile:
		case obstacle != "" && b.Options.Strict:
			return errors.New("--strict: tasks could read " + login.variable + ", because " + obstacle)
		case obstacle != "" && !inFile:
			b.Host.Log.Warn("tasks can read " + login.variable + ", because " + obstacle)
		default:
			b.Options.Secrets = append(b.Options.Secrets, credential)
			if err := os.Setenv(login.variable, value); err != nil { // --env may have given it
				return err
			}
		}
	}
	return nil
}
