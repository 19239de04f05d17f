package captioner

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// settledSaved is how many of the sentences that are over can still be corrected after a restore.
	settledSaved = 32
	// The most bytes of sentences in a state. The longest delay full of signing takes about a fifth.
	maxSavedBytes = 256 << 10
)

// Save returns what [RestoreGate] needs to go on from the last Advance. Words and scenes that wait are left out,
// and so are the last seconds of signing that may turn out to be an omission.
func (g *Gate) Save() *pb.GateState {
	at := durationpb.New
	layout := &pb.LayoutState{
		RecordEnd: at(g.layout.recordEnd), Cleared: at(g.layout.screen.cleared), Closed: slices.Clone(g.layout.closed), PauseEnd: at(g.layout.pauseEnd),
		TopRead: at(g.layout.screen.read[0]), BottomRead: at(g.layout.screen.read[1]),
	}
	for _, d := range g.layout.open {
		saved := &pb.Draft{Id: d.id, Start: at(d.start)}
		for _, cue := range d.cues {
			saved.Cues = append(saved.Cues, Bare(cue))
		}
		layout.Open = append(layout.Open, saved)
	}
	var signing []*pb.GateSpan
	for _, held := range g.hold.signing {
		signing = append(signing, savedSpan(held))
	}
	return &pb.GateState{
		Live: at(g.clock.Live), Air: at(g.clock.Air), LastMade: at(g.lastMade), LastSent: g.lastSent,
		Held: g.hold.on, HeldFrom: at(g.hold.from), HeldUntil: at(g.hold.until), HeldSigning: signing,
		AiredEnd: at(g.airedEnd), SceneOnAir: g.details.sceneOnAir, Layout: layout,
		Entries: g.savedEntries(), Pending: savedCues(g.pending), Showing: savedCues(g.showing),
	}
}

// savedEntries gives the room to the sentences that can still reach or leave the screen, and then to the newest.
func (g *Gate) savedEntries() []*pb.GateEntry {
	saved, room, settled := make([]*pb.GateEntry, len(g.entries)), maxSavedBytes, 0
	keep := func(i int) {
		if entry := g.entries[i].saved(); proto.Size(entry) <= room {
			saved[i], room = entry, room-proto.Size(entry)
		}
	}
	underWay := func(e *entry) bool {
		from := func(a airing) bool { return a.from == e }
		return e.undecided() || e.open() || e.unmarked || slices.ContainsFunc(g.pending, from) || slices.ContainsFunc(g.showing, from)
	}
	for i, e := range g.entries {
		if underWay(e) {
			keep(i)
		}
	}
	for i, e := range slices.Backward(g.entries) {
		if !underWay(e) && settled < settledSaved {
			keep(i)
			settled++
		}
	}
	return slices.DeleteFunc(saved, func(entry *pb.GateEntry) bool { return entry == nil })
}

func (e *entry) saved() *pb.GateEntry {
	slim := func(sentence *pb.Sentence) *pb.Sentence {
		sentence = proto.CloneOf(sentence)
		if sentence != nil && !e.undecided() {
			sentence.Header = bareHeader(sentence.Header)
		}
		for _, word := range sentence.GetWords() {
			if word.Spelling != nil {
				word.Spelling.Lattice = nil
			}
		}
		return sentence
	}
	return &pb.GateEntry{
		Read: slim(e.read), Changes: slim(e.changes), Arrived: durationpb.New(e.arrived), Fate: string(e.fate),
		Typed: e.typed, Approved: e.approved, DespiteHold: e.despiteHold, Abandoned: e.abandoned, Seen: e.seen, Unmarked: e.unmarked,
		Laid: e.laid == e.read, LaidWords: uint32(e.laidWords), Corrections: uint32(e.corrections), OnScreen: savedSpan(e.onScreen),
		Threshold: e.threshold, Revision: e.revision, Editors: slices.Clone(e.editors), ChangedBy: e.changedBy, Picks: e.picks,
	}
}

func savedSpan(s span) *pb.GateSpan {
	return &pb.GateSpan{From: durationpb.New(s.from), To: durationpb.New(s.to)}
}

