package rtsp

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
)

var (
	errSilent = errors.New("the feed sent no video")
	errLost   = errors.New("the connection was lost")
)

// explain words the usual reasons for which a connection fails, with what to try.
func explain(err error, address Address) error {
	if status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok {
		return explainStatus(status.Code, address)
	}
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if is[x509.UnknownAuthorityError](err) {
			return errors.New("the server's certificate is not from a trusted authority: give its CA's certificate with --source-ca FILE")
		}
		return fmt.Errorf("the server's certificate is not valid: %w", failure.Err)
	}
	dial, _ := errors.AsType[*net.OpError](err)
	switch {
	case is[tls.RecordHeaderError](err):
		return errors.New("the server does not speak TLS on that port: write rtsp://, or the port of its RTSPS")
	case is[*net.DNSError](err):
		return errors.New("the server's name was not found: check its spelling, and this machine's DNS")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the connection was refused: check the port, and that the server is running")
	case dial != nil && dial.Op == "dial":
		return fmt.Errorf("the server cannot be reached (%w): check the address and the firewall", dial.Err)
	case !errors.Is(err, errLost) && (is[liberrors.ErrClientRequestTimedOut](err) || errors.Is(err, os.ErrDeadlineExceeded)):
		return errors.New("the server took the connection and did not answer: check the port, and whether it wants rtsp:// or rtsps://")
	case !errors.Is(err, errLost) && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)):
		return errors.New("the server hung up without an answer: check the port, and whether it wants rtsp:// or rtsps://")
	}
	return err
}

// explainStatus leaves out the server's own words, which could quote the address.
func explainStatus(code base.StatusCode, address Address) error {
	switch {
	case code == base.StatusUnauthorized && address.url.User == nil:
		return errors.New("the server wants a user name and password: write rtsp://USER:PASSWORD@HOST/PATH")
	case code == base.StatusUnauthorized, code == base.StatusForbidden:
		return errors.New("the server refused the user name or password")
	case code == base.StatusNotFound:
		return errors.New("the server has no feed at that path")
	}
	return fmt.Errorf("the server refused, with RTSP status %d: check the path, and the server's log", code)
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func hasStatus(err error, code base.StatusCode) bool {
	status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	return ok && status.Code == code
}
