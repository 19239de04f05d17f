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
	for _, p := range packages {
		platform, spec := "linux-64", fmt.Sprintf("%s ==%s[sha256=%s]", p.name, p.version, p.sha256)
		if s.arch == "arm64" {
			platform, spec = "linux-aarch64", p.name+" =="+p.version
		}
		dir, err := s.cache.ensure(ctx, step{
			name: p.name, title: fmt.Sprintf("Downloading %s %s", p.name, p.version), inputs: []string{platform, spec},
			build: func(dir string) error { return s.conda(ctx, platform, dir, spec) },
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

// conda installs exactly the pinned packages in a folder.
func (s *setup) conda(ctx context.Context, platform, dir string, pins ...string) error {
	environment, err := s.environment(ctx, "tools")
	if err != nil {
		return err
	}
	arguments := append([]string{"-I", s.path("tools", "setup", "conda.py"), "install", platform, dir}, pins...)
	if err := s.command(ctx, pythonIn(environment), arguments...).Run(); err != nil {
		return fmt.Errorf("install from conda-forge: %w; see the message above, then run the same command again", err)
	}
	return nil
}

func (s *setup) linkEnvironment(ctx context.Context, name string) error {
	var environment string
	var err error
	switch name {
	case "uv":
		environment, err = s.uvEnvironment(ctx)
	case "train":
		environment, err = s.trainingEnvironment(ctx)
	default:
		environment, err = s.environment(ctx, name)
	}
	if err != nil {
		return err
	}
	return link(environment, s.path(toolsDir, name))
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
