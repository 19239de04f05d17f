package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A program comes from the system's package manager when it is missing.
type program struct {
	name      string
	installed func(context.Context) bool
	// The packages to try in turn, by manager. One not listed calls the package by the program's name.
	packages map[string][]string
}

func runs(flag string, names ...string) func(context.Context) bool {
	return func(ctx context.Context) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := output(ctx, name, flag)
			return err == nil
		})
	}
}

func ffmpeg() program {
	return program{
		name:      "ffmpeg",
		installed: runs("-version", "ffmpeg"),
		packages:  map[string][]string{"dnf": {"ffmpeg", "ffmpeg-free"}},
	}
}

func chromium() program {
	return program{
		name:      "chromium",
		installed: runs("--version", "chromium", "chromium-browser", "google-chrome"),
		packages:  map[string][]string{"apt-get": {"chromium", "chromium-browser"}},
	}
}

func npm() program {
	return program{name: "npm", installed: runs("--version", "npm"), packages: map[string][]string{"zypper": {"npm-default", "npm"}}}
}

func systemPython() program {
	return program{
		name: "python3",
		installed: func(ctx context.Context) bool {
			_, err := output(ctx, "python3", "-I", "-c", describePython)
			return err == nil
		},
		packages: map[string][]string{"apt-get": {"python3-venv"}, "pacman": {"python"}},
	}
}

type manager struct {
	name    string
	prepare [][]string
	install []string
}

func findManager() (manager, bool) {
	// Unattended upgrades hold apt's lock on many a new machine.
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"}
	for _, m := range []manager{
		{
			name: "apt-get",
			// After an interrupted install, apt refuses to work until dpkg has finished it.
			prepare: [][]string{{"env", "DEBIAN_FRONTEND=noninteractive", "dpkg", "--configure", "--pending"}, slices.Concat(apt, []string{"update"})},
			install: slices.Concat(apt, []string{"install", "--yes", "--no-install-recommends"}),
		},
		{name: "dnf", install: []string{"dnf", "install", "--assumeyes"}},
		{name: "zypper", install: []string{"zypper", "--non-interactive", "install"}},
		{name: "pacman", install: []string{"pacman", "--sync", "--needed", "--noconfirm"}},
	} {
		if _, err := exec.LookPath(m.name); err == nil {
			return m, true
		}
	}
	return manager{}, false
}

func (s *setup) ensureProgram(ctx context.Context, p program) error {
	if p.installed(ctx) {
		return nil
	}
	unlock, err := s.cache.lock(ctx, "system-packages")
	if err != nil {
		return err
	}
	defer unlock()
	if p.installed(ctx) {
		return nil
	}
	m, found := findManager()
	if !found {
		return fmt.Errorf("%s is missing, and so are apt-get, dnf, zypper and pacman: install it, then run the same command again", p.name)
	}
	packages := p.packages[m.name]
	if packages == nil {
		packages = []string{p.name}
	}
	s.cache.say("Installing %s with %s", p.name, m.name)
	s.refresh(ctx, m)
	for _, name := range packages {
		err = s.asRoot(ctx, append(slices.Clone(m.install), name))
		if err == nil && p.installed(ctx) {
			return nil
		}
	}
	if err == nil {
		return fmt.Errorf("%s was installed, but is too old or does not run: put a working one on your PATH", p.name)
	}
	return fmt.Errorf("install %s: %w; install the package %s as root, then run the same command again", p.name, err, packages[0])
}

func (s *setup) refresh(ctx context.Context, m manager) {
	for _, command := range m.prepare {
		// One dead source fails an update that has done enough. If it has not, the next step says so.
		_ = s.asRoot(ctx, command)
	}
}

// asRoot never kills its command: a package manager that is cut short leaves the system half changed.
func (s *setup) asRoot(ctx context.Context, words []string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if os.Geteuid() != 0 {
		words = append([]string{"sudo"}, words...)
	}
	_, _ = fmt.Fprintln(s.progress, strings.Join(words, " "))
	command := exec.CommandContext(context.WithoutCancel(ctx), words[0], words[1:]...)
	command.Stdout, command.Stderr = s.progress, s.progress
	return command.Run()
}

// checkFFmpeg refuses a release before 5.1, which lacks -fps_mode. A build from git has no number to check.
func checkFFmpeg(banner string) error {
	match := regexp.MustCompile(`^ffmpeg version n?(\d+)\.(\d+)`).FindStringSubmatch(banner)
	if match == nil {
		return nil
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	if major < 5 || (major == 5 && minor < 1) {
		return fmt.Errorf("ffmpeg %d.%d is too old: put 5.1 or later on your PATH", major, minor)
	}
	return nil
}

// checkEncoders refuses a build, such as Fedora's ffmpeg-free, whose listing lacks an encoder that signwire uses.
func checkEncoders(listing string) error {
	missing := slices.DeleteFunc([]string{"libx264", "libopus"}, func(encoder string) bool {
		return regexp.MustCompile(`(?m)^ *\S+ ` + encoder + ` `).MatchString(listing)
	})
	if len(missing) > 0 {
		return fmt.Errorf("this ffmpeg cannot encode with %s: put a full build first on your PATH, such as RPM Fusion's on Fedora", strings.Join(missing, " or "))
	}
	return nil
}
