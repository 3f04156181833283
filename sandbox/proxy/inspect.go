package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// inspector holds requests to what the policy says of their hosts, and sends them on.
type inspector struct {
	exit Exit
	// gets serves the hosts that may only be read, and others the rest.
	gets, others forwarder
}

func newInspector(ctx context.Context, exit Exit) inspector {
	return inspector{exit: exit, gets: newForwarder(ctx, exit.forGets()), others: newForwarder(ctx, exit)}
}

func (i inspector) close() {
	i.gets.close()
	i.others.close()
}

func (i inspector) RoundTrip(request *http.Request) (*http.Response, error) {
	policy := i.exit.policy
	target, ok := targetOf(addressOf(request.URL))
	if !ok || !policy.Inspects(target) {
		return i.others.RoundTrip(request)
	}
	request = request.Clone(untraced{request.Context()})
	if strings.EqualFold(request.Header.Get("Upgrade"), "h2c") { // only an offer, which a host may pass over
		request.Header.Del("Upgrade")
		request.Header.Del("Connection")
	}
	out := i.others
	if policy.OnlyGets(target) {
		if method := writingMethod(request); method != "" {
			return nil, i.exit.deny(target, target, "get: allows GET, HEAD and OPTIONS, and not "+method)
		}
		out = i.gets
	}
	var response *http.Response
	var err error
	if policy.HasSecretFor(target) {
		response, err = i.exit.sendWithSecrets(out, request, target)
	} else {
		response, err = out.RoundTrip(request)
	}
	if _, failed := errors.AsType[*tls.CertificateVerificationError](err); failed {
		return nil, i.exit.deny(target, sandbox.Rule{}, "its certificate is not valid for that host under the "+
			"server's roots, which SSL_CERT_FILE can name")
	}
	return response, err
}

// untraced hides the hook by which ReverseProxy passes on informational replies, whose headers would go unread.
type untraced struct{ context.Context }

func (untraced) Value(any) any { return nil }

var readingMethods = []string{http.MethodGet, http.MethodHead, http.MethodOptions}

// writingMethod names what a request asks for beyond reading, or is "". Many hosts let a header or a
// parameter override the method.
func writingMethod(request *http.Request) string {
	if request.Header.Get("Upgrade") != "" {
		return "an upgrade to another protocol"
	}
	if !slices.Contains(readingMethods, request.Method) {
		return request.Method[:min(len(request.Method), 20)]
	}
	var overrides []string
	for name, values := range request.Header {
		if overridesMethod(name) {
			overrides = append(overrides, values...)
		}
	}
	for _, pair := range strings.FieldsFunc(request.URL.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		if overridesMethod(name) {
			overrides = append(overrides, value)
		}
	}
	for _, method := range overrides {
		if !slices.Contains(readingMethods, strings.ToUpper(method)) {
			return "a header or parameter that overrides the method"
		}
	}
	return ""
}

// overridesMethod takes _ and . for -, as some hosts do.
func overridesMethod(name string) bool {
	name = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
	return name == "-method" || strings.HasSuffix(name, "http-method") || strings.HasSuffix(name, "method-override")
}
