package captioner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

const (
	// approvalTime is the least that an operator has to approve a sentence: enough to read two lines and press a key.
	approvalTime = 8 * time.Second
	// longestEdit is how long after its signing an open edit can hold back a sentence that no other follows. It is
	// twenty words' typing.
	longestEdit = 20 * time.Second
)

// Fate is what has become of a sentence.
type Fate string

// The fates. A sentence that is waiting or unapproved, or a partial on air, can still meet another.
const (
	Waiting    Fate = "waiting"
	Unapproved Fate = "unapproved"
	Aired      Fate = "aired"
	Dropped    Fate = "dropped"
	// It was signed during a hold, or its time came during one.
	Stopped Fate = "held"
	Expired Fate = "expired"
	// Its picture was lost with a restart, and never reached viewers.
	Missed Fate = "missed"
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
	// The operators whose open edits hold it back, and where the picture on air will be when they are too late.
	Editors []string
	Expires time.Duration
	// How often operators have changed it, who did so last, and the words that they have picked in it.
	Revision  uint32
	ChangedBy string
	Picks     []*pb.Pick
	// When viewers have it on screen. Both are 0 if they never had.
	ShownFrom, ShownUntil time.Duration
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
	// Of its sign or spelling, or nil.
	Start, End *durationpb.Duration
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
	// The channel's, until the sentence is decided.
	threshold float32

	editors   []string
	revision  uint32
	changedBy string
	picks     []*pb.Pick

	typed, approved bool
	// It was typed during the hold that is on.
	despiteHold bool
	// Its final will never come.
	abandoned bool
	// Some of it has gone to viewers.
	seen     bool
	onScreen span
	// It will not air, and viewers are yet to be told that there was signing.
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
func (e *entry) signing() span         { return span{e.start(), e.read.GetEnd().AsDuration()} }
func (e *entry) shown() *pb.Sentence   { return sifted(e.wording(), e.threshold) }

// take keeps a later version of the sentence. An operator's text stands for all of it, even if the machine now finds none.
func (e *entry) take(sentence *pb.Sentence) {
	switch {
	case e.changes == nil:
		e.read = sentence
	case len(sentence.GetWords()) > 0:
		e.read = sentence
		e.changes = written(e.id, textOf(e.changes), e.signing())
		e.changes.Header = sentence.GetHeader()
	case sentence.GetFinal():
		e.finish()
	}
}

// finish takes the version that has come for the last.
func (e *entry) finish() {
	if !e.read.GetFinal() {
		e.read = proto.CloneOf(e.read)
		e.read.Final = true
	}
}

// leaveScreen notes that viewers have the sentence no longer, and perhaps never had.
func (e *entry) leaveScreen(at time.Duration) {
	if e.onScreen == (span{}) || e.onScreen.to <= at {
		return
	}
	e.onScreen.to, e.changed = max(at, e.onScreen.from+time.Millisecond), true
	if at < e.onScreen.from {
		e.onScreen = span{}
	}
}

func (e *entry) undecided() bool {
	return e.fate == Waiting || e.fate == Unapproved || e.fate == Aired && !e.laid.GetFinal()
}

// covers reports whether the sentence was signed, or may turn out to have been, during a span.
func (e *entry) covers(s span) bool {
	return !e.typed && s.to >= e.start() && (e.open() || s.from <= e.read.GetEnd().AsDuration())
}

func (e *entry) become(fate Fate) { e.fate, e.changed = fate, e.changed || fate != e.fate }

// expiry is where the picture on air will be when a sentence is too late to approve or to edit. An open edit has
// until the next sentence is due, if that is later.
func (g *Gate) expiry(e *entry) time.Duration {
	end := e.signing().to
	least := max(end+longestLag, e.arrived-g.policy.Delay+approvalTime)
	if !e.editing() {
		return least
	}
	most := end + longestEdit
	for _, next := range g.entries {
		if next.start() > e.start() && next.undecided() && !next.typed {
			most = min(most, next.start())
		}
	}
	return max(least, most)
}

// Entries describes the newest sentences, oldest first.
func (g *Gate) Entries(count int) (entries []Entry) {
	for _, e := range g.entries[max(0, len(g.entries)-count):] {
		entries = append(entries, g.describe(e))
	}
	return entries
}

func (g *Gate) describe(e *entry) Entry {
	wording, shown := e.wording(), e.shown()
	described := Entry{
		ID: e.id, Start: e.start(), End: wording.GetEnd().AsDuration(), Final: e.read.GetFinal(), Fragment: shown.GetFragment(),
		Approved: e.approved, Edited: e.changes != nil, Typed: e.typed, Fate: e.fate, Text: textOf(shown),
		Revision: e.revision, ChangedBy: e.changedBy, Picks: e.picks, ShownFrom: e.onScreen.from, ShownUntil: e.onScreen.to,
	}
	if e.editing() {
		described.Editors, described.Expires = slices.Clone(e.editors), g.expiry(e)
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
			Hidden: !reaches(word, e.threshold), Alternatives: g.alternatives(word), Start: startOf(word), End: endOf(word),
		})
	}
	return described
}
