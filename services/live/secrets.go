package live

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"signwire/internal/bus"
	"signwire/internal/secret"
	"signwire/services/pipeline"
	"signwire/services/settings"
)

const (
	tokenFile = "operator-token"
	keyFile   = "secret-key"
)

// makeToken gives a process on loopback an operator token, which lasts as long as its record does.
func (p *process) makeToken() (token, path string, err error) {
	folder := p.bus.Folder()
	if folder == "" {
		folder, err = os.MkdirTemp("", "signwire-token-")
		if err != nil {
			return "", "", noToken(err)
		}
		p.closers = append(p.closers, func() error { return os.RemoveAll(folder) })
	}
	path = filepath.Join(folder, tokenFile)
	token, err = keepSecret(path)
	if err != nil {
		return "", "", noToken(err)
	}
	return token, path, nil
}

func noToken(cause error) error {
	return fmt.Errorf("an operator token cannot be kept: %w: set SIGNWIRE_OPERATOR_TOKEN", cause)
}

// keys finds what the captioner encrypts the API's sources with, and ingest reads them by. A key that was given is
// used alone. Otherwise an embedded server has one beside its files, and processes on an outside NATS use what they
// may have in common: the operator's token, and a key in the user's state folder.
func (p *process) keys() (keys secret.Keys, err error) {
	switch {
	case p.bus.Folder() != "":
		key, err := keepSecret(filepath.Join(p.bus.Folder(), keyFile))
		if err != nil {
			return keys, fmt.Errorf("the store's key cannot be kept: %w", err)
		}
		keys = secret.Keys{Sealing: []string{key}, Shared: true}
	case !p.site.OperationsOnly || slices.Contains(p.config.Stages, pipeline.Ingest):
		keys.Sealing = slices.DeleteFunc([]string{p.config.OperatorToken, usersKey()}, func(key string) bool { return key == "" })
	}
	if p.config.SecretKey != "" {
		keys = secret.Keys{Sealing: []string{p.config.SecretKey}, Earlier: keys.Sealing, Shared: true}
	}
	return keys, nil
}

// usersKey is empty where there is no home folder to write in, as in a container.
func usersKey() string {
	folder, err := bus.StateFolder()
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return ""
	}
	key, _ := keepSecret(filepath.Join(folder, keyFile))
	return key
}

// keepSecret returns the random text in a file, which it first makes if need be. Processes that start together get
// the same.
func keepSecret(path string) (text string, err error) {
	read := func() (string, bool) {
		text, err := settings.ReadSecret(path)
		return text, err == nil && settings.CheckToken(text) == nil
	}
	if text, found := read(); found {
		return text, nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if text, found := read(); found {
		return text, nil
	}
	// A file that was already there has a mode of its own.
	if err := errors.Join(file.Chmod(0o600), file.Truncate(0)); err != nil {
		return "", err
	}
	text = rand.Text()
	_, err = file.WriteString(text + "\n")
	return text, errors.Join(err, file.Sync())
}
