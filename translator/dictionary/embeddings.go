package dictionary

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// embeddingsPrefix opens the name of a file that spares one encoder from reading every example at each start.
// Such a file can be deleted at any time.
const embeddingsPrefix = ".embeddings-"

// Embedded is what an encoder made of an example. It has no embedding if the encoder saw no signing.
type Embedded struct {
	Gloss, Language, Batch string
	Embedding              []float32
}

// Embeddings gives what was saved under an encoder's key, by the examples' names. A damaged file gives nothing.
func (f *Folder) Embeddings(key string) map[string]Embedded {
	var saved map[string]Embedded
	data, err := os.ReadFile(filepath.Join(f.dir, embeddingsPrefix+key))
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&saved) != nil {
		return nil
	}
	return saved
}

// SaveEmbeddings replaces what was saved under a key.
func (f *Folder) SaveEmbeddings(key string, embedded map[string]Embedded) error {
	if len(embedded) == 0 {
		err := os.Remove(filepath.Join(f.dir, embeddingsPrefix+key))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(embedded); err != nil {
		return err
	}
	return f.write(embeddingsPrefix+key, data.Bytes())
}

// forgetEmbeddings leaves nothing of some removed examples behind, since they are a person's data.
func (f *Folder) forgetEmbeddings(removed map[string]bool) error {
	files, err := os.ReadDir(f.dir)
	for _, file := range files {
		if key, found := strings.CutPrefix(file.Name(), embeddingsPrefix); found {
			embedded := f.Embeddings(key)
			maps.DeleteFunc(embedded, func(name string, _ Embedded) bool { return removed[name] })
			err = errors.Join(err, f.SaveEmbeddings(key, embedded))
		}
	}
	return err
}
