package main

import (
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"

	"github.com/cli2mcp/cli2mcp/testscripts/certificate"
)

const downloadSize = 256 << 20

// secretMeasures time curl with --secret, beside curl in the same sandbox on a direct connection.
func (b bench) secretMeasures() []measure {
	host := sync.OnceValue(b.startHost)
	beside := func(name, path string, count int) measure {
		fetch := func(grant, prefix string, options ...string) sampler {
			return func() []float64 {
				client, tool := b.ours.start(append(options, grant, prefix+host(), "--no-discovery", "curl")...)
				defer stop(client)
				const format = `{"args":["-sSf","-o","/dev/null","--http1.1","--oauth2-bearer",%q,"--noproxy",%q,%q]}`
				bypassed := ""
				if grant == "--sandbox" {
					bypassed = "*"
				}
				arguments := fmt.Sprintf(format, "cli2mcp-secret-BENCH_TOKEN", bypassed, "https://"+host()+path)
				return timed(count, func() { succeed(client, tool, arguments) })
			}
		}
		return measure{
			name: name, unit: "ms", rounds: 7, refName: "direct",
			ours: fetch("--secret", "BENCH_TOKEN@"),
			ref:  fetch("--sandbox", "net:", "--env", "CURL_CA_BUNDLE="+b.path("host.pem")),
		}
	}
	return []measure{beside("secret: a small request", "/", 20), beside("secret: a download of 256 MiB", "/large", 2)}
}

// startHost returns the address of a loopback HTTPS server, which the servers that start later trust.
func (b bench) startHost() string {
	pair, root, err := certificate.ForLoopback()
	check(err)
	check(os.WriteFile(b.path("host.pem"), root, 0o600))
	check(os.Setenv("SSL_CERT_FILE", b.path("host.pem")))
	check(os.Setenv("BENCH_TOKEN", rand.Text()))
	block := make([]byte, 1<<20)
	must(rand.Read(block))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/large" {
			fmt.Fprintln(w, "ok")
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(downloadSize))
		for range downloadSize / len(block) {
			must(w.Write(block))
		}
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	return server.Listener.Addr().String()
}
