package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An interpreter is a Python that can make environments.
type interpreter struct {
	path  string
	minor int
}

// Debian ships Python without ensurepip, and venv then fails half way.
const describePython = "import ensurepip, ssl, sys, venv; print(sys.version_info[1], sys.executable)"

// findPython takes $PYTHON, or else the first on the PATH whose version suits.
func findPython(ctx context.Context, oldest, newest int) (interpreter, bool) {
	names := []string{"python3", "python3.12", "python3.11", "python3.13", "python3.14", "python3.10"}
	if chosen := os.Getenv("PYTHON"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		description, err := output(ctx, name, "-I", "-c", describePython)
		minor, path, _ := strings.Cut(description, " ")
		found := interpreter{path: path}
		if _, unread := fmt.Sscan(minor, &found.minor); err == nil && unread == nil && found.minor >= oldest && found.minor <= newest {
			return found, true
		}
	}
	return interpreter{}, false
}

func (s *setup) python(ctx context.Context, environment string) (interpreter, error) {
	oldest, newest := pythonRange(environment)
	if found, ok := findPython(ctx, oldest, newest); ok {
		return found, nil
	}
	if os.Getenv("PYTHON") == "" {
		if err := s.ensureProgram(ctx, systemPython()); err != nil {
			return interpreter{}, err
		}
		if found, ok := findPython(ctx, oldest, newest); ok {
			return found, nil
		}
	}
	versions := fmt.Sprintf("3.%d or later", oldest)
	if newest < anyPython {
		versions = fmt.Sprintf("3.%d to 3.%d", oldest, newest)
	}
	return interpreter{}, fmt.Errorf("the %s environment needs Python %s with venv: install it, or name it in PYTHON", environment, versions)
}

// environment gives the folder of a virtual environment that holds the packages of one lock.
func (s *setup) environment(ctx context.Context, name string) (string, error) {
	lock := s.path("train", "requirements", name+".txt")
	pins, err := os.ReadFile(lock)
	if err != nil {
		return "", err
	}
	python, err := s.python(ctx, name)
	if err != nil {
		return "", err
	}
	return s.cache.ensure(ctx, step{
		name: "python-" + name, title: "Installing the Python packages for " + name,
		inputs: []string{string(pins), fmt.Sprint(python)},
		build: func(dir string) error {
			if err := s.command(ctx, python.path, "-I", "-m", "venv", dir).Run(); err != nil {
				return fmt.Errorf("make a Python environment in %s: %w", dir, err)
			}
			return s.pip(ctx, dir, "install", "--no-compile", "--requirement", lock)
		},
	})
}

// pip takes only wheels, so that no package's code runs before its checksum is known to be right.
func (s *setup) pip(ctx context.Context, environment, verb string, arguments ...string) error {
	arguments = append([]string{
		"-I", "-m", "pip", verb, "--disable-pip-version-check", "--no-input", "--no-deps", "--require-hashes", "--only-binary", ":all:",
	}, arguments...)
	if err := s.command(ctx, pythonIn(environment), arguments...).Run(); err != nil {
		return fmt.Errorf("pip %s: %w; see its message above, then run the same command again", verb, err)
	}
	return nil
}

func pythonIn(environment string) string { return filepath.Join(environment, "bin", "python") }

// download gives the path of a wheel. Each is a step of its own, so an interruption costs at most one.
func (s *setup) download(ctx context.Context, w wheel) (string, error) {
	dir, err := s.cache.ensure(ctx, step{
		name: "wheel-" + w.name, title: fmt.Sprintf("Downloading %s %s", w.name, w.version), inputs: []string{w.sha256},
		build: func(dir string) error {
			environment, err := s.environment(ctx, "export")
			if err != nil {
				return err
			}
			requirement := filepath.Join(dir, "requirement.txt")
			if err := os.WriteFile(requirement, fmt.Appendf(nil, "%s==%s --hash=sha256:%s\n", w.name, w.version, w.sha256), 0o644); err != nil {
				return err
			}
			machine, _ := wheelMachine(w.arch)
			arguments := []string{"--no-cache-dir", "--python-version", wheelPython, "--dest", dir, "--requirement", requirement}
			for _, platform := range []string{"manylinux_2_28_", "manylinux_2_27_", "manylinux2014_"} {
				arguments = append(arguments, "--platform", platform+machine)
			}
			return s.pip(ctx, environment, "download", arguments...)
		},
	})
	if err != nil {
		return "", err
	}
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".whl") {
			return filepath.Join(dir, file.Name()), nil
		}
	}
	return "", errors.Join(err, fmt.Errorf("%s has lost its wheel: delete that folder and run the same command again", dir))
}
