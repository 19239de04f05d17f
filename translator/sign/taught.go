package sign

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/dictionary"
)

const (
	// listingInterval is how often a channel looks at its dictionary, in media time.
	listingInterval = time.Second
	// shortestExample is the least signing that a clip must hold to be taught from.
	shortestExample = shortestSign
)

// ErrNoSigning means that a clip cannot be an example of a sign.
var ErrNoSigning = errors.New("no signing was seen: the head, the shoulders and a raised hand must be in the picture")

// Embed returns the embedding of an example's sign, or ErrNoSigning.
func (e *Encoder) Embed(example *pb.SignExample) ([]float32, error) {
	poses := example.GetPoses()
	start, end := example.GetStart().AsDuration(), example.GetEnd().AsDuration()
	steps := newStepper(e)
	sum := make([]float32, e.FeatureSize())
	var signing time.Duration
	take := func(answers []step, err error) error {
		for _, answer := range answers {
			if answer.signing() && (end == 0 || start <= answer.Time && answer.Time < end) {
				addTo(sum, answer.Values)
				signing += e.interval
			}
		}
		return err
	}
	for i, p := range poses {
		if i > 0 && !follows(timeOf(poses[i-1]), timeOf(p)) {
			if err := take(steps.finish()); err != nil {
				return nil, err
			}
		}
		if err := take(steps.add(p)); err != nil {
			return nil, err
		}
	}
	if err := take(steps.finish()); err != nil {
		return nil, err
	}
	if signing < shortestExample || !normalise(sum) {
		return nil, ErrNoSigning
	}
	return sum, nil
}

// lessons follows a broadcaster's dictionary for one channel.
type lessons struct {
	encoder  *Encoder
	folder   *dictionary.Folder
	listedAt time.Duration
	// names are the files in use. While a change is being learnt, they are the files that it will bring.
	names   []string
	entries []entry
	// learnt counts the names that have been turned into entries.
	learnt  int
	pending bool
}

// update returns the taught entries when they have changed. It embeds at most the given number of clips,
// so that teaching a whole folder never holds up a running channel.
func (l *lessons) update(now time.Duration, clips int) (entries []entry, changed bool) {
	if !l.pending && (now-l.listedAt).Abs() >= listingInterval {
		l.listedAt = now
		if names := l.folder.Names(); !slices.Equal(names, l.names) {
			l.names, l.entries, l.learnt, l.pending = names, nil, 0, true
		}
	}
	for ; l.learnt < len(l.names); l.learnt++ {
		name := l.names[l.learnt]
		path := filepath.Join(l.folder.Dir(), name)
		known, ok := l.encoder.taught.Load(path)
		if !ok {
			clips--
			if clips < 0 {
				return nil, false
			}
			known, ok = l.learn(name)
			if !ok {
				l.names[l.learnt] = "" // so that the next listing differs, and the file is tried again once it is mended
				continue
			}
			l.encoder.taught.Store(path, known)
		}
		if each := known.(entry); each.embedding != nil {
			l.entries = append(l.entries, each)
		}
	}
	changed, l.pending = l.pending, false
	return l.entries, changed
}

// learn gives no embedding for poses in which this encoder sees no sign.
func (l *lessons) learn(name string) (entry, bool) {
	example, ok := l.folder.Read(name)
	if !ok {
		return entry{}, false
	}
	embedding, err := l.encoder.Embed(example)
	learnt := entry{
		sign: "taught " + dictionary.Key(example.GetGloss()), keywords: []string{example.GetGloss()},
		language: example.GetLanguage(), embedding: embedding, taught: true,
	}
	return learnt, err == nil || errors.Is(err, ErrNoSigning)
}
