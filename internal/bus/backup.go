package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Backup copies a store, which may be in use, into a new folder that is itself a store. The copy has all that was
// stored before Backup began. The folder appears only once it is whole. Backup returns where the store is.
func (s Store) Backup(ctx context.Context, to string) (from string, err error) {
	from = s.Folder
	if from == "" {
		from, err = s.usualFolder()
	}
	if err != nil {
		return from, err
	}
	if _, err := os.Stat(filepath.Join(from, "jetstream")); err != nil {
		return from, fmt.Errorf("%s is not a store: %w", from, cmp.Or(errors.Unwrap(err), err))
	}
	to = filepath.Clean(to)
	if _, err := os.Lstat(to); err == nil {
		return from, fmt.Errorf("%s is already there: name a new folder", to)
	}
	draft, err := os.MkdirTemp(filepath.Dir(to), filepath.Base(to)+".draft-")
	if err != nil {
		return from, fmt.Errorf("%s cannot be made: %w", to, cmp.Or(errors.Unwrap(err), err))
	}
	if err := (folder{path: from}).copyTo(ctx, folder{path: draft}); err != nil {
		return from, errors.Join(err, os.RemoveAll(draft))
	}
	return from, os.Rename(draft, to)
}

// copyTo leaves out the server's indices and consumers, which it makes afresh, and the originals of damaged files.
func (f folder) copyTo(ctx context.Context, to folder) error {
	streams, err := os.ReadDir(f.streamPath(""))
	if err != nil {
		return err
	}
	for _, stream := range streams {
		name := stream.Name()
		if err := copyFiles(f.streamPath(name), to.streamPath(name)); err != nil {
			return err
		}
		if err := f.copyBlocks(ctx, name, to); err != nil {
			return fmt.Errorf("copy the stream %s: %w", name, err)
		}
	}
	return copyFiles(f.path, to.path)
}

// copyFiles copies a folder's own files, and not the folders in it.
func copyFiles(from, to string) error {
	files, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, file := range files {
		if !file.Type().IsRegular() {
			continue
		}
		data, err := os.ReadFile(filepath.Join(from, file.Name()))
		if err == nil {
			err = replaceFile(filepath.Join(to, file.Name()), data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// copyBlocks goes from the oldest block to the newest. The server appends a key's new value before it drops the old,
// and rewrites a block only by renaming another over it, so a value that leaves one block is met in a later one.
func (f folder) copyBlocks(ctx context.Context, stream string, to folder) error {
	if err := os.MkdirAll(to.blockFolder(stream), 0o700); err != nil {
		return err
	}
	indices, err := f.blockIndices(stream)
	for err == nil && len(indices) > 0 {
		newest := indices[len(indices)-1]
		for _, index := range indices {
			if err := cmp.Or(ctx.Err(), f.copyBlock(stream, index, index == newest, to)); err != nil {
				return err
			}
		}
		indices, err = f.blockIndices(stream)
		indices = slices.DeleteFunc(indices, func(index int) bool { return index < newest })
		// If a block has been begun meanwhile, the one before it has grown too, and is copied again.
		if slices.Equal(indices, []int{newest}) {
			break
		}
	}
	return err
}

// copyBlock passes over a block that the server has emptied and deleted.
func (f folder) copyBlock(stream string, index int, growing bool, to folder) error {
	data, err := os.ReadFile(f.blockPath(stream, index))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if growing {
		data = withoutHalfRecord(data, stream, index)
	}
	return replaceFile(to.blockPath(stream, index), data)
}

// withoutHalfRecord cuts off a record that was being written. Any other damage stays, for repair to report.
func withoutHalfRecord(block []byte, stream string, index int) []byte {
	var salvaged salvage
	sound := salvaged.block(block, blockChecksum(stream, index))
	if len(salvaged.gaps) == 1 && salvaged.inGap() {
		return sound
	}
	return block
}
