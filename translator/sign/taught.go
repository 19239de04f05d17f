package sign

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"signwire/translator/dictionary"
)

// embeddingVersion must change when [Encoder.Embed] gives other values for the same network.
const embeddingVersion = "2"

const maxLookalikes = 4

// Taught is a broadcaster's dictionary as one encoder sees it. It is safe for concurrent use.
type Taught struct {
	encoder *Encoder
	folder  *dictionary.Folder
	entries atomic.Pointer[[]entry]

	refreshing sync.Mutex
	// embedded has the examples in use, by name.
	embedded map[string]dictionary.Embedded
	// unsaved says that the folder's saved embeddings are out of date.
	unsaved bool
}

// NewTaught has no signs until it is refreshed.
func NewTaught(encoder *Encoder, folder *dictionary.Folder) *Taught {
	return &Taught{encoder: encoder, folder: folder}
}

func (t *Taught) key() string {
	return t.encoder.checksum[:min(len(t.encoder.checksum), 16)] + "-" + embeddingVersion
}

// Refresh takes up the folder as it is now, and is cheap when nothing has changed. An example that was never embedded
// takes some 10 ms. When ctx ends, the rest are left for the next call, and their number is returned.
func (t *Taught) Refresh(ctx context.Context) (left int) {
	t.refreshing.Lock()
	defer t.refreshing.Unlock()
	names := t.folder.Names()
	isNew := func(name string) bool { return t.embedded[name].Gloss == "" }
	if len(names) == len(t.embedded) && !slices.ContainsFunc(names, isNew) {
		return 0
	}
	var saved map[string]dictionary.Embedded
	if slices.ContainsFunc(names, isNew) {
		saved = t.folder.Embeddings(t.key())
	}
	found := make([]dictionary.Embedded, len(names))
	var embedding errgroup.Group
	embedding.SetLimit(runtime.GOMAXPROCS(0))
	for at, name := range names {
		switch {
		case !isNew(name):
			found[at] = t.embedded[name]
		case t.fits(saved[name]):
			found[at] = saved[name]
		case ctx.Err() != nil:
			left++
		default:
			t.unsaved = true
			embedding.Go(func() error {
				found[at] = t.embed(name)
				return nil
			})
		}
	}
	_ = embedding.Wait() // nothing returns an error
	t.publish(names, found)
	if t.unsaved && left == 0 {
		// A folder that is read-only still works, and only starts more slowly.
		_ = t.folder.SaveEmbeddings(t.key(), t.embedded)
		t.unsaved = false
	}
	return left
}

func (t *Taught) fits(saved dictionary.Embedded) bool {
	return saved.Gloss != "" && (saved.Embedding == nil || len(saved.Embedding) == t.encoder.FeatureSize())
}

// embed gives no gloss for a file that cannot be used now. It is tried again once it is mended.
func (t *Taught) embed(name string) dictionary.Embedded {
	example, ok := t.folder.Read(name)
	if !ok {
		return dictionary.Embedded{}
	}
	embedding, err := t.encoder.Embed(example)
	if err != nil && !errors.Is(err, ErrNoSigning) {
		return dictionary.Embedded{}
	}
	return dictionary.Embedded{Gloss: example.GetGloss(), Language: example.GetLanguage(), Batch: example.GetBatch(), Embedding: embedding}
}

func (t *Taught) publish(names []string, found []dictionary.Embedded) {
	t.embedded = make(map[string]dictionary.Embedded, len(names))
	var entries []entry
	for at, each := range found {
		if each.Gloss != "" {
			t.embedded[names[at]] = each
		}
		if each.Embedding != nil {
			entries = append(entries, taughtEntry(each))
		}
	}
	t.entries.Store(&entries)
}

func taughtEntry(example dictionary.Embedded) entry {
	taught := entry{
		sign: "taught " + dictionary.Key(example.Gloss), keywords: []string{example.Gloss}, language: example.Language,
		embedding: example.Embedding, taught: true,
	}
	if dictionary.IsCorrection(example.Batch) {
		taught.correction = example.Batch
	}
	return taught
}

// Lookalikes gives the glosses of the few other signs, taught or not, that are most like an example, if they are like it at all.
func (t *Taught) Lookalikes(name string) (glosses []string) {
	t.refreshing.Lock()
	defer t.refreshing.Unlock()
	example := t.embedded[name]
	if example.Embedding == nil {
		return nil
	}
	all := newIndex(slices.Concat(t.encoder.entries, *t.entries.Load()), []string{Auslan, BSL})
	for _, each := range all.nearest(all.products(example.Embedding), 1, 0) {
		other := !slices.ContainsFunc(each.keywords, func(word string) bool { return dictionary.Key(word) == dictionary.Key(example.Gloss) })
		if other && each.similarity >= sameSign && len(glosses) < maxLookalikes && !slices.Contains(glosses, each.keywords[0]) {
			glosses = append(glosses, each.keywords[0])
		}
	}
	return glosses
}
