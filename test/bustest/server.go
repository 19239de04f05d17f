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
	adjust  func(*server.Options)
}

// Start runs a server on a free port.
func Start(tb testing.TB) *Server {
	tb.Helper()
	return StartWith(tb, func(*server.Options) {})
}

// StartWith is Start with other options.
func StartWith(tb testing.TB, adjust func(*server.Options)) *Server {
	tb.Helper()
	s := &Server{tb: tb, port: server.RANDOM_PORT, adjust: adjust}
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
	options := &server.Options{Host: "127.0.0.1", Port: s.port, NoSigs: true, NoLog: true, JetStream: true, StoreDir: s.store}
	s.adjust(options)
	running, err := server.NewServer(options)
	require.NoError(s.tb, err)
	s.running = running
	s.tb.Cleanup(s.Stop)
	running.Start()
	require.True(s.tb, running.ReadyForConnections(time.Minute))
	s.URL, s.port = running.ClientURL(), running.Addr().(*net.TCPAddr).Port
}

// StopJetStream leaves only core NATS, until the server is stopped and resumed.
func (s *Server) StopJetStream() { require.NoError(s.tb, s.running.DisableJetStream()) }
