package bus

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// protectedFile marks a store that holds the only copy of a viewer token. A second process can see the mark while the
// store is locked, and so knows that a temporary store in its place would let anyone watch.
const protectedFile = "protected"

// MarkProtected says whether an embedded server's store is all that protects a channel. Otherwise it does nothing.
func (b *Bus) MarkProtected(protected bool) error {
	folder := b.Folder()
	if folder == "" || isProtected(folder) == protected {
		return nil
	}
	if protected {
		return os.WriteFile(filepath.Join(folder, protectedFile), nil, 0o600)
	}
	return os.Remove(filepath.Join(folder, protectedFile))
}

// isProtected is also true of a folder that is there and cannot be looked into.
func isProtected(folder string) bool {
	_, missing := os.Stat(folder)
	_, err := os.Stat(filepath.Join(folder, protectedFile))
	return missing == nil && !errors.Is(err, fs.ErrNotExist)
}
