package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// The cache holds one folder for each finished step, named after all that went into it. So a changed pin or
// converter makes a new folder, and checkouts of different versions can share the cache.
type cache struct {
	root     string
	progress io.Writer
}

func cacheRoot() (string, error) {
	if root := os.Getenv("SIGNWIRE_CACHE"); root != "" {
		return filepath.Abs(root)
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache: %w; set SIGNWIRE_CACHE to a folder", err)
	}
	return filepath.Join(root, "signwire"), nil
}

// A step fills one folder.
type step struct {
	name, title string
	inputs      []string
	build       func(dir string) error
}

// Written last. A folder without it was interrupted.
const doneMarker = ".done"

// ensure gives a step's folder, and builds it unless that has been done. Builds may call ensure in turn.
func (c *cache) ensure(ctx context.Context, s step) (string, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%q", s.inputs))
	dir := filepath.Join(c.root, fmt.Sprintf("%s-%x", s.name, key[:6]))
	if exists(filepath.Join(dir, doneMarker)) {
		return dir, nil
	}
	unlock, err := c.lock(ctx, filepath.Base(dir))
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(filepath.Join(dir, doneMarker)) {
		return dir, nil
	}
	c.say("%s", s.title)
	// A Python environment cannot be moved, so a step builds in place and not in a temporary folder.
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	if err := s.build(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, doneMarker), nil, 0o644)
}

func (c *cache) say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(c.progress, "==> "+format+"\n", arguments...)
}

// lock waits for any other set-up that holds the name. The kernel lets go when a process dies.
func (c *cache) lock(ctx context.Context, name string) (unlock func(), err error) {
	dir := filepath.Join(c.root, "locks")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("%w; set SIGNWIRE_CACHE to a folder that you can write to", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	for tries := 0; ; tries++ {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = file.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", file.Name(), err), file.Close())
		}
		if tries == 0 {
			c.say("Waiting for another set-up to finish %s", name)
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
