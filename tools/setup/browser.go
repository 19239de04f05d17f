package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

func firefox() program {
	return program{
		name:      "firefox",
		installed: runs("--version", "firefox-esr", "firefox"),
		packages:  map[string][]string{"apt-get": {"firefox-esr", "firefox"}, "zypper": {"MozillaFirefox"}},
	}
}

// browser gets what the tests of the pages need.
func (s *setup) browser(ctx context.Context) error {
	for _, browser := range []program{chromium(), firefox()} {
		if err := s.ensureProgram(ctx, browser); err != nil {
			return err
		}
	}
	for _, script := range []npmFile{axeCore(), hlsJS()} {
		dir, err := s.fromNPM(ctx, script)
		if err != nil {
			return err
		}
		if err := link(dir, s.path(toolsDir, script.name)); err != nil {
			return err
		}
	}
	return nil
}

// fromNPM gives a folder that holds the file. npm follows the user's own configuration, and runs none of the package's code.
func (s *setup) fromNPM(ctx context.Context, f npmFile) (string, error) {
	return s.cache.ensure(ctx, step{
		name: f.name, title: fmt.Sprintf("Downloading %s %s", f.name, f.version), inputs: []string{f.sha256, f.file},
		build: func(dir string) error {
			if err := s.ensureProgram(ctx, npm()); err != nil {
				return err
			}
			pack := s.command(ctx, "npm", "pack", "--ignore-scripts", "--no-update-notifier", "--loglevel=error", f.name+"@"+f.version)
			pack.Dir = dir
			if err := pack.Run(); err != nil {
				return fmt.Errorf("npm pack %s: %w; see its message above, then run the same command again", f.name, err)
			}
			return f.unpack(filepath.Join(dir, f.name+"-"+f.version+".tgz"), dir)
		},
	})
}

func (f npmFile) unpack(archive, dir string) error {
	packed, err := os.ReadFile(archive)
	if err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha256.Sum256(packed)) != f.sha256 {
		return fmt.Errorf("%s does not match its checksum", filepath.Base(archive))
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if err != nil {
			return fmt.Errorf("find %s in %s: %w", f.file, filepath.Base(archive), err)
		}
		if header.Name == "package/"+f.file {
			return writeWhole(filepath.Join(dir, filepath.Base(f.file)), files, 0o644)
		}
	}
}
