package captioner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"signwire/internal/visible"
	pb "signwire/proto/signwire/v1"
)

const (
	// longestText is three cues, or about 12 s of reading.
	longestText = 200
	maxTyped    = 16
)

// Why a command is refused. A command that is refused changes nothing.
var (
	ErrInvalid = errors.New("the command is not valid")
	ErrUnknown = errors.New("there is no such sentence")
	ErrNotNow  = errors.New("that cannot be done now")
	ErrSwears  = errors.New("the text holds a swear word or a slur")
)

// InPicture reports whether a box has an area and lies within the picture, as one that pins the signer must.
func InPicture(box *pb.Box) bool {
	return 0 <= box.GetLeft() && box.GetLeft() < box.GetRight() && box.GetRight() <= 1 &&
		0 <= box.GetTop() && box.GetTop() < box.GetBottom() && box.GetBottom() <= 1
}

// Hold clears the screen and stops all that is read from airing, or ends that. What the picture reaches during
// a hold never airs.
func (g *Gate) Hold(held bool) {
	if g.held && !held {
		g.considerAll()
		g.heldUntil = g.clock.Air
	}
	if held && !g.held {
		for _, e := range g.entries {
			e.despiteHold = false
			if e.seen {
				g.stop(e, Stopped)
			}
		}
	}
	g.held = held
}

// Approve lets a sentence air on a channel that asks for approval.
func (g *Gate) Approve(id string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		if err := e.changeable(); err != nil {
			return err
		}
		e.approved = true
		return nil
	})
}

// Drop keeps a sentence off the air, or takes it off the screen.
func (g *Gate) Drop(id string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		e.unmarked = !e.typed && (e.unmarked || e.undecided())
		g.stop(e, Dropped)
		return nil
	})
}

// Edit replaces a sentence's text, and approves it. If it has aired, a correction follows.
func (g *Gate) Edit(id, text string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		if err := cmp.Or(e.changeable(), g.check(text, e)); err != nil {
			return err
		}
		changes := written(id, text, span{e.start(), e.read.GetEnd().AsDuration()})
		changes.Header = e.read.GetHeader()
		if err := g.change(e, changes); err != nil {
			return err
		}
		e.approved = true
		return nil
	})
}

// Pick replaces the word at a place in a sentence with one of its alternatives. If the sentence has aired,
// a correction follows.
func (g *Gate) Pick(id string, place int, text string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		if err := e.changeable(); err != nil {
			return err
		}
		words := e.wording().GetWords()
		if place < 0 || place >= len(words) || !slices.Contains(g.alternatives(words[place]), text) {
			return fmt.Errorf("%w: %.40q is not an alternative to word %d", ErrInvalid, text, place)
		}
		return g.change(e, picked(e.wording(), place, text))
	})
}

// Type puts a caption on the frame that the operator sees. One that is typed during a hold airs during it.
func (g *Gate) Type(text string) (Entry, error) {
	if err := g.check(text, nil); err != nil {
		return Entry{}, err
	}
	at, waiting := max(g.clock.Live, g.clock.Air), 0
	for _, e := range g.entries {
		if e.typed && e.undecided() {
			waiting++
		}
	}
	if waiting >= maxTyped || g.policy.Delay == 0 && g.layout.recordEnd > at+longestDelay {
		return Entry{}, fmt.Errorf("%w: viewers have yet to read the captions before this one", ErrNotNow)
	}
	number := at.Milliseconds()
	for g.find("t"+strconv.FormatInt(number, 10)) != nil {
		number++
	}
	e := g.add("t" + strconv.FormatInt(number, 10))
	e.read = written(e.id, text, span{at, at})
	e.changes, e.typed, e.approved, e.despiteHold, e.changed = e.read, true, true, true, true
	return g.describe(e), nil
}

// command returns the sentence as it then is, whether or not the command was refused.
func (g *Gate) command(id string, do func(*entry) error) (Entry, error) {
	e := g.find(id)
	if e == nil {
		return Entry{}, fmt.Errorf("%w: only the last %d are kept", ErrUnknown, entriesKept)
	}
	err := do(e)
	e.changed = e.changed || err == nil
	return g.describe(e), err
}

func (e *entry) changeable() error {
	if e.fate != Waiting && e.fate != Unapproved && e.fate != Aired {
		return fmt.Errorf("%w: the sentence is already %s; type a caption instead", ErrNotNow, e.fate)
	}
	if !e.read.GetFinal() {
		return fmt.Errorf("%w: the sentence is still being signed", ErrNotNow)
	}
	return nil
}

// change gives a sentence the operator's wording. If viewers have had the machine's, that leaves the screen, and
// the new one follows at once under an id of its own, so that the record keeps both.
func (g *Gate) change(e *entry, changes *pb.Sentence) error {
	if e.fate != Aired || e.undecided() {
		e.changes = changes
		return nil
	}
	if g.airedEnd > g.clock.Air+longestDelay {
		return fmt.Errorf("%w: viewers have yet to read the captions before this one", ErrNotNow)
	}
	g.retract(e)
	e.changes, e.corrections = changes, e.corrections+1
	id, now := e.id+"-c"+strconv.Itoa(e.corrections), g.air(e)
	g.lay(e, moved(sifted(changes, g.policy.Threshold), id, now), now, correction)
	return nil
}

// check passes an operator's text. A word that the translator has passed in the same sentence can stay.
func (g *Gate) check(text string, e *entry) error {
	unseen := func(r rune) bool {
		return !unicode.IsSpace(r) && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	switch {
	case visible.Text(text) == "":
		return fmt.Errorf("%w: the text is empty, or shows nothing", ErrInvalid)
	case utf8.RuneCountInString(text) > longestText:
		return fmt.Errorf("%w: the text is longer than %d characters", ErrInvalid, longestText)
	case strings.ContainsFunc(text, unseen):
		return fmt.Errorf("%w: the text holds a control character", ErrInvalid)
	}
	bare := func(word string) string { return strings.ToLower(strings.Trim(word, punctuation+fragmentMark)) }
	var passed []string
	if e != nil {
		for word := range strings.FieldsSeq(textOf(e.read)) {
			passed = append(passed, bare(word))
		}
	}
	for word := range strings.FieldsSeq(text) {
		if g.swears(word) && !slices.Contains(passed, bare(word)) {
			return fmt.Errorf("%w: if %q is meant, add it to the glossary first", ErrSwears, bare(word))
		}
	}
	return nil
}
