package proxy

import (
	"encoding/pem"
	"os"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	certificateBlock = "CERTIFICATE"
	maxRootsFile     = 16 << 20
)

// trustVariables are the usual ones that name a file of certificate authorities.
var trustVariables = []string{
	"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS",
	"NPM_CONFIG_CAFILE", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "DENO_CERT",
}

// systemRoots are where distributions keep theirs.
var systemRoots = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// Roots returns what calls must trust, as PEM: the proxy's authority, and all that they would have trusted
// for hosts that they reach untouched.
func Roots(policy sandbox.Policy, env sandbox.Environment) ([]byte, error) {
	a, err := theAuthority()
	if err != nil {
		return nil, err
	}
	if !policy.Has(sandbox.Net) && !policy.Has(sandbox.Listen) {
		return a.rootPEM(), nil // a client takes tens of milliseconds to read a system's list
	}
	files := []string{os.Getenv("SSL_CERT_FILE")}
	for _, key := range trustVariables {
		files = append(files, env.Get(key))
	}
	if i := slices.IndexFunc(systemRoots, paths.Exists); i >= 0 && policy.Has(sandbox.Net) {
		files = append(files, systemRoots[i])
	}
	roots := a.rootPEM()
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		roots = append(roots, certificatesIn(file)...)
	}
	return roots, nil
}

// certificatesIn leaves out whatever else a file holds, such as a key.
func certificatesIn(file string) (found []byte) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	rest, _ := textfile.Read(file, maxRootsFile) // a call could not have used it either
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return found
		}
		if block.Type == certificateBlock {
			found = append(found, pem.EncodeToMemory(block)...)
		}
	}
}

// Trusting returns the variables that have clients trust a file of Roots.
func Trusting(file string) (env []string) {
	for _, key := range trustVariables {
		env = append(env, key+"="+file)
	}
	return env
}
