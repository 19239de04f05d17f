package main

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const modelCards = "models/*/*.md"

// install copies the built program and its assets under a prefix. A packager stages them under destination.
func (s *setup) install(ctx context.Context, destination, prefix string) error {
	if prefix == "" {
		return errors.New("PREFIX is empty: name the folder to install into")
	}
	// Not every shell expands the tilde in PREFIX=~/.local.
	if rest, found := strings.CutPrefix(prefix+"/", "~/"); found {
		prefix = filepath.Join(os.Getenv("HOME"), rest)
	}
	root := filepath.Join(destination, prefix)
	if err := s.layOut(ctx, root); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w; choose a PREFIX that you can write to", err)
		}
		return err
	}
	s.cache.say("Installed %s", filepath.Join(root, "bin", "signwire"))
	return nil
}

// layOut puts the program last, so that it never stands without its assets.
func (s *setup) layOut(ctx context.Context, root string) error {
	files := fileSet{
		"licenses/README.md":        s.path("tools", "setup", "credits.md"),
		"licenses/signwire/LICENSE": s.path("LICENSE"),
	}
	if err := errors.Join(files.addTree(s.path("lib", "signwire")), s.addModelCards(files), addGoLicences(ctx, files)); err != nil {
		return err
	}
	if err := files.mirror(filepath.Join(root, "lib", "signwire")); err != nil {
		return err
	}
	return update(filepath.Join(root, "bin", "signwire"), s.path("bin", "signwire"))
}

// addModelCards adds the terms of the weights that are inside the program.
func (s *setup) addModelCards(files fileSet) error {
	cards, err := fs.Glob(os.DirFS(s.checkout), modelCards)
	for _, card := range cards {
		files[filepath.Join("licenses", "signwire", card)] = s.path(card)
	}
	return err
}

// addGoLicences adds the licences of Go and of each module that is linked into the program.
func addGoLicences(ctx context.Context, files fileSet) error {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
	modules, listErr := output(ctx, "go", "list", "-deps", "-f", format, "./services/signwire")
	goRoot, envErr := output(ctx, "go", "env", "GOROOT")
	if err := errors.Join(listErr, envErr); err != nil {
		return fmt.Errorf("list the Go modules: %w", err)
	}
	for line := range strings.SplitSeq("std "+goRoot+"\n"+modules, "\n") {
		module, dir, found := strings.Cut(line, " ")
		if !found {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if !entry.IsDir() && isLicence(entry.Name()) {
				files[filepath.Join("licenses", "go", module, entry.Name())] = filepath.Join(dir, entry.Name())
			}
		}
	}
	return nil
}

// dist packs what install would lay out, with the manual, into an archive that runs wherever it is unpacked.
func (s *setup) dist(ctx context.Context) error {
	stage, err := os.MkdirTemp(s.path("lib"), "dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	name := "signwire-linux-" + s.arch
	root := filepath.Join(stage, name)
	if err := s.layOut(ctx, root); err != nil {
		return err
	}
	if err := s.copyManual(root); err != nil {
		return err
	}
	archive := filepath.Join("dist", name+".tar.gz")
	s.cache.say("Packing %s", archive)
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(pack(writer, stage)) }()
	return writeWhole(s.path(archive), reader, 0o644)
}

// copyManual copies the manual, the files that it links to, and the systemd unit. They lie as in the checkout, so that
// the links hold.
func (s *setup) copyManual(root string) error {
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "LICENSE", "docs/*", "systemd/*", modelCards, "tools/setup/credits.md"} {
		names, err := fs.Glob(os.DirFS(s.checkout), pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := update(filepath.Join(root, name), s.path(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func pack(out io.Writer, dir string) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), compressed.Close())
}
