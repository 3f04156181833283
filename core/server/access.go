package server

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/identity"
)

// Access says who may call over HTTP.
type Access struct {
	// Token returns the server's own bearer token. Empty means that none is asked for.
	Token func() string
	// Users, if set, verifies those who call. Token then opens only the metrics.
	Users *identity.Verifier
	// Certificate, if set, turns on TLS, and its names are allowed as Host.
	Certificate *tls.Certificate
	// BehindProxy allows any Host, unless Hosts lists some.
	BehindProxy    bool
	Hosts, Origins []string
}

func hostName(authority string) string {
	return (&url.URL{Host: strings.ToLower(authority)}).Hostname()
}

// allowsHost stops DNS rebinding, in which a page reaches this server under its own site's name.
// An address is no such name.
func (a Access) allowsHost(authority string) bool {
	host := hostName(authority)
	return host == "localhost" || net.ParseIP(host) != nil || a.BehindProxy && len(a.Hosts) == 0 ||
		slices.ContainsFunc(a.Hosts, func(allowed string) bool { return hostName(allowed) == host }) ||
		a.Certificate != nil && a.Certificate.Leaf.VerifyHostname(host) == nil
}

func (a Access) allowsOrigin(origin, authority string) bool {
	parsed, err := url.Parse(origin)
	isOwn := err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, authority)
	return origin == "" || isOwn || a.listsOrigin(origin)
}

func (a Access) listsOrigin(origin string) bool {
	return slices.ContainsFunc(a.Origins, func(allowed string) bool {
		return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
}

func turnAway(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Connection", "close") // a stranger holds no connection open, and its body is not read
	http.Error(w, why, status)
}

// guard checks where a request comes from, and leaves who sent it to next.
func (a Access) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if a.listsOrigin(origin) {
			header := w.Header()
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
		}
		switch {
		case !a.allowsHost(r.Host):
			turnAway(w, http.StatusForbidden, "This Host is not allowed; see --allow-host.")
		case !a.allowsOrigin(origin, r.Host):
			turnAway(w, http.StatusForbidden, "This Origin is not allowed; see --allow-origin.")
		case r.Method == http.MethodOptions:
			turnAway(w, http.StatusNoContent, "")
		default:
			next(w, r)
		}
	}
}
