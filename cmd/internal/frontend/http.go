package frontend

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const tokenVariable = "CLI2MCP_TOKEN"

type httpOptions struct {
	server.Access
	address, tokenFile, certFile, keyFile string
	noAuth                                bool
	drainTime                             time.Duration
}

func (o *httpOptions) register(in *Invocation) {
	flags := in.Flags
	flags.StringVar(&o.address, "http", "", "Serve HTTP at `ADDR`, as in 127.0.0.1:8080, in place of stdio")
	flags.StringVar(&o.tokenFile, "token-file", "", "Read the bearer token from `FILE` (default: $"+tokenVariable+", else a new one)")
	flags.BoolVar(&o.noAuth, "no-auth", false, "Ask for no token; on loopback only")
	flags.StringVar(&o.certFile, "tls-cert", "", "Serve TLS with the certificate in `FILE`")
	flags.StringVar(&o.keyFile, "tls-key", "", "The certificate's key, in `FILE`")
	flags.BoolVar(&o.BehindProxy, "behind-proxy", false, "A proxy in front provides TLS")
	flags.StringSliceVar(&o.Hosts, "allow-host", nil, "Also accept this `HOST` header (repeatable)")
	flags.StringSliceVar(&o.Origins, "allow-origin", nil, "Accept calls from web pages of `ORIGIN` (repeatable)")
	flags.Func("drain-timeout", "On SIGTERM, give running calls `TIME` to finish (default 60s)", config.DurationInto(&o.drainTime))
	in.AfterParse = append(in.AfterParse, func() error {
		o.Token = strings.TrimSpace(os.Getenv(tokenVariable))
		for _, path := range []*string{&o.tokenFile, &o.certFile, &o.keyFile} {
			if *path != "" {
				*path, _ = paths.Absolute(*path) // reading it will say what is wrong
			}
		}
		in.Host.Secrets = []string{o.tokenFile, o.keyFile}
		return os.Unsetenv(tokenVariable) // not even an unconfined call inherits it
	})
}

func (o *httpOptions) listen(ctx context.Context) (*net.TCPListener, error) {
	if !strings.Contains(o.address, ":") {
		o.address = "127.0.0.1:" + o.address
	}
	address, err := net.ResolveTCPAddr("tcp", o.address)
	if err != nil {
		return nil, fmt.Errorf("--http %s: %w", o.address, err)
	}
	switch local := address.IP.IsLoopback(); {
	case o.noAuth && (!local || o.BehindProxy):
		return nil, errors.New("--no-auth works only on a loopback address, with no proxy in front")
	case o.noAuth && o.tokenFile != "":
		return nil, errors.New("give --no-auth or --token-file, not both")
	case (o.certFile == "") != (o.keyFile == ""):
		return nil, errors.New("--tls-cert and --tls-key go together")
	case !local && o.certFile == "" && !o.BehindProxy:
		return nil, errors.New("beyond loopback the token would travel in the clear: give --tls-cert and --tls-key, or --behind-proxy")
	}
	if o.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		o.Certificate = &certificate
	}
	if err := o.settleToken(); err != nil {
		return nil, err
	}
	return server.Bind(ctx, address)
}

func (o *httpOptions) settleToken() error {
	switch {
	case o.noAuth:
		o.Token = ""
	case o.tokenFile != "":
		text, err := textfile.Read(o.tokenFile, 16<<10)
		if err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
		words := strings.Fields(string(text))
		if len(words) != 1 {
			return fmt.Errorf("--token-file: %s must hold the token and nothing else", o.tokenFile)
		}
		o.Token = words[0]
	case o.Token == "":
		o.Token = rand.Text()
		fmt.Fprintf(os.Stderr, "Bearer token: %s\n", o.Token) // whatever the log level
	}
	return nil
}

func (o *httpOptions) serve(ctx context.Context, in *Invocation, mcp *server.Server) error {
	listener, err := o.listen(ctx)
	if err != nil {
		return err
	}
	scheme := map[bool]string{false: "http", true: "https"}[o.Certificate != nil]
	in.Host.Log.Info("listening on " + scheme + "://" + listener.Addr().String() + "/mcp")
	return mcp.Listen(ctx, listener, o.Access, cmp.Or(o.drainTime, time.Minute))
}