func restoredSpan(saved *pb.GateSpan) span {
	return span{saved.GetFrom().AsDuration(), saved.GetTo().AsDuration()}
}

func savedCues(airings []airing) (saved []*pb.GateCue) {
	for _, a := range airings {
		saved = append(saved, &pb.GateCue{Cue: Bare(a.cue), Sentence: a.from.id})
	}
	return saved
}

// Bare copies a cue without the account of its way through the stages, which is most of its size.
func Bare(cue *pb.Cue) *pb.Cue {
	bare := proto.CloneOf(cue)
	bare.Header = bareHeader(bare.Header)
	return bare
}

func bareHeader(header *pb.Header) *pb.Header {
	if header == nil {
		return nil
	}
	return &pb.Header{Channel: header.Channel, MediaTime: header.MediaTime, CaptureTime: header.CaptureTime, Traceparent: header.Traceparent}
}

// RestoreGate is [NewGate] for a state that Save returned, which may be nil. The gate keeps parts of the state. Its
// clock is the one that was saved, and a live picture before that counts as a clock that has started again.
func RestoreGate(swears func(text string) bool, state *pb.GateState) *Gate {
	laid := state.GetLayout()
	g := &Gate{
		swears: swears, clock: Clock{Live: state.GetLive().AsDuration(), Air: state.GetAir().AsDuration()},
		hold:     hold{on: state.GetHeld(), from: state.GetHeldFrom().AsDuration(), until: state.GetHeldUntil().AsDuration()},
		lastMade: state.GetLastMade().AsDuration(), lastSent: state.GetLastSent(),
		airedEnd: state.GetAiredEnd().AsDuration(), details: details{sceneOnAir: state.GetSceneOnAir()},
		layout: layout{recordEnd: laid.GetRecordEnd().AsDuration(), pauseEnd: laid.GetPauseEnd().AsDuration(), closed: laid.GetClosed(), screen: screen{
			read:    [linesPerCue]time.Duration{laid.GetTopRead().AsDuration(), laid.GetBottomRead().AsDuration()},
			cleared: laid.GetCleared().AsDuration(),
		}},
	}
	for _, held := range state.GetHeldSigning() {
		g.hold.signing = append(g.hold.signing, restoredSpan(held))
	}
	for _, d := range laid.GetOpen() {
		g.layout.open = append(g.layout.open, draft{id: d.GetId(), start: d.GetStart().AsDuration(), cues: d.GetCues()})
	}
	for _, saved := range state.GetEntries() {
		if saved.GetRead() != nil {
			g.entries = append(g.entries, restoredEntry(saved))
		}
	}
	g.pending, g.showing = g.restoredCues(state.GetPending()), g.restoredCues(state.GetShowing())
	return g
}

// restoredEntry keeps a fate that this release does not know. Such a sentence never airs.
func restoredEntry(saved *pb.GateEntry) *entry {
	e := &entry{
		id: saved.Read.Id, read: saved.Read, changes: saved.Changes, arrived: saved.Arrived.AsDuration(), fate: Fate(saved.Fate),
		typed: saved.Typed, approved: saved.Approved, despiteHold: saved.DespiteHold, abandoned: saved.Abandoned, seen: saved.Seen,
		unmarked: saved.Unmarked, laidWords: int(saved.LaidWords), corrections: int(saved.Corrections), onScreen: restoredSpan(saved.OnScreen),
		threshold: saved.Threshold, revision: saved.Revision, editors: saved.Editors, changedBy: saved.ChangedBy, picks: saved.Picks,
	}
	if saved.Laid {
		e.laid = e.read
	}
	return e
}

// restoredCues leaves out a cue whose sentence is gone, since no command could stop it.
func (g *Gate) restoredCues(saved []*pb.GateCue) (airings []airing) {
	for _, one := range saved {
		if from := g.find(one.GetSentence()); from != nil && one.GetCue() != nil {
			airings = append(airings, airing{one.Cue, from})
		}
	}
	return airings
}
