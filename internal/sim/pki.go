package sim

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

// Identity is a certificate with its key.
type Identity struct {
	Certificate     *x509.Certificate
	key             *ecdsa.PrivateKey
	CertPEM, KeyPEM string
}

// Root signs every certificate of the simulator. It exists only in this process.
var Root = sync.OnceValue(func() Identity {
	return issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "simulator root"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
})

// Leaf serves both as the servers' certificate and as a client's.
var Leaf = sync.OnceValue(func() Identity {
	return issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "simulator"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames: []string{"localhost", "*.example.test", "*.arm.example.test", "*.1.azuredatabricks.net",
			"*.cloud.databricks.com", "*.1.gcp.databricks.com"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, new(Root()))
})

func issue(template *x509.Certificate, issuer *Identity) Identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	// Virtual time begins in 2000.
	template.NotBefore, template.NotAfter = time.Unix(0, 0), time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	if issuer == nil {
		issuer = &Identity{Certificate: template, key: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.Certificate, &key.PublicKey, issuer.key))
	return Identity{
		Certificate: must(x509.ParseCertificate(der)), key: key,
		CertPEM: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		KeyPEM:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})),
	}
}

// Roots is a pool that holds Root.
func Roots() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(Root().Certificate)
	return pool
}

// TLS is a server's configuration. Set its ClientAuth for mutual TLS.
func TLS() *tls.Config {
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{Leaf().Certificate.Raw}, PrivateKey: Leaf().key}},
		ClientCAs:    Roots(), MinVersion: tls.VersionTLS12,
	}
}

// HTTP2 is TLS for a server that speaks only HTTP/2.
func HTTP2() *tls.Config {
	config := TLS()
	config.NextProtos = []string{"h2"}
	return config
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
