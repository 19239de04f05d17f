package feedtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// SecureServer is a [Server] that also speaks RTSPS, with a certificate from an authority of its own.
type SecureServer struct {
	Server
	// Host and port for rtsps://.
	SecureAddress string
	// The path of the authority's certificate.
	Authority string
}

// StartSecure runs MediaMTX with a certificate for one IP address.
func StartSecure(tb testing.TB, certified string) SecureServer {
	tb.Helper()
	dir := tb.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		require.NoError(tb, err)
		require.NoError(tb, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return filepath.Join(dir, name)
	}
	authorityKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	serverKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "A station's CA"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{NotAfter: authority.NotAfter, IPAddresses: []net.IP{net.ParseIP(certified)}}

	der, err := x509.CreateCertificate(rand.Reader, authority, authority, authorityKey.Public(), authorityKey)
	server := SecureServer{SecureAddress: FreeAddress(tb), Authority: write("ca.pem", "CERTIFICATE", der, err)}
	der, err = x509.CreateCertificate(rand.Reader, leaf, authority, serverKey.Public(), authorityKey)
	certificate := write("server.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(serverKey)
	server.Server = start(tb, fmt.Sprintf("rtspEncryption: optional\nrtspsAddress: %s\nrtspServerCert: %q\nrtspServerKey: %q",
		server.SecureAddress, certificate, write("server.key", "PRIVATE KEY", der, err)))
	return server
}
