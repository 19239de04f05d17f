package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// describePython fails on a Python that cannot make an environment, as Debian's does without python3-venv.
const describePython = "import ensurepip, ssl, sys, venv; print(sys.executable, sys.version)"

func basePython() string { return cmp.Or(os.Getenv("PYTHON"), "python3") }

func pythonIn(environment string) string { return filepath.Join(environment, "bin", "python") }

func (s *setup) lockPath(name string) string { return s.path("train", "requirements", name+".txt") }

// uvEnvironment gives the folder of an environment that holds uv alone. pip installs it, since uv cannot install itself.
func (s *setup) uvEnvironment(ctx context.Context) (string, error) {
	if os.Getenv("PYTHON") == "" {
		if err := s.ensureProgram(ctx, systemPython()); err != nil {
			return "", err
		}
	}
	python, err := output(ctx, basePython(), "-I", "-c", describePython)
	if err != nil {
		return "", fmt.Errorf("%s is not a Python with venv: %w; name another in PYTHON", basePython(), err)
	}
	pins, err := os.ReadFile(s.lockPath("uv"))
	if err != nil {
		return "", err
	}
	return s.cache.ensure(ctx, step{
		name: "uv", title: "Installing uv", inputs: []string{string(pins), python},
		build: func(dir string) error {
			if err := s.command(ctx, basePython(), "-I", "-m", "venv", dir).Run(); err != nil {
				return fmt.Errorf("make a Python environment in %s: %w", dir, err)
			}
			install := s.command(ctx, pythonIn(dir), "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input",
				"--require-hashes", "--only-binary=:all:", "--requirement", s.lockPath("uv"))
			if err := install.Run(); err != nil {
				return fmt.Errorf("install uv: %w; see pip's message above, then run the same command again", err)
			}
			return nil
		},
	})
}

// uv runs the uv in dir with the user's pip settings, which uv does not read. A UV_ variable that is set wins over them.
func (s *setup) uv(ctx context.Context, dir string, arguments ...string) error {
	listing, err := output(ctx, pythonIn(dir), "-I", "-m", "pip", "config", "list")
	if err != nil {
		return fmt.Errorf("read pip's settings: %w", err)
	}
	variables, flags := uvSettings(listing)
	if arguments[0] == "pip" {
		arguments = append(arguments, flags...)
	}
	uv := s.command(ctx, filepath.Join(dir, "bin", "uv"), arguments...)
	uv.Env = append(append(variables, "UV_CACHE_DIR="+filepath.Join(s.cache.root, "uv-cache")), os.Environ()...)
	if err := uv.Run(); err != nil {
		return fmt.Errorf("uv %s: %w; see its message above, then run the same command again", arguments[0], err)
	}
	return nil
}

// installPackages takes only wheels, so that no package's code runs before its checksum is known to be right.
func (s *setup) installPackages(ctx context.Context, python string, arguments ...string) error {
	uvDir, err := s.uvEnvironment(ctx)
	if err != nil {
		return err
	}
	install := []string{"pip", "install", "--quiet", "--python", python, "--no-deps", "--require-hashes", "--no-build"}
	return s.uv(ctx, uvDir, append(install, arguments...)...)
}

// environment gives the folder of a Python environment that holds the packages of its own lock, and of any others named.
func (s *setup) environment(ctx context.Context, name string, otherLocks ...string) (string, error) {
	// The name of uv's folder changes with the system's Python, whose upgrade breaks the environments that link to it.
	uvDir, err := s.uvEnvironment(ctx)
	if err != nil {
		return "", err
	}
	python := cmp.Or(os.Getenv("PYTHON"), pythonVersions(name))
	return s.environmentFrom(ctx, append([]string{name}, otherLocks...), uvDir, func(dir string) error {
		return s.uv(ctx, uvDir, "venv", "--quiet", "--no-project", "--python", python, dir)
	})
}

// environmentFrom has create make an environment from some basis, and installs locks in it. The first lock names it.
func (s *setup) environmentFrom(ctx context.Context, locks []string, basis string, create func(dir string) error) (string, error) {
	inputs := []string{basis}
	var requirements []string
	for _, lock := range locks {
		pins, err := os.ReadFile(s.lockPath(lock))
		if err != nil {
			return "", err
		}
		inputs = append(inputs, string(pins))
		requirements = append(requirements, "--requirements", s.lockPath(lock))
	}
	return s.cache.ensure(ctx, step{
		name: "python-" + locks[0], title: "Installing the Python packages for " + locks[0], inputs: inputs,
		build: func(dir string) error {
			if err := create(dir); err != nil {
				return err
			}
			return s.installPackages(ctx, pythonIn(dir), requirements...)
		},
	})
}

// trainingEnvironment takes PyTorch from conda-forge on an x86-64 machine without a GPU, because PyPI's build
// cannot be imported without 4 GB of CUDA libraries.
func (s *setup) trainingEnvironment(ctx context.Context) (string, error) {
	cuda, err := wantsCUDA(os.Getenv("SIGNWIRE_DEVICE"), s.arch, "/")
	if err != nil {
		return "", err
	}
	if cuda || s.arch != "amd64" {
		return s.environment(ctx, "train", "torch")
	}
	pins, err := os.ReadFile(s.lockPath("torch-cpu"))
	if err != nil {
		return "", err
	}
	return s.environmentFrom(ctx, []string{"train"}, string(pins), func(dir string) error {
		return s.conda(ctx, "linux-64", dir, strings.Split(strings.TrimSpace(string(pins)), "\n")...)
	})
}

// wheelFiles gives the folder of an unpacked wheel. Each is a step of its own, so an interruption costs at most one.
func (s *setup) wheelFiles(ctx context.Context, w wheel) (string, error) {
	return s.cache.ensure(ctx, step{
		name: "wheel-" + w.name, title: fmt.Sprintf("Downloading %s %s", w.name, w.version), inputs: []string{layoutVersion, w.sha256},
		build: func(dir string) error {
			requirement := filepath.Join(dir, ".requirement.txt")
			if err := os.WriteFile(requirement, fmt.Appendf(nil, "%s==%s --hash=sha256:%s\n", w.name, w.version, w.sha256), 0o644); err != nil {
				return err
			}
			machine, _ := wheelMachine(w.arch)
			return s.installPackages(ctx, basePython(), "--target", dir, "--requirements", requirement,
				"--python-version", wheelPython, "--python-platform", machine+"-manylinux_2_28")
		},
	})
}
