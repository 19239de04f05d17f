package feedtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for what should happen at once. It is generous for a loaded machine,
// and lets a looped feed come round several times.
const Patience = 150 * time.Second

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
	path := filepath.Join(tb.TempDir(), "mediamtx.yml")
	require.NoError(tb, os.WriteFile(path, fmt.Appendf([]byte(moreConfig), config, address, User, Password), 0o600))
	background(tb, "mediamtx", path)
	require.Eventually(tb, func() bool {
		conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	}, Patience, 20*time.Millisecond, "MediaMTX did not start")
	return Server{Address: address}
}

// URL is the address of a path. Anyone can read the path "news".
func (s Server) URL(path string) string { return "rtsp://" + s.Address + "/" + path }

// Publish has ffmpeg send to a path in real time, until stop is called or the test ends.
// The arguments give its input and encoding.
func (s Server) Publish(tb testing.TB, path string, arguments ...string) (stop func()) {
	tb.Helper()
	return background(tb, "ffmpeg", slices.Concat(
		[]string{"-nostdin", "-v", "error", "-re"}, arguments, []string{"-rtsp_transport", "tcp", "-f", "rtsp", s.URL(path)})...)
}

func background(tb testing.TB, name string, arguments ...string) (stop func()) {
	tb.Helper()
	ctx, cancel := context.WithCancel(tb.Context())
	command := exec.CommandContext(ctx, name, arguments...)
	command.Stdout, command.Stderr = tb.Output(), tb.Output()
	stop = sync.OnceFunc(func() {
		cancel()
		_ = command.Wait()
	})
	tb.Cleanup(stop)
	require.NoError(tb, command.Start(), "make test puts %s on PATH", name)
	return stop
}
