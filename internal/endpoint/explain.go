package endpoint

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
)

// Explain words the usual reasons for which a connection cannot be made, with what to try. It returns any other as it is.
func Explain(err error) error {
	invalid, _ := errors.AsType[*tls.CertificateVerificationError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case is[x509.UnknownAuthorityError](err):
		return errors.New("the server's certificate is not from a trusted authority: give its CA's certificate with --source-ca FILE")
	case invalid != nil:
		return fmt.Errorf("the server's certificate is not valid: %w", invalid.Err)
	case is[tls.RecordHeaderError](err):
		return errors.New("the server does not speak TLS on that port: drop the last s from the scheme, or give its port for TLS")
	case is[*net.DNSError](err):
		return errors.New("the server's name was not found: check its spelling, and this machine's DNS")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the connection was refused: check the port, and that the server is running")
	case errors.Is(err, syscall.EADDRINUSE):
		return errors.New("the port is in use: stop what listens there, or choose another")
	case operation != nil && operation.Op == "listen":
		return fmt.Errorf("signwire cannot listen there (%w): give an address of this machine, or 0.0.0.0", operation.Err)
	case operation != nil && operation.Op == "dial":
		return fmt.Errorf("the server cannot be reached (%w): check the address and the firewall", operation.Err)
	}
	return err
}

// HungUp reports whether the other end closed the connection.
func HungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
