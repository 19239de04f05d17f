package feedtest

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"testing"

	"signwire/test/testkit"

	"github.com/stretchr/testify/require"
)

// Reading the path "private" takes this user and password.
const (
	User     = "viewer"
	Password = "p@ss#w0rd"
)

const config = `
logLevel: error
rtspAddress: %s
rtspTransports: [tcp]
rtspAuthMethods: [basic, digest]
rtmp: no
hls: no
webrtc: no
srt: no
writeQueueSize: 8192
authInternalUsers:
  - user: any
    permissions: [{action: publish}, {action: read, path: news}]
  - user: %s
    pass: %q
    permissions: [{action: read}]
paths:
  all_others:
`

// Server is a MediaMTX on loopback that runs until the test ends.
type Server struct {
	// Host and port.
	Address string
}

// FreeAddress is a port on loopback on which nothing listens now.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, listener.Close())
	return listener.Addr().String()
}

// Start runs MediaMTX and waits until it listens.
func Start(tb testing.TB) Server {
	tb.Helper()
	return start(tb, "")
}

func start(tb testing.TB, moreConfig string) Server {
	tb.Helper()
	// MediaMTX does not say which port it was given.
	address := FreeAddress(tb)
	LaunchMediaMTX(tb, moreConfig+fmt.Sprintf(config, address, User, Password), address)
	return Server{Address: address}
}

// LaunchMediaMTX runs one with any config, and waits until it listens at an address.
func LaunchMediaMTX(tb testing.TB, config, address string) *testkit.Process {
	tb.Helper()
	process := testkit.Launch(tb, exec.Command("mediamtx", testkit.WriteFile(tb, tb.TempDir(), "mediamtx.yml", config)))
	testkit.Eventually(tb, "MediaMTX", func() bool {
		conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
	return process
}

// URL is the address of a path. Anyone can read the path "news".
func (s Server) URL(path string) string { return "rtsp://" + s.Address + "/" + path }

// Publish has ffmpeg send to a path in real time, until stop is called or the test ends.
// The arguments give its input and encoding.
func (s Server) Publish(tb testing.TB, path string, arguments ...string) (stop func()) {
	tb.Helper()
	arguments = slices.Concat([]string{"-nostdin", "-v", "error", "-re"}, arguments, []string{"-rtsp_transport", "tcp", "-f", "rtsp", s.URL(path)})
	return testkit.Launch(tb, exec.Command("ffmpeg", arguments...)).Kill
}
