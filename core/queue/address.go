package queue

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/cli2mcp/cli2mcp/core/textfile"
)

const maxCredentialsFile = 64 << 10

// Address says where NATS is, and how to log in. Its String holds no credentials.
type Address struct {
	servers []string
	options []nats.Option
	// InURL holds the passwords and tokens as the URLs spell them, and Secrets all that are known.
	InURL, Secrets []string
}

func (a *Address) String() string { return strings.Join(a.servers, ",") }

// NewAddress takes the URLs of one cluster with commas between them, and files of credentials and of roots.
func NewAddress(urls string, credentialFiles []string, rootsFile string) (*Address, error) {
	a := &Address{}
	for text := range strings.SplitSeq(strings.Clone(urls), ",") {
		parsed, err := url.Parse(strings.TrimSpace(text))
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "nats" && parsed.Scheme != "tls" ||
			strings.Trim(parsed.Path, "/")+parsed.RawQuery+parsed.Fragment != "" {
			return nil, errors.New("--queue takes nats://HOST:PORT or tls://HOST:PORT") // the text may hold a password
		}
		a.servers = append(a.servers, parsed.Scheme+"://"+parsed.Host)
		if parsed.User != nil {
			_, rest, _ := strings.Cut(text, "://")
			a.InURL = append(a.InURL, rest[:strings.LastIndex(rest, "@")])
			password, hasPassword := parsed.User.Password()
			a.logIn(parsed.User.Username(), password, hasPassword)
		}
	}
	for _, path := range credentialFiles {
		if err := a.readCredentials(path); err != nil {
			return nil, fmt.Errorf("--queue-credentials: %w", err)
		}
	}
	if rootsFile != "" {
		a.options = append(a.options, nats.RootCAs(rootsFile))
	}
	return a, nil
}

// logIn takes a name without a password for a token.
func (a *Address) logIn(name, password string, hasPassword bool) {
	if hasPassword {
		a.options = append(a.options, nats.UserInfo(name, password))
		a.Secrets = append(a.Secrets, password)
		return
	}
	a.options = append(a.options, nats.Token(name))
	a.Secrets = append(a.Secrets, name)
}

// readCredentials tells the kind of a file by its content.
func (a *Address) readCredentials(path string) error {
	content, err := textfile.Read(path, maxCredentialsFile)
	if err != nil {
		return err
	}
	const seedLength = 58
	line := strings.TrimSpace(string(content))
	switch {
	case bytes.Contains(content, []byte("BEGIN NATS USER JWT")):
		a.options = append(a.options, nats.UserCredentials(path))
	case bytes.Contains(content, []byte("BEGIN CERTIFICATE")):
		if _, err := tls.X509KeyPair(content, content); err != nil {
			return fmt.Errorf("%s must hold a certificate and its key: %w", path, err)
		}
		a.options = append(a.options, nats.ClientCert(path, path))
	case strings.HasPrefix(line, "SU") && len(line) == seedLength:
		option, err := nats.NkeyOptionFromSeed(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		a.options = append(a.options, option)
		a.Secrets = append(a.Secrets, line)
	case line == "" || strings.Contains(line, "\n"):
		const kinds = "a .creds file, or hold a seed, USER:PASSWORD, a token, or a certificate and its key"
		return fmt.Errorf("%s must be %s", path, kinds)
	default:
		a.logIn(strings.Cut(line, ":"))
	}
	return nil
}
