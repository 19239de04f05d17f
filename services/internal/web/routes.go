package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"
)

const (
	mostEventStreams = 1000
	// Each export reads up to a day of the record.
	mostExports = 16

	requestLimit  = 15 * time.Second
	responseLimit = time.Minute
	idleLimit     = 2 * time.Minute
	largestHeader = 64 << 10
	shutdownLimit = 2 * time.Second
)

// Site is what one process serves.
type Site struct {
	// Empty in a process without the captioner, which serves only the routes for operations.
	Channels []*Channel
	Health   *Health
	Metrics  http.Handler
}

// Handler returns the routes.
func (s Site) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.Handle("GET /readyz", s.Health)
	routes.Handle("GET /metrics", s.Metrics)
	if len(s.Channels) > 0 {
		s.addPage(routes)
		routes.Handle("/channels/{name}/whep", s.channel(func(c *Channel, w http.ResponseWriter, r *http.Request) {
			c.stream.ServeEndpoint(w, r)
		}))
		routes.Handle("/channels/{name}/whep/{session}", s.channel(func(c *Channel, w http.ResponseWriter, r *http.Request) {
			c.stream.ServeSession(w, r, r.PathValue("session"))
		}))
		routes.Handle("GET /channels/{name}/captions.vtt", atMost(mostExports, s.channel((*Channel).serveVTT)))
		routes.Handle("GET /channels/{name}/events", atMost(mostEventStreams, s.channel((*Channel).serveEvents)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		routes.ServeHTTP(w, r)
	})
}

func (s Site) find(name string) *Channel {
	if i := slices.IndexFunc(s.Channels, func(c *Channel) bool { return c.bus.Name() == name }); i >= 0 {
		return s.Channels[i]
	}
	return nil
}

// channel serves a route of the channel named in the path, to players on any site.
func (s Site) channel(serve func(*Channel, http.ResponseWriter, *http.Request)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if channel := s.find(r.PathValue("name")); channel != nil {
			serve(channel, w, r)
		} else {
			http.Error(w, "there is no such channel", http.StatusNotFound)
		}
	})
}

// atMost refuses requests beyond a number at once.
func atMost(count int, next http.Handler) http.Handler {
	places := make(chan struct{}, count)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "5")
			http.Error(w, "too many of these requests are under way", http.StatusServiceUnavailable)
		}
	})
}

// Serve answers requests until ctx is done, which also ends those under way.
func (s Site) Serve(ctx context.Context, listener net.Listener, log *slog.Logger) error {
	server := &http.Server{
		Handler: s.Handler(), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadTimeout: requestLimit, WriteTimeout: responseLimit, IdleTimeout: idleLimit, MaxHeaderBytes: largestHeader,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}
