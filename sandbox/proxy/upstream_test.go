package proxy

import (
	"errors"
	"net/url"
	"testing"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

func TestTheServersProxyGetsNoNameWithAnInnerAddress(t *testing.T) {
	for _, c := range []struct{ rules, resolves, missing string }{
		{"net:example.com", "203.0.113.1", ""},
		{"net:example.com", "", ""},
		{"net:example.com", "203.0.113.1 10.0.0.1", "net:10.0.0.1:443"},
		{"net:example.com net:10.0.0.1", "203.0.113.1 10.0.0.1", ""},
		{"net:example.org", "", "net:example.com:443"},
	} {
		var missing string
		exit := Exit{
			policy: policyOf(t, c.rules),
			lacks:  func(rule sandbox.Rule) { missing = rule.String() },
			lookUp: resolvingTo(c.resolves),
			upstream: func(*url.URL) (*url.URL, error) {
				return &url.URL{Host: "proxy"}, nil
			},
		}
		upstream, err := exit.upstreamFor(t.Context(), "https", "example.com:443")
		refused := c.missing != ""
		if missing != c.missing || errors.Is(err, ErrDenied) != refused || (upstream == nil) != refused {
			t.Errorf("%+v: %v, %v, missing %q", c, upstream, err, missing)
		}
	}
}
