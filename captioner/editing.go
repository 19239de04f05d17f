package captioner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "signwire/proto/signwire/v1"
)

// maxEditors can have one sentence open at a time.
const maxEditors = 8

// Target is the sentence that an operator changes.
type Target struct {
	ID string
	// The operator's name.
	By string
	// The [Entry.Revision] that the operator saw. With nil, any will do.
	Revision *uint32
}

// Open holds a sentence back while an operator edits it, and the later ones behind it. If the edit is neither sent nor
// closed in time, the sentence expires. One that has aired is not affected.
func (g *Gate) Open(target Target) (Entry, error) {
	return g.command(target.ID, func(e *entry) error {
		if err := e.changeable(); err != nil {
			return err
		}
		if e.undecided() && !slices.Contains(e.editors, target.By) {
			e.editors = append(e.editors[max(0, len(e.editors)+1-maxEditors):], target.By)
		}
		return nil
	})
}

// Close ends an operator's open edit, and leaves the sentence as it is.
func (g *Gate) Close(target Target) (Entry, error) {
	return g.command(target.ID, func(e *entry) error {
		e.closeEdit(target.By)
		return nil
	})
}

// Edit replaces the text of a sentence, which may be unfinished, and approves it. If it has aired, a correction
// follows. The text that it already has changes nothing, and only approves a finished sentence.
func (g *Gate) Edit(target Target, text string) (Entry, error) {
	return g.command(target.ID, func(e *entry) error {
		if err := cmp.Or(e.changeable(), e.current(target), g.check(text, e)); err != nil {
			return err
		}
		if slices.Equal(strings.Fields(text), strings.Fields(textOf(e.shown()))) {
			e.closeEdit(target.By)
			e.approved = e.approved || e.read.GetFinal()
			return nil
		}
		changes := written(e.id, text, e.signing())
		changes.Header = e.read.GetHeader()
		return g.change(e, target, changes, nil)
	})
}

func (e *entry) closeEdit(by string) {
	e.editors = slices.DeleteFunc(e.editors, func(editor string) bool { return editor == by })
}

// editing reports whether an open edit holds the sentence back.
func (e *entry) editing() bool { return len(e.editors) > 0 && e.undecided() }

func (e *entry) changeable() error {
	if e.fate != Waiting && e.fate != Unapproved && e.fate != Aired {
		return fmt.Errorf("%w: the sentence is already %s; type a caption instead", ErrNotNow, e.fate)
	}
	return nil
}

func (e *entry) finished() error {
	if !e.read.GetFinal() {
		return fmt.Errorf("%w: the sentence is still being signed", ErrNotNow)
	}
	return nil
}

// current refuses a change from an operator who has not seen the last one.
func (e *entry) current(target Target) error {
	if target.Revision != nil && *target.Revision != e.revision {
		return fmt.Errorf("%w: %s has just changed the sentence to %q", ErrNotNow, cmp.Or(e.changedBy, "an operator"), textOf(e.shown()))
	}
	return nil
}

// change gives a sentence the operator's wording, and approves it. If viewers have had another, that leaves the screen,
// and the new one follows at once under an id of its own, so that the record keeps both. Other operators' open edits
// end, since they are now out of date.
func (g *Gate) change(e *entry, target Target, changes *pb.Sentence, picks []*pb.Pick) error {
	corrects := e.fate == Aired && !e.undecided() && textOf(sifted(changes, e.threshold)) != textOf(e.shown())
	if corrects && g.airedEnd > g.clock.Air+longestDelay {
		return fmt.Errorf("%w: viewers have yet to read the captions before this one", ErrNotNow)
	}
	e.changes, e.picks, e.approved, e.editors = changes, picks, true, nil
	e.changedBy = target.By
	e.revision++
	if !corrects {
		return nil
	}
	kind := correction
	if g.lastSent != e.id {
		kind = earlierCorrection
	}
	g.retract(e)
	e.corrections++
	id, now := e.id+"-c"+strconv.Itoa(e.corrections), g.air(e)
	g.lay(e, moved(e.shown(), id, now), now, kind)
	return nil
}
