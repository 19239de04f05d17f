package captioner

import (
	"cmp"
	"strings"
	"time"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// approvalTime is the least that an operator has to approve a sentence: enough to read two lines and press a key.
const approvalTime = 8 * time.Second

// Fate is what has become of a sentence.
type Fate string

// The fates. A sentence that is waiting or unapproved, or a partial on air, can still meet another.
const (
	Waiting    Fate = "waiting"
	Unapproved Fate = "unapproved"
	Aired      Fate = "aired"
	Dropped    Fate = "dropped"
	// Its time came during a hold.
	Stopped Fate = "held"
	Expired Fate = "expired"
	// There was no time to read it, or no word of it reached the threshold.
	Skipped Fate = "skipped"
	// Nothing was read after all.
	Withdrawn Fate = "withdrawn"
)

// Entry is a sentence as the operator sees it.
type Entry struct {
	ID                      string
	Start, End              time.Duration
	Final, Fragment         bool
	Approved, Edited, Typed bool
	Fate                    Fate
	// When the picture on air reaches this, a sentence that is waiting can air and one that is unapproved expires.
	Deadline time.Duration
	// What viewers get, and what the machine said.
	Text, Machine string
	Words         []EntryWord
}

// EntryWord is a word that the operator can replace.
type EntryWord struct {
	Text       string
	Confidence float32
	// Hidden is under the channel's threshold.
	Doubtful, Hidden bool
	Alternatives     []string
}

// Said is the sentence as the translator should remember it: the words that viewers get, without marks.
func (e Entry) Said() string {
	var words []string
	for _, word := range e.Words {
		if !word.Hidden && e.Fate != Dropped {
			words = append(words, word.Text)
		}
	}
	return strings.Join(words, " ")
}

// entry follows one sentence through the gate.
type entry struct {
	id string
	// The last version that came, and the operator's, if any. A typed caption is both.
	read, changes *pb.Sentence
	// Where the live picture was when it came.
	arrived time.Duration
	fate    Fate

	typed, approved bool
	// It was typed during the hold that is on.
	despiteHold bool
	// Its final will never come.
	abandoned bool
	// Some of it has gone to viewers.
	seen bool
	// It was dropped, and viewers are yet to be told that there was signing.
	unmarked bool
	// The operator has yet to be told of a change.
	changed bool

	// The version that was last laid out, and how many of its words.
	laid        *pb.Sentence
	laidWords   int
	corrections int
}

func (e *entry) wording() *pb.Sentence { return cmp.Or(e.changes, e.read) }
func (e *entry) start() time.Duration  { return e.read.GetStart().AsDuration() }
func (e *entry) open() bool            { return !e.read.GetFinal() && !e.abandoned }

func (e *entry) undecided() bool {
	return e.fate == Waiting || e.fate == Unapproved || e.fate == Aired && !e.laid.GetFinal()
}

// covers reports whether the sentence was signed, or may turn out to have been, during a span.
func (e *entry) covers(s span) bool {
	return !e.typed && s.to >= e.start() && (e.open() || s.from <= e.read.GetEnd().AsDuration())
}

func (e *entry) become(fate Fate) { e.fate, e.changed = fate, e.changed || fate != e.fate }

// expiry is where the picture on air will be when a sentence is too late to approve.
func (g *Gate) expiry(e *entry) time.Duration {
	return max(e.read.GetEnd().AsDuration()+longestLag, e.arrived-g.policy.Delay+approvalTime)
}

// Entries describes the newest sentences, oldest first.
func (g *Gate) Entries(count int) (entries []Entry) {
	for _, e := range g.entries[max(0, len(g.entries)-count):] {
		entries = append(entries, g.describe(e))
	}
	return entries
}

func (g *Gate) describe(e *entry) Entry {
	wording := e.wording()
	shown := sifted(wording, g.policy.Threshold)
	described := Entry{
		ID: e.id, Start: e.start(), End: wording.GetEnd().AsDuration(), Final: wording.GetFinal(), Fragment: shown.GetFragment(),
		Approved: e.approved, Edited: e.changes != nil, Typed: e.typed, Fate: e.fate, Text: textOf(shown),
	}
	if !e.typed {
		described.Machine = textOf(e.read)
	}
	switch e.fate {
	case Waiting:
		described.Deadline = e.start() - longestLead
	case Unapproved:
		described.Deadline = g.expiry(e)
	}
	for _, word := range wording.GetWords() {
		described.Words = append(described.Words, EntryWord{
			Text: word.GetText(), Confidence: word.GetConfidence(), Doubtful: word.GetConfidence() < confidence.Sure,
			Hidden: !reaches(word, g.policy.Threshold), Alternatives: g.alternatives(word),
		})
	}
	return described
}
