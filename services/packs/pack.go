package packs

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"signwire/internal/manifest"
	"signwire/models"
)

// Default names the pack that is built into the program.
const Default = "default"

// Kind is one of a pack's models, and the name of its folder.
type Kind string

// The models that a pack can hold.
const (
	Fingerspelling Kind = "fingerspelling"
	Signs          Kind = "signs"
	Translation    Kind = "translation"
)

// Kinds lists them in the order in which signing passes through them.
func Kinds() []Kind { return []Kind{Fingerspelling, Signs, Translation} }

// Pack holds some of the models, and takes the rest from the default. The zero value is the default.
type Pack struct {
	Name    string
	folders map[Kind]string
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// CheckName refuses a name that could reach outside the folder of packs.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return errors.New("a pack's name is that of its folder among the packs: up to 64 letters, digits, - _ and ., starting with a letter or digit")
	}
	return nil
}

// Folder holds a pack in each of its subfolders. Empty is signwire/packs in the user's configuration folder.
type Folder string

// Path says where the folder is.
func (f Folder) Path() (string, error) {
	if f != "" {
		return string(f), nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("name the folder of packs with --packs: %w", err)
	}
	return filepath.Join(config, "signwire", "packs"), nil
}

// Names lists the packs, with the default first.
func (f Folder) Names() ([]string, error) {
	names := []string{Default}
	dir, err := f.Path()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if f == "" && errors.Is(err, fs.ErrNotExist) {
		return names, nil
	}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil && info.IsDir() && CheckName(entry.Name()) == nil && entry.Name() != Default {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Find takes a name, or a path if it has a slash. It reads no model.
func (f Folder) Find(name string) (Pack, error) {
	if name == "" || name == Default {
		return Pack{Name: Default}, nil
	}
	if strings.ContainsRune(name, filepath.Separator) {
		return open(name)
	}
	dir, err := f.Path()
	err = cmp.Or(CheckName(name), err)
	if err != nil {
		return Pack{}, err
	}
	if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
		return Pack{}, fmt.Errorf("there is no pack called %s in %s", name, dir)
	}
	return open(filepath.Join(dir, name))
}

// open also takes the folder of a single model.
func open(dir string) (Pack, error) {
	pack := Pack{Name: filepath.Base(dir), folders: map[Kind]string{}}
	if _, err := os.ReadDir(dir); err != nil {
		return pack, err
	}
	if text, err := os.ReadFile(filepath.Join(dir, manifest.Name)); err == nil {
		kind, err := kindOf(text)
		pack.folders[kind] = dir
		return pack, err
	}
	for _, kind := range Kinds() {
		// A link that leads nowhere is a model that has been lost.
		if _, err := os.Lstat(filepath.Join(dir, string(kind))); err == nil {
			pack.folders[kind] = filepath.Join(dir, string(kind))
		}
	}
	if len(pack.folders) == 0 {
		return pack, fmt.Errorf("%s is no pack: it has no folder called fingerspelling, signs or translation", dir)
	}
	return pack, nil
}

func kindOf(text []byte) (Kind, error) {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(text, &keys); err != nil {
		return "", fmt.Errorf("%s: %w", manifest.Name, err)
	}
	switch {
	case keys["alphabet"] != nil:
		return Fingerspelling, nil
	case keys["frames_ahead"] != nil:
		return Signs, nil
	case keys["lora"] != nil:
		return Translation, nil
	}
	return "", errors.New(manifest.Name + " describes no model that this release knows")
}

// Dir is the folder of a model, or empty if the pack takes it from the default.
func (p Pack) Dir(kind Kind) string { return p.folders[kind] }

// Files are a model's, or the default's.
func (p Pack) Files(kind Kind) fs.FS {
	if dir := p.folders[kind]; dir != "" {
		return os.DirFS(dir)
	}
	return map[Kind]func() fs.FS{Fingerspelling: models.Fingerspelling, Signs: models.Signs, Translation: models.Translation}[kind]()
}

// identity is the same for two packs whose models of some kinds are the same. A manifest has its files' checksums.
func (p Pack) identity(kinds []Kind) (identity string) {
	for _, kind := range kinds {
		text, _ := fs.ReadFile(p.Files(kind), manifest.Name) // Loading reports the fault.
		identity += fmt.Sprintf("%q %x ", p.folders[kind], sha256.Sum256(text))
	}
	return identity
}
