package proxy

import (
	"encoding/base64"
	"errors"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy/scrub"
)

// sendWithSecrets puts the values in a request to a credential's host, and takes them out of the reply.
func (e Exit) sendWithSecrets(out forwarder, request *http.Request, target sandbox.Rule) (*http.Response, error) {
	if request.Header.Get("Upgrade") != "" {
		return nil, e.deny(target, sandbox.Rule{}, "an upgraded connection cannot be scrubbed of the secret")
	}
	silenceTransports()
	var secrets []scrub.Secret
	swapped := http.Header{}
	for _, credential := range e.policy.Credentials {
		secrets = append(secrets, secretOf(credential))
	}
	for name, values := range request.Header {
		for _, written := range values {
			if sent := swap(written, e.secretsFor(target, name)); sent != written {
				swapped.Set(name, sent)
				secrets = append(secrets, basicForm(sent, written)...)
			}
		}
	}
	if len(swapped) > 0 && request.URL.Scheme != "https" && !isLoopback(target) {
		return nil, e.deny(target, sandbox.Rule{}, "plain HTTP carries a secret only to loopback, so use https")
	}
	for name := range request.Header {
		switch {
		case swapped[name] != nil:
			request.Header[name] = swapped[name]
		case len(swapped) > 0 && isOtherLogin(name, request.Header[name]):
			request.Header.Del(name)
			_ = e.deny(target, sandbox.Rule{}, "a request that carries the secret goes without any other login")
		}
	}
	response, err := scrub.New(secrets).RoundTrip(out, request)
	if unreadable, ok := errors.AsType[scrub.UnreadableError](err); ok {
		return nil, e.deny(target, sandbox.Rule{}, unreadable.Error())
	}
	return response, err
}

// silenceTransports turns off the standard logger, which nothing else here uses. An http.Transport prints
// there, unscrubbed, whatever a host sends past the end of a reply.
var silenceTransports = sync.OnceFunc(func() { log.SetOutput(io.Discard) })

func secretOf(credential sandbox.Credential) scrub.Secret {
	return scrub.Secret{Value: credential.Value(), StandIn: sandbox.StandIn(credential.Name)}
}

// secretsFor returns those that one header to one host may carry.
func (e Exit) secretsFor(target sandbox.Rule, header string) (secrets []scrub.Secret) {
	for _, credential := range e.policy.Credentials {
		if credential.Header == header && credential.IsFor(target) {
			secrets = append(secrets, secretOf(credential))
		}
	}
	return secrets
}

// swap returns a header's value with each stand-in replaced, inside a Basic login too.
func swap(written string, secrets []scrub.Secret) string {
	if len(secrets) == 0 {
		return written
	}
	scheme, token, _ := strings.Cut(written, " ")
	login, err := base64.StdEncoding.DecodeString(token)
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return swapWords(written, secrets)
	}
	sent := swapWords(string(login), secrets)
	if sent == string(login) {
		return written
	}
	return scheme + " " + base64.StdEncoding.EncodeToString([]byte(sent))
}

// swapWords replaces only whole stand-ins, since that of TOKEN begins that of TOKEN_2.
func swapWords(text string, secrets []scrub.Secret) string {
	for _, secret := range secrets {
		before, after, found := strings.Cut(text, secret.StandIn)
		if found && (after == "" || !isNameByte(after[0])) {
			text = before + secret.Value + after
		}
	}
	return text
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// basicForm has a Basic login that comes back read as it was written.
func basicForm(sent, written string) []scrub.Secret {
	scheme, sentToken, _ := strings.Cut(sent, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return nil
	}
	_, writtenToken, _ := strings.Cut(written, " ")
	return []scrub.Secret{{Value: sentToken, StandIn: writtenToken}}
}

// loginEndings are how the names of headers that hold a login end.
var loginEndings = []string{
	"authorization", "cookie", "api-key", "apikey", "api-token", "auth", "auth-key", "auth-token", "access-token",
	"private-token", "job-token", "vault-token", "subscription-key",
}

// isOtherLogin reports whether a header could have the host act for an account that the call chose.
func isOtherLogin(name string, values []string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	isLogin := slices.ContainsFunc(loginEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	return isLogin && slices.ContainsFunc(values, func(value string) bool {
		rest, isStandIn := strings.CutPrefix(strings.TrimPrefix(value, "Bearer "), sandbox.StandIn(""))
		return !isStandIn || strings.ContainsAny(rest, " ,;")
	})
}
