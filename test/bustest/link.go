package bustest

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link carries connections to a server. To the rest of NATS, a client behind a frozen one is a frozen process.
type Link struct {
	URL string

	frozen sync.RWMutex
	thaw   func()
	open   sync.Map
	server string
	door   net.Listener
}

// Link lasts until it is cut or the test ends.
func (s *Server) Link(tb testing.TB) *Link {
	tb.Helper()
	door, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	l := &Link{URL: "nats://" + door.Addr().String(), server: strings.TrimPrefix(s.URL, "nats://"), door: door, thaw: func() {}}
	tb.Cleanup(l.Cut)
	go func() {
		for {
			client, err := door.Accept()
			if err != nil {
				return
			}
			go l.carry(client)
		}
	}()
	return l
}

func (l *Link) carry(client net.Conn) {
	l.open.Store(client, nil)
	defer l.open.Delete(client)
	defer client.Close()
	server, err := net.Dial("tcp", l.server)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(gated{server, l}, client)
		l.pass()
		_ = server.Close()
	}()
	_, _ = io.Copy(gated{client, l}, server)
}

func (l *Link) pass() {
	l.frozen.RLock()
	defer l.frozen.RUnlock()
}

type gated struct {
	to   io.Writer
	link *Link
}

func (g gated) Write(data []byte) (int, error) {
	g.link.pass()
	return g.to.Write(data)
}

// Freeze holds everything back, both ways, and keeps the server's side of each connection open.
func (l *Link) Freeze() {
	l.frozen.Lock()
	l.thaw = sync.OnceFunc(l.frozen.Unlock)
}

// Thaw delivers what was held back.
func (l *Link) Thaw() { l.thaw() }

// Cut closes every connection for good, as killing the client would.
func (l *Link) Cut() {
	_ = l.door.Close()
	for client := range l.open.Range {
		_ = client.(net.Conn).Close()
	}
	l.Thaw()
}
