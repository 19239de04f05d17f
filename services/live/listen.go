package live

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"
)

const certificateInterval = time.Second

// Check refuses a way of listening or of reaching NATS that is unusable or unsafe, and opens no port.
func (c Config) Check() error {
	if err := c.busOptions().Check(); err != nil {
		return err
	}
	if _, err := c.address(); err != nil {
		return err
	}
	_, err := c.certificate(nil)
	return err
}

func (c Config) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, badAddress(err)
	}
	if !address.IP.IsLoopback() && c.OperatorToken == "" {
		return nil, fmt.Errorf("other machines can reach %s, so it needs an operator token: "+
			"make one with `openssl rand -hex 16`, and set SIGNWIRE_OPERATOR_TOKEN or operator_token", c.Listen)
	}
	return address, nil
}

func badAddress(cause error) error {
	return fmt.Errorf("%w: choose another address with --listen HOST:PORT", cause)
}

func (p *process) listen() error {
	address, err := p.config.address()
	if err != nil {
		return err
	}
	pair, err := p.config.certificate(p.log)
	if err != nil {
		return err
	}
	p.listener, err = net.ListenTCP("tcp", address)
	if err != nil {
		return badAddress(err)
	}
	p.closers = append(p.closers, func() error {
		_ = p.listener.Close() // The server has closed it, if it ever ran.
		return nil
	})
	if pair != nil {
		p.listener = tls.NewListener(p.listener, &tls.Config{GetCertificate: pair.get, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}})
	}
	loopback := address.IP.IsLoopback()
	p.site.Access.Loopback, p.site.Access.Exposed = loopback, !loopback || len(p.config.Hosts)+len(p.config.Proxies) > 0
	p.site.Access.Proxies = p.config.Proxies
	p.site.Access.Origins = p.config.Origins
	p.site.Access.PlainHTTP = pair == nil
	if !loopback && pair == nil && !p.site.OperationsOnly {
		p.log.Warn("without TLS, here or in a proxy, tokens cross the network in the clear: give --tls-cert and --tls-key")
	}
	return nil
}

// pageAddress is one that works from this machine.
func (p *process) pageAddress() string {
	address := *p.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if p.config.TLSCert != "" {
		return "https://" + address.String() + "/"
	}
	return "http://" + address.String() + "/"
}

// certificate follows a pair of files, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mutex   sync.Mutex
	current *tls.Certificate
	read    time.Time
	faulty  bool
}

// certificate returns nil if TLS is off.
func (c Config) certificate(log *slog.Logger) (*certificate, error) {
	if c.TLSCert == "" && c.TLSKey == "" {
		return nil, nil
	}
	if c.TLSCert == "" || c.TLSKey == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	pair := &certificate{certFile: c.TLSCert, keyFile: c.TLSKey, log: log}
	return pair, pair.load()
}

func (c *certificate) load() error {
	c.read = time.Now()
	loaded, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("%s and %s are not a certificate and its key, in PEM: %w", c.certFile, c.keyFile, err)
	}
	c.current = &loaded
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.read) > certificateInterval {
		err := c.load()
		if err != nil && !c.faulty {
			c.log.Warn("the last good certificate stays in use", "error", err)
		}
		c.faulty = err != nil
	}
	return c.current, nil
}
