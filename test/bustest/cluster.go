package bustest

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// Cluster is three servers in this process.
type Cluster struct {
	// The three addresses, comma-separated.
	URL     string
	Servers []*Server

	tb testing.TB
}

// StartCluster waits until JetStream has a leader that knows every server.
func StartCluster(tb testing.TB) *Cluster {
	tb.Helper()
	// A server must be given its routes before the others have started.
	var reserved []net.Listener
	var routes, urls []string
	for range 3 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(tb, err)
		reserved, routes = append(reserved, listener), append(routes, "nats://"+listener.Addr().String())
	}
	for _, listener := range reserved {
		require.NoError(tb, listener.Close())
	}
	c := &Cluster{tb: tb}
	for i, listener := range reserved {
		started := StartWith(tb, func(options *server.Options) {
			options.ServerName, options.Routes = fmt.Sprint("nats-", i), server.RoutesFromStr(strings.Join(routes, ","))
			options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port}
		})
		c.Servers, urls = append(c.Servers, started), append(urls, started.URL)
	}
	c.URL = strings.Join(urls, ",")
	c.find(func(s *Server) bool { return len(s.running.JetStreamClusterPeers()) == len(c.Servers) })
	return c
}

// Leader waits for a stream to have a leader.
func (c *Cluster) Leader(stream string) *Server {
	c.tb.Helper()
	return c.find(func(s *Server) bool { return s.running.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) })
}

func (c *Cluster) find(match func(*Server) bool) *Server {
	c.tb.Helper()
	var found int
	require.Eventually(c.tb, func() bool {
		found = slices.IndexFunc(c.Servers, func(s *Server) bool { return s.running.Running() && match(s) })
		return found >= 0
	}, 2*time.Minute, 20*time.Millisecond)
	return c.Servers[found]
}
