package feedtest

import (
	"fmt"
	"testing"

	"signwire/test/testkit"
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
	files, address := testkit.Certify(tb, tb.TempDir(), certified), FreeAddress(tb)
	server := start(tb, fmt.Sprintf("rtspEncryption: optional\nrtspsAddress: %s\nrtspServerCert: %q\nrtspServerKey: %q", address, files.Cert, files.Key))
	return SecureServer{Server: server, SecureAddress: address, Authority: files.Authority}
}
