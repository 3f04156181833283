package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

// maxSigned bounds the certificates that are kept, since a rule such as *.example.com names hosts without end.
const maxSigned = 1024

// authority signs the certificates of inspected hosts. Its key is never written anywhere.
type authority struct {
	root *x509.Certificate
	key  *ecdsa.PrivateKey

	mutex  sync.Mutex
	signed map[string]*tls.Certificate
}

// theAuthority is made when it is first needed, and lasts as long as the server.
var theAuthority = sync.OnceValues(func() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "cli2mcp sandbox proxy"},
		NotBefore:             time.Now().AddDate(0, 0, -1),
		NotAfter:              time.Now().AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	root, err := x509.ParseCertificate(encoded)
	return &authority{root: root, key: key, signed: map[string]*tls.Certificate{}}, err
})

func (a *authority) rootPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: certificateBlock, Bytes: a.root.Raw})
}

// certificateFor returns a certificate for one name or address.
func certificateFor(host string) (*tls.Certificate, error) {
	a, err := theAuthority()
	if err != nil {
		return nil, err
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if known := a.signed[host]; known != nil {
		return known, nil
	}
	if len(a.signed) == maxSigned {
		clear(a.signed)
	}
	a.signed[host], err = a.sign(host)
	return a.signed[host], err
}

func (a *authority) sign(host string) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: host[:min(len(host), 64)]},
		NotBefore:   a.root.NotBefore,
		NotAfter:    a.root.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, a.root, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, nil
}
