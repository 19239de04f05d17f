package bus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"signwire/internal/secret"
)

var errStoreInUse = errors.New("another signwire is using it")

// Store says where an embedded server keeps the record and the buckets. The zero value is a temporary folder.
type Store struct {
	// The folder that the user chose. It is an error if it cannot be used.
	Folder string
	// Without a Folder, the first of these that is set names one under the user's state folder, so that a restart
	// finds its record and another source never sees it. If that cannot be used, a temporary one is, with a warning.
	Config, Source string
	// The sources of the config file's channels, by their names. They find its store again when the file is renamed.
	Channels map[string]string
	// How long the record is kept. Zero leaves that as it was, which at first is 90 days. A time shorter than it
	// was would delete history, and so counts only with ShortenKeep.
	Keep        time.Duration
	ShortenKeep bool
}

// folder is a store that this process has to itself.
type folder struct {
	path string
	// Nil for a temporary folder.
	lock *os.File
}

func (s Store) open(log *slog.Logger) (folder, error) {
	if s.Folder != "" {
		opened, err := lockFolder(s.Folder)
		if err != nil {
			return opened, fmt.Errorf("the record cannot be kept in %s: %w: choose another folder with --store", s.Folder, err)
		}
		return opened, nil
	}
	if s.Config != "" || s.Source != "" {
		path, err := s.usualFolder()
		var opened folder
		if err == nil && s.Config != "" {
			opened, err = s.openForConfig(path, log)
		} else if err == nil {
			opened, err = lockFolder(path)
		}
		if err == nil {
			return opened, nil
		}
		// A temporary store would air a station's channels without what its own store says of them.
		if _, absent := os.Stat(path); s.Config != "" && (absent == nil || errors.Is(err, errSeveralStores)) {
			return opened, fmt.Errorf("the record cannot be kept in %s: %w: choose a folder with --store", path, err)
		}
		if isProtected(path) {
			return opened, fmt.Errorf("the record cannot be kept in %s: %w, and without its viewer token anyone could watch: choose a folder with --store", path, err)
		}
		log.Warn("the record is temporary, and ends with this process: to keep it, give --store", "folder", path, "cause", err)
	}
	path, err := os.MkdirTemp("", "signwire-record-")
	if err != nil {
		return folder{}, fmt.Errorf("make a folder for the record: %w", err)
	}
	return folder{path: path}, nil
}

// StateFolder is where signwire keeps what outlasts a run, unless it is told another place. It may not exist yet.
func StateFolder() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "signwire"), nil
}

func (s Store) usualFolder() (string, error) {
	state, err := StateFolder()
	if err != nil {
		return "", err
	}
	identity, err := s.identity()
	sum := sha256.Sum256([]byte(identity))
	return filepath.Join(state, "store-v1", fmt.Sprintf("%x", sum[:8])), err
}

var srtPassphrase = regexp.MustCompile(`^(srt://.*?[?&]passphrase=)[^&]*`)

// identity stays the same when a password or the working folder changes.
func (s Store) identity() (string, error) {
	if s.Config != "" {
		path, err := filepath.Abs(s.Config)
		return "config " + path, err
	}
	if strings.Contains(s.Source, "://") {
		address := srtPassphrase.ReplaceAllString(s.Source, "$1")
		return "feed " + strings.Replace(secret.Redact(address), "://***@", "://", 1), nil
	}
	path, err := filepath.Abs(s.Source)
	// Another video under the same name is another source.
	if file, err := os.Stat(path); err == nil {
		path += fmt.Sprint(" ", file.Size())
	}
	return "file " + path, err
}

// lockFolder keeps a second server out, which NATS itself does not. The kernel drops the lock when the process dies.
func lockFolder(path string) (folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return folder{}, err
	}
	lock, err := os.OpenFile(filepath.Join(path, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return folder{}, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = errStoreInUse
		}
		return folder{}, errors.Join(err, lock.Close())
	}
	return folder{path: path, lock: lock}, nil
}

func (f folder) lasting() bool { return f.lock != nil }

func (f folder) close() error {
	if !f.lasting() {
		return os.RemoveAll(f.path)
	}
	// A child between its fork and its exec shares the descriptor, so closing alone might leave the lock held.
	return errors.Join(syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN), f.lock.Close())
}
