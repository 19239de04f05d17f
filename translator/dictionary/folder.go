package dictionary

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	pb "signwire/proto/signwire/v1"
)

// MaxExamples is how many of a folder's clips are read.
const MaxExamples = 10_000

// ErrFull is why a clip is not added to a folder that has [MaxExamples].
var ErrFull = fmt.Errorf("the dictionary is full, at %d clips: make room with `signwire dictionary remove`", MaxExamples)

// Folder is a broadcaster's dictionary. It is safe for concurrent use.
type Folder struct {
	dir string
	log *slog.Logger

	mutex      sync.Mutex
	listed     []string // the last listing that worked
	unlistable error
	overfull   error
	faults     map[string]fault
}

// A fault keeps a file out of the listing until the file changes.
type fault struct {
	err  error
	file fs.FileInfo
}

// DefaultDir is signwire/dictionary in the user's configuration folder.
func DefaultDir() (string, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("name the dictionary's folder with --dictionary: %w", err)
	}
	return filepath.Join(config, "signwire", "dictionary"), nil
}

// Open returns the dictionary in dir. A folder that is not there yet is an empty one. Faults that arise later go to log.
func Open(dir string, log *slog.Logger) (*Folder, error) {
	folder := &Folder{dir: dir, log: log, faults: map[string]fault{}}
	var err error
	folder.listed, err = folder.list()
	if err != nil {
		return nil, err
	}
	return folder, nil
}

// Dir is the folder's path.
func (f *Folder) Dir() string { return f.dir }

func (f *Folder) list() ([]string, error) {
	files, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("dictionary: %w", err)
	}
	var names []string
	for _, file := range files {
		if name := file.Name(); filepath.Ext(name) == extension && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names, nil
}

// Names is the first [MaxExamples] of All. Files that were copied in can take a folder past that limit, which
// is logged once and shows in Err.
func (f *Folder) Names() []string {
	names := f.All()
	return names[:min(len(names), MaxExamples)]
}

// All lists the examples as they are now, in order, without those that Read found faulty. It is cheap enough
// to call once a second. While the folder cannot be listed, the last names stay.
func (f *Folder) All() []string {
	names, err := f.list()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err == nil {
		f.listed = names
	} else if f.unlistable == nil {
		f.log.Warn("keeping the signs that were taught before", "error", err)
	}
	f.unlistable = err
	maps.DeleteFunc(f.faults, func(name string, old fault) bool { return !sameVersion(old.file, f.stat(name)) })
	names = slices.DeleteFunc(slices.Clone(f.listed), func(name string) bool { return f.faults[name].err != nil })
	f.noteCount(len(names))
	return names
}

func (f *Folder) noteCount(count int) {
	if count <= MaxExamples {
		f.overfull = nil
		return
	}
	known := f.overfull != nil
	f.overfull = fmt.Errorf("dictionary %s holds %d clips, and only the first %d by name are read: forget %d with `signwire dictionary remove`",
		f.dir, count, MaxExamples, count-MaxExamples)
	if !known {
		f.log.Warn("leaving out some taught signs", "error", f.overfull)
	}
}

// stat is nil for a file that is gone.
func (f *Folder) stat(name string) fs.FileInfo {
	info, _ := os.Lstat(filepath.Join(f.dir, name))
	return info
}

func sameVersion(a, b fs.FileInfo) bool {
	return a != nil && b != nil && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// Read returns an example, or false if it is gone or faulty. A fault is logged once, and shows in Err.
func (f *Folder) Read(name string) (*pb.SignExample, bool) {
	file := f.stat(name)
	example, err := decode(filepath.Join(f.dir, name))
	if err == nil {
		return example, true
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.faults[name].err == nil && f.stat(name) != nil {
		f.faults[name] = fault{fmt.Errorf("dictionary file %s: %w", filepath.Join(f.dir, name), err), file}
		f.log.Warn("leaving out a taught sign", "error", f.faults[name].err)
	}
	return nil, false
}

// Err says why some of the folder is not in use, as far as Names and Read have seen.
func (f *Folder) Err() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.unlistable != nil || len(f.faults) == 0 {
		return cmp.Or(f.unlistable, f.overfull)
	}
	return f.faults[slices.Min(slices.Collect(maps.Keys(f.faults)))].err
}

// Add stores an example, and says whether it was new.
func (f *Folder) Add(example *pb.SignExample) (added bool, err error) {
	_, added, err = f.Store(example)
	return added, err
}

// Store is Add, and gives the name of the example's file too.
func (f *Folder) Store(example *pb.SignExample) (name string, added bool, err error) {
	name, file, err := encode(example)
	if err != nil {
		return "", false, err
	}
	if _, err := decode(filepath.Join(f.dir, name)); err == nil {
		return name, false, nil
	}
	if len(f.Names()) >= MaxExamples {
		return "", false, ErrFull
	}
	err = f.write(name, file)
	return name, err == nil, err
}

// write makes a file appear whole or not at all.
func (f *Folder) write(name string, data []byte) error {
	if err := os.MkdirAll(f.dir, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(f.dir, ".adding-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	// A service often runs as another user than the one who teaches it.
	if err := errors.Join(err, draft.Chmod(0o644), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(f.dir, name))
}

// Remove deletes an example.
func (f *Folder) Remove(name string) error {
	_, err := f.RemoveAll([]Listed{{Name: name}})
	return err
}
