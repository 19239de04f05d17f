package web

import (
	"context"
	"errors"
	"fmt"
	stdlog "log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const shutdownLimit = 2 * time.Second

// Handler returns the routes, behind the checks that every request passes.
func (s *Site) Handler() http.Handler { return s.guard(s.routes()) }

func (s *Site) routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		s.serveReadiness(w, !s.Access.Exposed || s.Access.isOperator(r))
	})
	routes.Handle("GET /metrics", s.Metrics)
	if s.OperationsOnly {
		return routes
	}
	routes.HandleFunc("GET /channels", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, s.listing()) })
	s.addAPI(routes)
	s.addDesk(routes)
	s.addTiming(routes)
	s.addPage(routes)
	s.addWHEP(routes)
	s.addWHIP(routes)
	s.addRecord(routes)
	s.addHLS(routes)
	routes.Handle("GET /channels/{name}/events", atMost(maxEventStreams, s.untilDrained(s.viewer(serveEvents))))
	return routes
}

func (s *Site) guard(routes http.Handler) http.Handler {
	var addresses, probes addressRates
	operator := newBucket(operatorRate)
	// The operator and the probes have allowances apart, so that a flood from behind the same proxy can neither lock
	// the console out nor have the process taken for dead.
	allowed := func(r *http.Request) bool {
		switch {
		case s.Access.isOperator(r):
			return operator.Allow()
		case r.URL.Path == "/healthz", r.URL.Path == "/readyz":
			return probes.allow(s.Access.sender(r), time.Now())
		}
		return addresses.allow(s.Access.sender(r), time.Now())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		// A load balancer that deals out connections would keep sending this one's requests here.
		if s.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		shared := !forViewers(r.URL.Path) || s.Access.shareWithOrigin(w.Header(), r)
		limit := s.bodyLimit(r)
		switch {
		case s.Access.foreignHost(r):
			http.Error(w, "signwire is not known by that name: use its IP address, or give the name with --host", http.StatusForbidden)
		case !shared:
			http.Error(w, "another site's page cannot watch: name the site with --origin", http.StatusForbidden)
		case !allowed(r):
			tooFast(w)
		case r.ContentLength > limit:
			tooLarge(w, limit)
		case r.Method == http.MethodOptions:
			serveOptions(w, r)
		default:
			http.MaxBytesHandler(routes, limit).ServeHTTP(w, r)
		}
	})
}

// Serve answers requests until ctx is done, which also ends those under way.
func (s *Site) Serve(ctx context.Context, listener net.Listener, log *slog.Logger) error {
	server := &http.Server{
		Handler: s.Handler(), BaseContext: func(net.Listener) context.Context { return ctx }, ConnState: closeBeyond(maxConnections),
		ReadTimeout: requestLimit, WriteTimeout: responseLimit, IdleTimeout: idleLimit, MaxHeaderBytes: largestHeader,
		ErrorLog: stdlog.New(serverLog{log}, "", 0),
	}
	group, serving := errgroup.WithContext(ctx)
	if s.Peers != nil && s.Media != nil {
		group.Go(func() error { return s.Peers.ServeSessions(serving, s.Media.Holder(), s.answerPeer) })
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	<-serving.Done()
	patience, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return errors.Join(server.Close(), group.Wait())
	}
	return group.Wait()
}

// serverLog keeps the lines that any stranger can cause out of the warnings.
type serverLog struct{ log *slog.Logger }

func (l serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); strings.Contains(text, "panic") {
		l.log.Error(text)
	} else if strings.HasPrefix(text, "http: TLS handshake error") || strings.HasPrefix(text, "http2: ") {
		l.log.Debug(text)
	} else {
		l.log.Warn(text)
	}
	return len(line), nil
}
