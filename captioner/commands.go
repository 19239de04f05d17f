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
	// maxTyped can wait for the picture: the longest delay, at a caption every two seconds.
	maxTyped = 32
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

// Approve lets a sentence air on a channel that asks for approval.
func (g *Gate) Approve(id string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		if err := cmp.Or(e.changeable(), e.finished()); err != nil {
			return err
		}
		e.approved = true
		return nil
	})
}

// Drop keeps a sentence off the air, or takes it off the screen.
func (g *Gate) Drop(id string) (Entry, error) {
	return g.command(id, func(e *entry) error {
		g.stop(e, Dropped)
		return nil
	})
}

// Type puts a caption on the frame that the operator sees. One that is typed during a hold airs during it.
func (g *Gate) Type(text string) (Entry, error) {
	if err := g.CheckText(text); err != nil {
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

// CheckText says why an operator's text cannot be a caption.
func (g *Gate) CheckText(text string) error { return g.check(text, nil) }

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
