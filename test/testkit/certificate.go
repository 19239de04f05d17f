package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate is the paths of three PEM files.
type Certificate struct{ Authority, Cert, Key string }

// Certify writes a new authority into a folder, with a certificate from it for one IP address.
func Certify(tb testing.TB, dir, address string) Certificate {
	tb.Helper()
	write := func(name, kind string, der []byte) string {
		return WriteFile(tb, dir, name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "A station's CA"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	sign := func(name string, template *x509.Certificate, holder *ecdsa.PrivateKey) string {
		der, err := x509.CreateCertificate(rand.Reader, template, authority, holder.Public(), authorityKey)
		require.NoError(tb, err)
		return write(name, "CERTIFICATE", der)
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(tb, err)
	return Certificate{
		Authority: sign("ca.pem", authority, authorityKey),
		Cert:      sign("cert.pem", &x509.Certificate{NotAfter: authority.NotAfter, IPAddresses: []net.IP{net.ParseIP(address)}}, key),
		Key:       write("key.pem", "PRIVATE KEY", private),
	}
}
