package bustest

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// Server is a NATS server with JetStream that runs until the test ends.
type Server struct {
	// URL stays the same across a restart.
	URL string

	tb      testing.TB
	port    int
	store   string
	running *server.Server
}

// Start runs a server on a free port.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, port: server.RANDOM_PORT}
	s.Restart()
	return s
}

// Stop ends the server.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Restart brings a stopped server back on its port, having lost everything that it stored.
func (s *Server) Restart() {
	s.tb.Helper()
	s.store = s.tb.TempDir()
	s.Resume()
}

// Resume brings a stopped server back on its port, with what it had stored.
func (s *Server) Resume() {
	s.tb.Helper()
	running, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: s.port, NoSigs: true, NoLog: true, JetStream: true, StoreDir: s.store,
	})
	require.NoError(s.tb, err)
	s.running = running
	s.tb.Cleanup(s.Stop)
	running.Start()
	require.True(s.tb, running.ReadyForConnections(time.Minute))
	s.URL, s.port = running.ClientURL(), running.Addr().(*net.TCPAddr).Port
}
