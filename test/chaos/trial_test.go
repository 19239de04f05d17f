package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/test/fleettest"
)

const frameTime = time.Second / fleettest.FrameRate

// trial is one fault under way.
type trial struct {
	*testing.T
	*station
	row *row

	// When the harm was done, the sentence that was being signed, and the whole one before it.
	struck         time.Time
	open, previous *pb.Sentence
}

// strike does harm just as a sentence has begun after a whole one, so that there are both a sentence and a context to lose.
func (t *trial) strike(harm func()) {
	t.Helper()
	ready := time.Now()
	await(t.T, "a sentence to begin after a whole one", func() bool {
		sentences := t.witness.since(ready.Add(-5*time.Second), func(h heard) bool { return len(h.sentence.GetWords()) > 0 })
		for i, h := range sentences[min(1, len(sentences)):] {
			before := sentences[i].sentence
			if !h.sentence.GetFinal() && h.at.After(ready) && time.Since(h.at) < time.Second && t.whole(before) {
				t.open, t.previous = h.sentence, before
			}
		}
		if time.Since(ready) > time.Second {
			ready = time.Now().Add(-time.Second)
		}
		return t.open != nil
	})
	t.struck = time.Now()
	harm()
}

func (t *trial) whole(sentence *pb.Sentence) bool {
	return sentence.GetFinal() && !sentence.GetFragment() && t.feed.Sentence(textOf(sentence)) >= 0
}

// awaitCaption returns when a viewer got the first cue with words after a moment.
func (t *trial) awaitCaption(v *viewer, moment time.Time) time.Time {
	t.Helper()
	return t.awaitObject(v, "a caption", moment, func(o fleettest.Object) bool { return o.Type == "cue" && o.Text != "" })
}

func (t *trial) awaitNotice(v *viewer, moment time.Time, notice string) time.Time {
	t.Helper()
	return t.awaitObject(v, "the notice "+notice, moment, func(o fleettest.Object) bool { return o.Type == "status" && o.Notice == notice })
}

func (t *trial) awaitObject(v *viewer, what string, moment time.Time, match func(fleettest.Object) bool) time.Time {
	t.Helper()
	var first fleettest.Object
	await(t.T, what+" from "+v.replica, func() (found bool) {
		first, found = v.Captions.Since(moment).First(match)
		return found
	})
	return first.Arrived
}

// awaitWhole waits until every captioner's viewer has had a whole sentence that was signed after a moment.
func (t *trial) awaitWhole(moment time.Time) {
	t.Helper()
	sentence := t.witness.await(t.T, "a whole sentence", moment, func(h heard) bool {
		signed := h.at.Add(h.sentence.GetStart().AsDuration() - h.media)
		return t.whole(h.sentence) && signed.After(moment)
	}).sentence
	for _, r := range t.replicas {
		if r.viewer != nil {
			t.awaitObject(r.viewer, "that sentence", moment, func(o fleettest.Object) bool {
				return t.feed.Captioned(o) && o.Start >= sentence.GetStart().AsDuration().Seconds()-1
			})
		}
	}
}

// fate says what a viewer got of the sentence that was being signed.
func (t *trial) fate(v *viewer) string {
	const longest = 6.5
	from := t.open.GetStart().AsDuration().Seconds() - 1
	cue, found := v.Captions.Since(t.struck).First(func(o fleettest.Object) bool { return o.FinalCue() && o.Start > from && o.Start < from+longest })
	switch {
	case !found:
		return "lost"
	case t.feed.Captioned(cue):
		return "whole"
	}
	return "fragment"
}

// countLostFrames checks that media time has only gone forward on the bus, and counts the frames that are missing from it.
func (t *trial) countLostFrames() (lost int) {
	frames := t.witness.since(t.struck.Add(-time.Second), ofKind(bus.Video))
	for i := 1; i < len(frames); i++ {
		step := frames[i].media - frames[i-1].media
		// A successor may repeat a frame, which receivers pass over.
		assert.Greater(t, step, -2*frameTime, "media time went back")
		lost += max(int(step.Round(frameTime)/frameTime)-1, 0)
	}
	return lost
}

// explain logs what happened around a fault that failed.
func (t *trial) explain() {
	if !t.Failed() || t.struck.IsZero() {
		return
	}
	type event struct {
		at   time.Time
		text string
	}
	var events []event
	from, states := t.struck.Add(-2*time.Second), map[string]string{}
	for _, h := range t.witness.since(from, func(h heard) bool { return h.status != nil || h.sentence != nil }) {
		if state := fmt.Sprint(h.replica, " ", h.status.GetState(), " ", h.status.GetDetail()); h.sentence != nil {
			events = append(events, event{h.at, fmt.Sprintf("sentence %s %q final=%t", h.sentence.GetId(), textOf(h.sentence), h.sentence.GetFinal())})
		} else if states[h.stage] != state {
			states[h.stage], events = state, append(events, event{h.at, state})
		}
	}
	for _, v := range t.viewers {
		for _, o := range v.Captions.Since(from)() {
			if o.Type == "status" || o.FinalCue() {
				events = append(events, event{o.Arrived, fmt.Sprintf("viewer of %s: %s%s %q", v.replica, o.Notice, o.ID, o.Text)})
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	var story strings.Builder
	for _, e := range events {
		fmt.Fprintf(&story, "%+6.2f s  %s\n", e.at.Sub(t.struck).Seconds(), e.text)
	}
	t.Logf("struck at %s:\n%s", t.struck.Format("15:04:05.000"), story.String())
}
