package dictionary

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// namesExtension ends a file of the names that one batch saw spelled, one a line.
const namesExtension = ".names"

var batchName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$`)

const correctionPrefix = "correction-"

// CorrectionBatch names the batch of a correction that was made at a time. A later one has a greater name.
func CorrectionBatch(made time.Time) string {
	return correctionPrefix + strings.ReplaceAll(made.UTC().Format("20060102-150405.000000"), ".", "-")
}

// IsCorrection says that a batch is an operator's correction.
func IsCorrection(batch string) bool { return strings.HasPrefix(batch, correctionPrefix) }

// SetNames stores the spelled names of a batch. With none it removes them.
func (f *Folder) SetNames(batch string, names []string) error {
	if !batchName.MatchString(batch) {
		return fmt.Errorf("%q is not a batch: `signwire dictionary list` shows them", batch)
	}
	if len(names) > 0 {
		return f.write(batch+namesExtension, []byte(strings.Join(names, "\n")+"\n"))
	}
	err := os.Remove(filepath.Join(f.dir, batch+namesExtension))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// SpelledNames gives the names of each batch that has any. A file that cannot be read has none.
func (f *Folder) SpelledNames() map[string][]string {
	byBatch := map[string][]string{}
	files, _ := os.ReadDir(f.dir)
	for _, file := range files {
		batch, found := strings.CutSuffix(file.Name(), namesExtension)
		if !found || !batchName.MatchString(batch) || file.Type()&^fs.ModeSymlink != 0 {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(f.dir, file.Name()))
		for line := range strings.Lines(string(text)) {
			if name := strings.TrimSpace(line); name != "" {
				byBatch[batch] = append(byBatch[batch], name)
			}
		}
	}
	return byBatch
}

// Undo removes all that a batch added, and gives it.
func (f *Folder) Undo(batch string) (examples []Listed, names []string, err error) {
	names = f.SpelledNames()[batch]
	if err := f.SetNames(batch, nil); err != nil {
		return nil, nil, err
	}
	examples, err = f.RemoveAll(slices.DeleteFunc(f.List(), func(l Listed) bool { return l.Batch != batch }))
	return examples, names, err
}
