package frontend

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/identity"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const maxTokenFile = 16 << 10

// hideSecrets keeps the token's variable and the users' caches from every call.
func (in *Invocation) hideSecrets() error {
	o := &in.Server.HTTP
	for _, path := range []*string{&o.TokenFile, &o.CertFile, &o.KeyFile} {
		if *path != "" {
			*path, _ = paths.Absolute(*path) // reading it will say what is wrong
		}
	}
	if o.Issuer != "" { // a wide grant of any entry would otherwise open every user's cache
		in.Host.Secrets = append(in.Host.Secrets, config.CallCachesDir())
	}
	in.token.Store(new(strings.TrimSpace(os.Getenv(config.TokenVariable))))
	return os.Unsetenv(config.TokenVariable) // not even an unconfined call inherits it
}

func (in *Invocation) serveHTTP(ctx context.Context, mcp *server.Server) error {
	o := in.Server.HTTP
	address, err := checkedAddress(o)
	if err != nil {
		return err
	}
	access := server.Access{BehindProxy: o.BehindProxy, Hosts: o.Hosts, Origins: o.Origins}
	scheme := "http"
	if o.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		access.Certificate = &certificate
		scheme = "https"
	}
	token, err := in.bearerToken()
	if err != nil {
		return err
	}
	in.token.Store(&token)
	access.Token = func() string { return *in.token.Load() }
	if o.Issuer != "" {
		access.Users, err = identity.New(ctx, o.Issuer, o.Audience)
		if err != nil {
			return fmt.Errorf("--oidc-issuer: %w", err)
		}
	}
	listener, err := server.Bind(ctx, address)
	if err != nil {
		return err
	}
	in.Host.Log.Info("listening on " + scheme + "://" + listener.Addr().String() + "/mcp")
	return mcp.Listen(ctx, listener, access, o.DrainTimeout)
}

// checkedAddress returns where to listen, unless the options contradict each other or are unsafe there.
func checkedAddress(o config.HTTP) (*net.TCPAddr, error) {
	if !strings.Contains(o.Address, ":") {
		o.Address = "127.0.0.1:" + o.Address
	}
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("--http %s: %w", o.Address, err)
	}
	local := address.IP.IsLoopback()
	switch {
	case o.NoAuth && (!local || o.BehindProxy):
		return nil, errors.New("--no-auth works only on a loopback address, with no proxy in front")
	case o.NoAuth && o.TokenFile != "":
		return nil, errors.New("give --no-auth or --token-file, not both")
	case (o.Issuer == "") != (o.Audience == ""):
		return nil, errors.New("--oidc-issuer and --oidc-audience go together")
	case o.NoAuth && o.Issuer != "":
		return nil, errors.New("give --no-auth or --oidc-issuer, not both")
	case (o.CertFile == "") != (o.KeyFile == ""):
		return nil, errors.New("--tls-cert and --tls-key go together")
	case !local && o.CertFile == "" && !o.BehindProxy:
		return nil, errors.New("beyond loopback the token would travel in the clear: " +
			"give --tls-cert and --tls-key, or --behind-proxy")
	}
	return address, nil
}

// bearerToken makes and prints a token if the user gave none, and no other way to let callers in.
func (in *Invocation) bearerToken() (string, error) {
	o := in.Server.HTTP
	switch {
	case o.NoAuth:
		return "", nil
	case o.TokenFile != "":
		return readToken(o.TokenFile)
	case *in.token.Load() != "" || o.Issuer != "":
		return *in.token.Load(), nil
	}
	token := rand.Text()
	fmt.Fprintf(os.Stderr, "Bearer token: %s\n", token) // whatever the log level
	return token, nil
}

func readToken(path string) (string, error) {
	text, err := textfile.Read(path, maxTokenFile)
	if err != nil {
		return "", fmt.Errorf("--token-file: %w", err)
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return "", fmt.Errorf("--token-file: %s must hold the token and nothing else", path)
	}
	return words[0], nil
}
