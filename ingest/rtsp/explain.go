package rtsp

import (
	"errors"
	"fmt"
	"os"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"

	"signwire/ingest"
	"signwire/internal/endpoint"
)

// explain words the usual reasons for which a connection fails, with what to try.
func explain(err error, address Address) error {
	if status, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok {
		return explainStatus(status.Code, address)
	}
	switch explained := endpoint.Explain(err); {
	case !errors.Is(explained, err) || errors.Is(err, ingest.ErrLost):
		return explained
	case is[liberrors.ErrClientRequestTimedOut](err) || errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("the server took the connection and did not answer: check the port, and whether it wants rtsp:// or rtsps://")
	case endpoint.HungUp(err):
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
