package proxy

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
)

// forwarder sends requests on.
type forwarder struct {
	exit            Exit
	direct, proxied *http.Transport
}

// newForwarder returns one whose connections are made under ctx.
func newForwarder(ctx context.Context, exit Exit) forwarder {
	dial := func(_ context.Context, _, address string) (net.Conn, error) { return exit.direct(ctx, address) }
	upstream := func(request *http.Request) (*url.URL, error) {
		return exit.upstream(&url.URL{Scheme: request.URL.Scheme, Host: addressOf(request.URL)})
	}
	return forwarder{
		exit:    exit,
		direct:  &http.Transport{DialContext: dial, DisableCompression: true, MaxIdleConns: 4},
		proxied: &http.Transport{Proxy: upstream, DisableCompression: true, MaxIdleConns: 4},
	}
}

func addressOf(target *url.URL) string {
	port := "80"
	if target.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), port))
}

func (f forwarder) RoundTrip(request *http.Request) (*http.Response, error) {
	upstream, err := f.exit.upstreamFor(request.Context(), request.URL.Scheme, addressOf(request.URL))
	if err != nil {
		return nil, err
	}
	if upstream == nil {
		return f.direct.RoundTrip(request)
	}
	if upstream.User != nil {
		request = request.Clone(request.Context())
		request.Header.Del("Accept-Encoding") // so that an error page can be searched
	}
	response, err := f.proxied.RoundTrip(request)
	if err != nil || upstream.User == nil {
		return response, err
	}
	if err := withholdLogin(response, upstream); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

func (f forwarder) close() {
	f.direct.CloseIdleConnections()
	f.proxied.CloseIdleConnections()
}
