package bus

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"signwire/internal/secret"
)

const (
	// Short enough that after a restart of NATS every replica is back before any misses another.
	reconnectPause  = 250 * time.Millisecond
	reconnectJitter = 100 * time.Millisecond
	// With two pings unanswered, a dead connection is noticed in seconds and not in minutes.
	pingInterval = time.Second
	writeTimeout = 2 * time.Second
	// JetStream's own limit.
	maxCopies = 5
)

// Options says how to reach NATS, and how it is to keep things.
type Options struct {
	// Comma-separated. Each may hold USER:PASSWORD@ or TOKEN@.
	Addresses string
	Files
	// As in [Store].
	Keep        time.Duration
	ShortenKeep bool
	// How many servers hold each stream and bucket. Zero creates three copies in a cluster, and changes none.
	Copies int
}

// Files are read again for each connection, so that a renewal needs no restart. Each is optional.
type Files struct {
	// A user's JWT and seed.
	Creds string
	// In PEM: whom to trust, and the client's certificate and key. Any of them makes TLS a requirement.
	CA, Cert, Key string
}

// Check reads the files and refuses what could never work. It connects to nothing.
func (o Options) Check() error {
	if o.Copies < 0 || o.Copies > maxCopies {
		return fmt.Errorf("NATS cannot keep %d copies: give --nats-replicas from 1 to %d", o.Copies, maxCopies)
	}
	return errors.Join(retention{o.Keep, o.ShortenKeep}.check(), checkCreds(o.Creds), checkAuthority(o.CA), checkPair(o.Cert, o.Key))
}

func checkCreds(path string) error {
	if path == "" {
		return nil
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("--nats-creds: %w", err)
	}
	token, noToken := jwt.ParseDecoratedJWT(contents)
	_, noClaims := jwt.DecodeUserClaims(token)
	// The parsers' own errors can quote the file.
	if _, noSeed := jwt.ParseDecoratedUserNKey(contents); errors.Join(noToken, noClaims, noSeed) != nil {
		return fmt.Errorf("--nats-creds: %s does not hold a user's JWT and seed: make one with `nsc generate creds`", path)
	}
	return nil
}

func checkAuthority(path string) error {
	if path == "" {
		return nil
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("--nats-ca: %w", err)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(contents) {
		return fmt.Errorf("--nats-ca: %s holds no certificate in PEM", path)
	}
	return nil
}

func checkPair(cert, key string) error {
	if cert == "" && key == "" {
		return nil
	}
	if cert == "" || key == "" {
		return errors.New("a client certificate needs both --nats-cert and --nats-key")
	}
	if _, err := tls.LoadX509KeyPair(cert, key); err != nil {
		return fmt.Errorf("--nats-cert: %s and %s are not a certificate and its key, in PEM: %w", cert, key, err)
	}
	return nil
}

func (f Files) options() (options []nats.Option) {
	if f.Creds != "" {
		options = append(options, nats.UserCredentials(f.Creds))
	}
	if f.CA != "" {
		options = append(options, nats.RootCAs(f.CA))
	}
	if f.Cert != "" {
		options = append(options, nats.ClientCert(f.Cert, f.Key))
	}
	return options
}

// Join connects to NATS. It does not wait for the servers: while they are away or refuse it, live messages are
// dropped and the record waits.
func Join(options Options, counter Counter, log *slog.Logger) (*Bus, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	return connect(options, counter, log, options.options()...)
}

func connect(options Options, counter Counter, log *slog.Logger, more ...nats.Option) (*Bus, error) {
	b := &Bus{counter: counter, log: log, retention: retention{options.Keep, options.ShortenKeep}, copies: options.Copies, stopServer: func() error { return nil }}
	if err := b.dial("signwire", options.Addresses, more); err != nil {
		return nil, err
	}
	// What befalls one connection befalls both, and is logged once.
	b.control = &Bus{log: slog.New(slog.DiscardHandler), copies: options.Copies}
	if err := b.control.dial("signwire leases", options.Addresses, more); err != nil {
		b.conn.Close()
		return nil, err
	}
	return b, nil
}

func (b *Bus) dial(name, addresses string, more []nats.Option) (err error) {
	reached := func(*nats.Conn) { b.refusal.Store(nil) }
	b.conn, err = nats.Connect(addresses, append([]nats.Option{
		nats.Name(name), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectPause), nats.ReconnectJitter(reconnectJitter, reconnectJitter),
		nats.PingInterval(pingInterval), nats.FlusherTimeout(writeTimeout),
		// Buffering through an outage would deliver stale video after it.
		nats.ReconnectBufSize(-1),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.log.Warn("lost NATS, and will keep trying", "error", err) }),
		nats.ConnectHandler(reached),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			reached(conn)
			b.log.Info("reached NATS")
		}),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { b.refusal.Store(&err) }),
		nats.ErrorHandler(b.reportOnce()),
	}, more...)...)
	if err != nil {
		// The client's own error can quote a piece of the password.
		return fmt.Errorf("cannot use the NATS address %s: write nats://USER:PASSWORD@HOST:PORT", secret.Redact(addresses))
	}
	b.streams, err = jetstream.New(b.conn)
	if err == nil {
		b.reader, err = b.conn.JetStream()
	}
	if err != nil {
		b.conn.Close()
	}
	return err
}

// reportOnce logs an error once a minute at most, since a refused login comes again with each attempt.
func (b *Bus) reportOnce() nats.ErrHandler {
	var last string
	var at time.Time
	return func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if err.Error() != last || time.Since(at) > time.Minute {
			last, at = err.Error(), time.Now()
			b.log.Warn("NATS reported an error", "error", err)
		}
	}
}

// Err says why NATS cannot be reached now, or is nil.
func (b *Bus) Err() error {
	if b.conn.IsConnected() {
		return nil
	}
	cause := b.conn.LastError()
	if refusal := b.refusal.Load(); cause == nil && refusal != nil {
		cause = *refusal
	}
	if cause != nil {
		return fmt.Errorf("not connected to NATS: %w", cause)
	}
	return errors.New("not connected to NATS")
}

// Close sends what is buffered and disconnects.
func (b *Bus) Close() error {
	b.conn.Close()
	b.control.conn.Close()
	return b.stopServer()
}
