package dictionary

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Listed is a dictionary file without its poses.
type Listed struct {
	Name, Gloss, Language, Clip, Batch string
	// End is 0 where the whole clip is the sign.
	Start, End time.Duration
}

// Source says where an example came from, for people to read.
func (l Listed) Source() string {
	if l.End == 0 {
		return fmt.Sprintf("%q", l.Clip)
	}
	return fmt.Sprintf("%q from %.2f to %.2f s", l.Clip, l.Start.Seconds(), l.End.Seconds())
}

// List reads every file, and gives them in order of gloss. It leaves out the faulty ones, which the folder logs.
func (f *Folder) List() []Listed {
	var all []Listed
	for _, name := range f.All() {
		if example, ok := f.Read(name); ok {
			all = append(all, Listed{
				Name: name, Gloss: example.GetGloss(), Language: example.GetLanguage(), Clip: example.GetClip(), Batch: example.GetBatch(),
				Start: example.GetStart().AsDuration(), End: example.GetEnd().AsDuration(),
			})
		}
	}
	slices.SortFunc(all, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Gloss, b.Gloss), cmp.Compare(a.Language, b.Language), cmp.Compare(a.Clip, b.Clip), cmp.Compare(a.Start, b.Start))
	})
	return all
}

// RemoveAll deletes some examples, and gives those that it could.
func (f *Folder) RemoveAll(chosen []Listed) (removed []Listed, err error) {
	names := map[string]bool{}
	for _, each := range chosen {
		failed := os.Remove(filepath.Join(f.dir, each.Name))
		if failed == nil {
			removed, names[each.Name] = append(removed, each), true
		}
		err = errors.Join(err, failed)
	}
	if len(removed) > 0 {
		err = errors.Join(err, f.forgetEmbeddings(names))
	}
	return removed, err
}
