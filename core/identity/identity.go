// Package identity verifies the bearer tokens of an OpenID Connect provider.
package identity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/cli2mcp/cli2mcp/core/call"
)

const (
	fetchTime = 10 * time.Second
	// fetchGap keeps strangers' tokens, each of which has the keys fetched anew, from flooding the provider.
	fetchGap = 250 * time.Millisecond
	// keysAge is the longest that a key is trusted after a reachable provider has withdrawn it.
	keysAge = 5 * time.Minute
	// groupsScope brings the groups claim, at the providers that have such a scope.
	groupsScope = "groups"
)

// algorithms leaves out "none", and those with a shared secret.
var algorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// Verifier checks tokens for one audience.
type Verifier struct {
	Issuer, Audience string
	// Scopes are what a client should ask for. Providers refuse a login that asks for none.
	Scopes []string

	tokens  *oidc.IDTokenVerifier
	keys    oidc.KeySet
	fetches *paced
}

// New reads the provider's discovery document.
func New(ctx context.Context, issuer, audience string) (*Verifier, error) {
	if err := checkSecure(issuer); err != nil {
		return nil, err
	}
	v := &Verifier{Issuer: issuer, Audience: audience, fetches: &paced{}}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: fetchTime}), issuer)
	if err != nil {
		return nil, err
	}
	var document struct {
		Keys   string   `json:"jwks_uri"`
		Scopes []string `json:"scopes_supported"`
	}
	if err := errors.Join(provider.Claims(&document), checkSecure(document.Keys)); err != nil {
		return nil, fmt.Errorf("the provider's jwks_uri: %w", err)
	}
	v.Scopes = []string{oidc.ScopeOpenID}
	if slices.Contains(document.Scopes, groupsScope) {
		v.Scopes = append(v.Scopes, groupsScope)
	}
	fetching := oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Timeout: fetchTime, Transport: v.fetches})
	v.keys = oidc.NewRemoteKeySet(fetching, document.Keys)
	v.tokens = oidc.NewVerifier(issuer, v.keys, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms})
	return v, nil
}

func checkSecure(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return err
	}
	isLoopback := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	if parsed.Scheme != "https" && (parsed.Scheme != "http" || !isLoopback) {
		return fmt.Errorf("%.200q must be an https URL, or an http one on loopback", address)
	}
	return nil
}

// Verify checks a token's signature, issuer, audience and expiry, and returns who it stands for.
func (v *Verifier) Verify(ctx context.Context, token string) (call.Caller, error) {
	v.refreshKeys(ctx)
	verified, err := v.tokens.Verify(ctx, token)
	if err != nil {
		return call.Caller{}, err
	}
	var claims struct {
		Groups groups `json:"groups"`
	}
	if err := verified.Claims(&claims); err != nil {
		return call.Caller{}, err
	}
	if verified.Subject == "" {
		return call.Caller{}, errors.New("the token has no subject")
	}
	return call.Caller{User: verified.Subject, Groups: claims.Groups}, nil
}

// signedByNobody is {"alg":"RS256"}, {} and a wrong signature.
const signedByNobody = "eyJhbGciOiJSUzI1NiJ9.e30.AAAA"

// refreshKeys has old keys fetched anew, which the library does only for a token that they fail.
func (v *Verifier) refreshKeys(ctx context.Context) {
	if last := v.fetches.last.Load(); last != nil && time.Since(*last) > keysAge {
		_, _ = v.keys.VerifySignature(ctx, signedByNobody) // if the fetch fails, the old keys stay
	}
}

// groups is a list, or a single name as some providers send for a list of one.
type groups []string

func (g *groups) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*g = groups{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(g))
}

// paced leaves fetchGap between requests. The library makes one at a time.
type paced struct{ last atomic.Pointer[time.Time] }

func (p *paced) RoundTrip(request *http.Request) (*http.Response, error) {
	if last := p.last.Load(); last != nil {
		time.Sleep(fetchGap - time.Since(*last))
	}
	p.last.Store(new(time.Now()))
	return http.DefaultTransport.RoundTrip(request)
}
