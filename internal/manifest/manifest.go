// Package manifest reads what the folders of all models share: a versioned manifest, and files that it has checksums of.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
)

// Name is the manifest's file.
const Name = "manifest.json"

// Read decodes a model's manifest. It looks at the format first, since another may have other fields.
func Read(model fs.FS, format int, described any) error {
	text, err := fs.ReadFile(model, Name)
	if err != nil {
		return err
	}
	var versioned struct{ Format int }
	err = json.Unmarshal(text, &versioned)
	if err == nil && versioned.Format != format {
		return fmt.Errorf("it has format %d, and this release reads format %d", versioned.Format, format)
	}
	if err := json.Unmarshal(text, described); err != nil {
		return fmt.Errorf("%s: %w", Name, err)
	}
	return nil
}

// File reads a file that must have a SHA-256, given in hex.
func File(model fs.FS, name, checksum string) ([]byte, error) {
	data, err := fs.ReadFile(model, name)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(data)
	return data, compare(name, sum[:], checksum)
}

// Check is [File] for one that is too large to hold.
func Check(model fs.FS, name, checksum string) error {
	file, err := model.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	return compare(name, sum.Sum(nil), checksum)
}

func compare(name string, sum []byte, checksum string) error {
	if hex.EncodeToString(sum) != checksum {
		return fmt.Errorf("%s is damaged: its checksum is not the manifest's", name)
	}
	return nil
}
