package main

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A fileSet maps the names that files are to have to where they are now.
type fileSet map[string]string

// addTree adds the files under a folder, but for set-up's own hidden ones.
func (f fileSet) addTree(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			f[name] = filepath.Join(dir, name)
		}
		return err
	})
}

// Lists what mirror last put in a folder, so that it removes only files of its own.
const manifestName = ".files"

// mirror copies the files that differ into a folder, and removes those that have left the set.
func (f fileSet) mirror(dir string) error {
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		if err := update(filepath.Join(dir, name), f[name]); err != nil {
			return err
		}
	}
	manifest := filepath.Join(dir, manifestName)
	before, _ := os.ReadFile(manifest)
	for name := range strings.SplitSeq(string(before), "\n") {
		if _, kept := f[name]; !kept && filepath.IsLocal(name) {
			if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if after := strings.Join(names, "\n"); after != string(before) {
		return writeWhole(manifest, strings.NewReader(after), 0o644)
	}
	return nil
}

// update copies a file unless the copy has its size and time.
func update(target, source string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	want, err := file.Stat()
	if err != nil {
		return err
	}
	if have, err := os.Stat(target); err == nil && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()) {
		return nil
	}
	mode := fs.FileMode(0o644)
	if want.Mode()&0o100 != 0 {
		mode = 0o755
	}
	if err := writeWhole(target, file, mode); err != nil {
		return err
	}
	return os.Chtimes(target, want.ModTime(), want.ModTime())
}

// writeWhole replaces a file in one move, so that a running signwire keeps the old one and none sees a half.
func writeWhole(path string, data io.Reader, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	fresh, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	_, err = io.Copy(fresh, data)
	// Synced, so that after a power cut no finished step holds an empty file.
	if err := errors.Join(err, fresh.Chmod(mode), fresh.Sync(), fresh.Close()); err != nil {
		return err
	}
	return os.Rename(fresh.Name(), path)
}
