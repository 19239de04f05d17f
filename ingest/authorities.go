package ingest

import (
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// Authorities returns the system's certificate authorities and those in a PEM file. Without a file it returns nil.
func Authorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--source-ca %s: %w", path, errors.Unwrap(err))
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("--source-ca %s: it holds no certificate in PEM form", path)
	}
	return pool, nil
}
