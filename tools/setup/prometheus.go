package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func prometheusPrograms() []string { return []string{"prometheus", "promtool"} }

func prometheus() program {
	return program{
		name: "prometheus",
		installed: func(ctx context.Context) bool {
			return runs("--version", "prometheus")(ctx) && runs("--version", "promtool")(ctx)
		},
		packages: map[string][]string{"zypper": {"golang-github-prometheus-prometheus"}},
	}
}

// linkPrometheus takes the system's build, since conda-forge's has no promtool.
func (s *setup) linkPrometheus(ctx context.Context) error {
	if _, err := os.Stat(s.path(toolsDir, "bin", "promtool")); err == nil {
		return nil
	}
	locate := exec.LookPath
	if m, _ := findManager(); m.name == "apt-get" && !prometheus().installed(ctx) {
		dir, err := s.cache.ensure(ctx, step{
			name: "prometheus", title: "Downloading Prometheus", inputs: []string{m.name, s.arch},
			build: func(dir string) error { return s.unpackPrometheus(ctx, m, dir) },
		})
		if err != nil {
			return err
		}
		locate = func(name string) (string, error) { return filepath.Join(dir, "usr", "bin", name), nil }
	} else if err := s.ensureProgram(ctx, prometheus()); err != nil {
		return err
	}
	for _, name := range prometheusPrograms() {
		path, err := locate(name)
		if err != nil {
			return err
		}
		if err := link(path, s.path(toolsDir, "bin", name)); err != nil {
			return err
		}
	}
	return nil
}

// unpackPrometheus does not install the package, which would start a server on every interface.
func (s *setup) unpackPrometheus(ctx context.Context, apt manager, dir string) error {
	s.refresh(ctx, apt)
	for _, name := range prometheusPrograms() {
		// Releases after Debian 12 give promtool a package of its own.
		if _, err := os.Stat(filepath.Join(dir, "usr", "bin", name)); err == nil {
			continue
		}
		unpack := s.command(ctx, "sh", "-ec", `apt-get download "$0"; dpkg-deb --extract "$0"_*.deb .; rm "$0"_*.deb`, name)
		unpack.Dir = dir
		if err := unpack.Run(); err != nil {
			return fmt.Errorf("get the package %s: %w; see the message above, or put %s on your PATH", name, err, name)
		}
	}
	return nil
}
