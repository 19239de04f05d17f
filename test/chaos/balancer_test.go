package chaos

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A replica that does not answer /readyz within this time is out of the rotation until it does.
const probeInterval = time.Second

// balancer gives each request to the next captioner that is ready, and keeps no client with any.
type balancer struct {
	*httptest.Server

	mutex sync.Mutex
	ready []*url.URL
	turn  int
	// If set, it gets every request.
	only *url.URL
}

func startBalancer(t *testing.T) *balancer {
	b := &balancer{}
	b.Server = httptest.NewServer(&httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.turn++
		if b.only != nil {
			r.SetURL(b.only)
		} else if len(b.ready) > 0 {
			r.SetURL(b.ready[b.turn%len(b.ready)])
		}
		r.Out.Host = r.In.Host
	}})
	t.Cleanup(b.Close)
	return b
}

func (b *balancer) add(t *testing.T, address string) {
	target, err := url.Parse(address)
	require.NoError(t, err)
	go func() {
		client := &http.Client{Timeout: probeInterval}
		for ticker := time.Tick(probeInterval); t.Context().Err() == nil; <-ticker {
			response, err := client.Get(address + "readyz")
			ready := err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
			b.mutex.Lock()
			b.ready = slices.DeleteFunc(b.ready, func(other *url.URL) bool { return other == target })
			if ready {
				b.ready = append(b.ready, target)
			}
			b.mutex.Unlock()
		}
	}()
}

// steer sends everything to one captioner, until it is called with no address.
func (b *balancer) steer(t *testing.T, address string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.only = nil
	if address != "" {
		var err error
		b.only, err = url.Parse(address)
		require.NoError(t, err)
	}
}
