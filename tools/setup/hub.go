package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// errHub marks a failure that signwire can be built without: it then runs with that model's part degraded.
var errHub = errors.New("the model hub")

// weights gives a folder with a model's files, checked against their pins: the user's own, or one in the cache.
func (s *setup) weights(ctx context.Context, m hubModel) (string, error) {
	if theirs := os.Getenv("SIGNWIRE_MODELS"); theirs != "" {
		dir, err := filepath.Abs(filepath.Join(theirs, path.Base(m.repository)))
		if err == nil {
			err = m.check(dir)
		}
		if err != nil {
			return "", fmt.Errorf("SIGNWIRE_MODELS must hold revision %s of %s: %w", m.revision, m.repository, err)
		}
		return dir, nil
	}
	return s.cache.ensure(ctx, step{
		name: "hub-" + path.Base(m.repository), title: "Downloading " + m.repository, inputs: []string{fmt.Sprint(m.files)},
		build: func(dir string) error {
			environment, err := s.environment(ctx, "export")
			if err != nil {
				return err
			}
			return s.download(ctx, environment, m, dir)
		},
	})
}

// download runs the hub's own client, which resumes a broken transfer and waits out a rate limit.
func (s *setup) download(ctx context.Context, environment string, m hubModel, dir string) error {
	arguments := []string{"-I", s.path("tools", "setup", "hub.py"), m.repository, m.revision, dir}
	for _, pinned := range m.files {
		arguments = append(arguments, pinned.name)
	}
	if err := s.command(ctx, pythonIn(environment), arguments...).Run(); err != nil {
		return fmt.Errorf("%w did not give %s: see the message above", errHub, m.repository)
	}
	if err := m.check(dir); err != nil {
		return fmt.Errorf("%w did not give %s: %w", errHub, m.repository, err)
	}
	return nil
}

func (m hubModel) check(dir string) error {
	for _, pinned := range m.files {
		file, err := os.Open(filepath.Join(dir, pinned.name))
		if err != nil {
			return err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if fmt.Sprintf("%x", sum.Sum(nil)) != pinned.sha256 {
			return fmt.Errorf("%s does not match its checksum", file.Name())
		}
	}
	return nil
}
