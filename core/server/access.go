package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Access says who may call over HTTP.
type Access struct {
	// Token is the bearer token. Empty means that none is asked for.
	Token string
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

func (a Access) allowsToken(header string) bool {
	scheme, token, _ := strings.Cut(header, " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	wanted := sha256.Sum256([]byte(a.Token))
	return a.Token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		header := w.Header()
		refuse := func(status int, why string) {
			header.Set("Connection", "close") // a stranger holds no connection open, and its body is not read
			http.Error(w, why, status)
		}
		if a.listsOrigin(origin) {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id")
		}
		switch {
		case !a.allowsHost(r.Host):
			refuse(http.StatusForbidden, "This Host is not allowed; see --allow-host.")
		case !a.allowsOrigin(origin, r.Host):
			refuse(http.StatusForbidden, "This Origin is not allowed; see --allow-origin.")
		case r.Method == http.MethodOptions:
			refuse(http.StatusNoContent, "")
		case !a.allowsToken(r.Header.Get("Authorization")):
			header.Set("WWW-Authenticate", "Bearer")
			refuse(http.StatusUnauthorized, "Send the server's token, as Authorization: Bearer TOKEN.")
		case r.Method != http.MethodPost:
			header.Set("Allow", http.MethodPost)
			http.Error(w, "Only POST is served: there are no sessions to stream or end.", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
