package bus

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ownerFile, in a config file's usual store, holds its [owner].
const ownerFile = "config.json"

// owner is enough to know a config file again under another name. It holds no secret.
type owner struct {
	Path string `json:"path"`
	// Digests: of the file, and of each channel's name with its source.
	Contents string   `json:"contents"`
	Channels []string `json:"channels"`
}

func (s Store) owner() (owner, error) {
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	path, err := filepath.Abs(s.Config)
	if err != nil {
		return owner{}, err
	}
	o := owner{Path: path}
	// A pipe has been read already, and a second reading could wait for ever.
	if file, err := os.Stat(path); err == nil && file.Mode().IsRegular() {
		contents, _ := os.ReadFile(path) // Its channels will do without it.
		o.Contents = digest(string(contents))
	}
	for name, source := range s.Channels {
		identity, _ := Store{Source: source}.identity() // It fails only as Abs has not.
		o.Channels = append(o.Channels, digest(name+" "+identity))
	}
	return o, nil
}

// openForConfig locks a config file's usual folder. A file that is new at its path takes over the store that it had
// under another, since an empty store would drop the tokens, approvals, delays and holds that are in force.
func (s Store) openForConfig(path string, log *slog.Logger) (folder, error) {
	o, err := s.owner()
	if err != nil {
		return folder{}, err
	}
	if _, missing := os.Lstat(path); errors.Is(missing, fs.ErrNotExist) {
		if err := o.linkEarlierStore(path, log); err != nil {
			return folder{}, err
		}
	}
	opened, err := lockFolder(path)
	if err != nil {
		return opened, err
	}
	data, _ := json.Marshal(o) // It is all text.
	if err := replaceFile(filepath.Join(path, ownerFile), data); err != nil {
		log.Warn("the store will not be found again if the config file is renamed", "error", err)
	}
	return opened, nil
}

var errSeveralStores = errors.New("the config file has the channels of several stores")

func (o owner) linkEarlierStore(path string, log *slog.Logger) error {
	stores, _ := os.ReadDir(filepath.Dir(path)) // Without the folder there are none.
	var found []string
	for _, store := range stores {
		// A link is another name of a store that is listed too.
		if earlier := filepath.Join(filepath.Dir(path), store.Name()); store.IsDir() && o.succeeds(earlier) {
			found = append(found, earlier)
		}
	}
	if len(found) > 1 {
		return fmt.Errorf("%w (%s)", errSeveralStores, strings.Join(found, ", "))
	}
	if len(found) == 0 {
		return nil
	}
	log.Info("the config file was renamed or copied, and keeps its store", "folder", found[0])
	return os.Symlink(filepath.Base(found[0]), path)
}

// succeeds reports whether the config file is a store's own, renamed or copied. A copy that runs beside its original
// is a second station.
func (o owner) succeeds(store string) bool {
	var earlier owner
	data, err := os.ReadFile(filepath.Join(store, ownerFile))
	if err != nil || json.Unmarshal(data, &earlier) != nil {
		return false
	}
	sharesChannel := slices.ContainsFunc(o.Channels, func(channel string) bool { return slices.Contains(earlier.Channels, channel) })
	if _, gone := os.Stat(earlier.Path); gone != nil {
		return sharesChannel || o.Contents != "" && o.Contents == earlier.Contents
	}
	if !sharesChannel {
		return false
	}
	idle, err := lockFolder(store)
	return err == nil && idle.close() == nil
}

// replaceFile leaves the old contents or the new, even after a power cut.
func replaceFile(path string, data []byte) error {
	draft, err := os.OpenFile(path+".draft", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return os.Rename(draft.Name(), path)
}
