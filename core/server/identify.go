package server

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// metadataPath is where RFC 9728 puts the document that names a resource's provider.
const metadataPath = "/.well-known/oauth-protected-resource"

func bearerOf(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// hasToken reports whether a request has the server's own token, or none is asked for.
func (a Access) hasToken(r *http.Request) bool {
	token := a.Token()
	given := sha256.Sum256([]byte(bearerOf(r)))
	wanted := sha256.Sum256([]byte(token))
	return token == "" || subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

// identify returns who sent a request. If it may not be served, identify has refused it.
func (a Access) identify(w http.ResponseWriter, r *http.Request) (caller call.Caller, ok bool) {
	if a.Users == nil {
		return call.Caller{Address: a.addressOf(r)}, a.demandToken(w, r)
	}
	challenge := fmt.Sprintf("Bearer resource_metadata=%q", a.metadataURL(r))
	why := "Log in at " + a.Users.Issuer + ", and send its token as Authorization: Bearer TOKEN."
	if token := bearerOf(r); token != "" {
		caller, err := a.Users.Verify(r.Context(), token)
		if err == nil {
			caller.Address = a.addressOf(r)
			return caller, true
		}
		challenge += `, error="invalid_token"`
		why = fmt.Sprintf("The token is not accepted: %.300s", err)
	}
	w.Header().Set("WWW-Authenticate", challenge)
	turnAway(w, http.StatusUnauthorized, why)
	return call.Caller{}, false
}

func (a Access) demandToken(w http.ResponseWriter, r *http.Request) bool {
	if a.hasToken(r) {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	turnAway(w, http.StatusUnauthorized, "Send the server's token, as Authorization: Bearer TOKEN.")
	return false
}

// addressOf believes only the last of the forwarded addresses, which the proxy in front has added.
func (a Access) addressOf(r *http.Request) string {
	forwarded := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	address, err := netip.ParseAddr(strings.TrimSpace(forwarded[len(forwarded)-1]))
	if a.BehindProxy && err == nil {
		return address.WithZone("").String()
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

// resource is the URL by which the client knows this server.
func (a Access) resource(r *http.Request) *url.URL {
	named, err := url.Parse(a.Users.Audience)
	if err == nil && strings.EqualFold(named.Host, r.Host) && strings.HasPrefix(named.Scheme, "http") {
		return named
	}
	own := &url.URL{Scheme: "http", Host: r.Host, Path: "/mcp"}
	if a.Certificate != nil || a.BehindProxy && r.Header.Get("X-Forwarded-Proto") != "http" {
		own.Scheme = "https"
	}
	return own
}

func (a Access) metadataURL(r *http.Request) string {
	address := a.resource(r)
	address.Path = metadataPath + strings.TrimSuffix(address.Path, "/")
	return address.String()
}

func (a Access) serveMetadata(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode(struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported"`
	}{a.resource(r).String(), []string{a.Users.Issuer}, []string{"header"}, a.Users.Scopes}))
}

var traceParent = text.Pattern(`^[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}`)

// caller adds the W3C trace id of the request's _meta, or else of its header.
func (x *exchange) caller() call.Caller {
	caller := x.from.caller
	if parent := cmp.Or(textOf(x.traceParent), x.from.header.Get("Traceparent")); parent != "" {
		if match := traceParent().FindStringSubmatch(parent); match != nil {
			caller.Trace = match[1]
		}
	}
	return caller
}
