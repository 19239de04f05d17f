package captioner

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

// recentCues is how many a programme remembers. It must be more than a recap holds, or one of those would air again.
const recentCues = 64

// Programme is a picture and its captions as one replica airs them. It hands each item to its outputs, and remembers
// what is on screen for those who come later. It is safe for concurrent use.
type Programme struct {
	mutex   sync.Mutex
	outputs []Output
	status  Status
	// The media time of the frame on air.
	picture  time.Duration
	recent   []recentCue
	recapped bool
	// No cue of signing up to this moment airs.
	privateUntil time.Time
}

// recentCue is the last version of a cue that has aired.
type recentCue struct {
	*pb.Cue
	// It has left the screen, whatever this replica's own picture says.
	past bool
}

// NewProgramme starts with its feed down.
func NewProgramme() *Programme { return &Programme{status: Status{Notice: FeedDown}} }

// Attach gives an output all that airs from now on.
func (p *Programme) Attach(output Output) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outputs = append(p.outputs, output)
}

// Close closes the outputs.
func (p *Programme) Close() {
	p.mutex.Lock()
	outputs := p.outputs
	p.outputs = nil
	p.mutex.Unlock()
	for _, output := range outputs {
		output.Close()
	}
}

// Join calls begin with the status and the recent cues, for an output that has a new viewer. Nothing airs meanwhile,
// so that viewer misses no item and gets none twice.
func (p *Programme) Join(begin func(current []Item)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	current := []Item{{Status: new(p.status)}}
	for _, recent := range p.recent {
		current = append(current, Item{Cue: recent.Cue, History: !p.onScreen(recent)})
	}
	begin(current)
}

// Picture returns the media time of the frame on air.
func (p *Programme) Picture() time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.picture
}

// MoveTo sets the media time of the frame on air, which moves whether or not this replica takes the video.
func (p *Programme) MoveTo(picture time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if picture < p.picture {
		// The channel's clock has started again.
		for i := range p.recent {
			p.recent[i].past = true
		}
	}
	p.picture = picture
}

// Status returns the last that was aired.
func (p *Programme) Status() Status {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.status
}

// KeepPrivate airs no cue of signing up to a moment, such as those that the gate remembers from under an earlier token.
func (p *Programme) KeepPrivate(until time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.privateUntil = until
}

// Air sends an item to the outputs, unless it is a private cue or a status that has not changed. now is the time of day.
func (p *Programme) Air(item Item, now time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case item.Cue != nil:
		p.airCue(recentCue{Cue: item.Cue}, false, now)
		return
	case item.Status != nil:
		status := *item.Status
		if status.Notice == p.status.Notice && status.TestSignal == p.status.TestSignal && slices.Equal(status.Degraded, p.status.Degraded) {
			return
		}
		p.status = status
	}
	p.send(item)
}

// Recap makes the screen agree with the gate, whose picture is at a media time: it airs the cues that this replica has
// missed, and withdraws those that the gate does not know. The first recap is history, and airs only what is on screen.
func (p *Programme) Recap(recap *pb.Recap, picture time.Duration, now time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, recent := range slices.Clone(p.recent) {
		known := slices.ContainsFunc(recap.GetCues(), func(cue *pb.Cue) bool { return cue.GetId() == recent.GetId() })
		if p.onScreen(recent) && !known {
			withdrawn := withdrawal(recent.Cue, recent.GetFinal())
			withdrawn.Header = recent.GetHeader()
			p.airCue(recentCue{Cue: withdrawn}, false, now)
		}
	}
	had := slices.Clone(p.recent)
	for _, cue := range recap.GetCues() {
		if !slices.ContainsFunc(had, func(recent recentCue) bool { return recent.GetSerial() == cue.GetSerial() }) {
			past := cue.GetText() == "" || cue.GetClear().AsDuration() <= picture
			p.airCue(recentCue{Cue: cue, past: past}, past && !p.recapped, now)
		}
	}
	p.recapped = true
	if !recap.GetSceneOnAir() {
		p.send(Item{Scene: &pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(picture)}}})
	}
}

// The methods below need the mutex held.

func (p *Programme) airCue(next recentCue, history bool, now time.Time) {
	if next.GetText() != "" && subtitle.AiredOf(next.Cue, now).Private(p.privateUntil) {
		return
	}
	p.recent = slices.DeleteFunc(p.recent, func(old recentCue) bool { return old.GetId() == next.GetId() })
	p.recent = append(p.recent[max(0, len(p.recent)+1-recentCues):], next)
	p.send(Item{Cue: next.Cue, History: history})
}

func (p *Programme) onScreen(recent recentCue) bool {
	return !recent.past && recent.GetText() != "" && recent.GetClear().AsDuration() > p.picture
}

func (p *Programme) send(item Item) {
	for _, output := range p.outputs {
		output.Air(item)
	}
}
