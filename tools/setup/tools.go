package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// Links from here into the cache give the Makefile fixed paths.
const toolsDir = ".tools"

// fromConda links each package's programs into the checkout.
func (s *setup) fromConda(ctx context.Context, packages []condaPackage) error {
	environment, err := s.linkEnvironment(ctx, "tools")
	if err != nil {
		return err
	}
	for _, p := range packages {
		platform, spec := "linux-64", fmt.Sprintf("%s ==%s[sha256=%s]", p.name, p.version, p.sha256)
		if s.arch == "arm64" {
			platform, spec = "linux-aarch64", p.name+" =="+p.version
		}
		dir, err := s.cache.ensure(ctx, step{
			name: p.name, title: fmt.Sprintf("Downloading %s %s", p.name, p.version), inputs: []string{platform, spec},
			build: func(dir string) error {
				script := s.path("tools", "setup", "fetch_conda.py")
				if err := s.command(ctx, pythonIn(environment), "-I", script, spec, platform, dir).Run(); err != nil {
					return fmt.Errorf("get %s from conda-forge: %w", p.name, err)
				}
				return nil
			},
		})
		if err != nil {
			return err
		}
		for _, name := range p.programs {
			if err := link(filepath.Join(dir, "bin", name), s.path(toolsDir, "bin", name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *setup) linkEnvironment(ctx context.Context, name string) (string, error) {
	environment, err := s.environment(ctx, name)
	if err != nil {
		return "", err
	}
	return environment, link(environment, s.path(toolsDir, name))
}

// linkLanguageWeights gives training the same checked files that set-up converts.
func (s *setup) linkLanguageWeights(ctx context.Context) error {
	model, err := chosenLanguageModel()
	if err != nil {
		return err
	}
	dir, err := s.weights(ctx, model)
	if err != nil {
		return err
	}
	return link(dir, s.path(toolsDir, "language-weights"))
}

// link makes or replaces a symbolic link in one move.
func link(target, path string) error {
	if current, _ := os.Readlink(path); current == target {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fresh := path + "." + strconv.Itoa(os.Getpid())
	if err := os.Symlink(target, fresh); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}
