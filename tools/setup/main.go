package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// setup is one run's view of the checkout and the machine.
type setup struct {
	checkout string
	arch     string
	cache    *cache
	progress io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	if ctx.Err() != nil {
		err = fmt.Errorf("%w; run the same command to go on from here", context.Cause(ctx))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "set-up:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, goals []string) error {
	if _, supported := wheelMachine(runtime.GOARCH); runtime.GOOS != "linux" || !supported {
		return fmt.Errorf("signwire runs on Linux for x86-64 and arm64, not on %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	root, err := cacheRoot()
	if err != nil {
		return err
	}
	s := &setup{checkout: checkout, arch: runtime.GOARCH, cache: &cache{root: root, progress: os.Stderr}, progress: os.Stderr}
	for _, goal := range goals {
		if err := s.reach(ctx, goal); err != nil {
			return err
		}
	}
	return nil
}

func (s *setup) reach(ctx context.Context, goal string) error {
	switch goal {
	case "assets", "all-assets":
		return s.assets(ctx, goal == "all-assets")
	case "browser":
		return s.browser(ctx)
	case "tools":
		if err := s.linkEnvironment(ctx, "tools"); err != nil {
			return err
		}
		return s.fromConda(ctx, toolPackages())
	case "prometheus":
		return s.linkPrometheus(ctx)
	case "cluster":
		return s.fromConda(ctx, clusterPackages())
	case "export", "figures", "peer", "train", "uv":
		return s.linkEnvironment(ctx, goal)
	case "language-weights":
		return s.linkLanguageWeights(ctx)
	case "install":
		return s.install(ctx, os.Getenv("DESTDIR"), os.Getenv("PREFIX"))
	case "dist":
		return s.dist(ctx)
	default:
		return fmt.Errorf("there is no goal %q", goal)
	}
}

func (s *setup) path(parts ...string) string {
	return filepath.Join(append([]string{s.checkout}, parts...)...)
}

// command shows its output as progress. It dies with set-up, so that it cannot write to a step's folder
// after the step's lock has gone.
func (s *setup) command(ctx context.Context, name string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, arguments...)
	command.Stdout, command.Stderr = s.progress, s.progress
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	command.WaitDelay = time.Second
	return command
}

func output(ctx context.Context, name string, arguments ...string) (string, error) {
	text, err := exec.CommandContext(ctx, name, arguments...).Output()
	return strings.TrimSpace(string(text)), err
}
