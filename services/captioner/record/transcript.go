package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// TranscriptSpan is how far back a transcript reaches.
	TranscriptSpan = time.Hour
	// As many as the player lists.
	transcriptLength = 500
)

// transcript holds the captions that have aired lately. The zero value is ready to use.
type transcript struct {
	mutex sync.Mutex
	cues  []subtitle.Aired
	// When the last cue that has been read was stored, by the record's clock.
	lastStored time.Time

	// When the last reading began, and how it ended.
	read    time.Time
	failure error
}

// Transcript returns the last captions that aired before the call, in that order. The caller must not change them.
// Callers that come together share one reading of the record, which can make them wait for a quarter of a second.
func (r *Record) Transcript(ctx context.Context) ([]subtitle.Aired, error) {
	t, asked := &r.transcript, time.Now()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.read.Before(asked) {
		time.Sleep(recentRefresh - min(time.Since(t.read), recentRefresh))
		// Other requests wait for this one's answer, so its client's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recentTimeout)
		defer cancel()
		t.read = time.Now()
		t.failure = t.refresh(ctx, r.bus)
	}
	return t.cues, t.failure
}

// refresh keeps what it has read even if it fails, so that a slow record is got through in the end.
func (t *transcript) refresh(ctx context.Context, record bus.Channel) error {
	oldest := t.read.Add(-TranscriptSpan)
	t.cues = slices.DeleteFunc(slices.Clone(t.cues), func(cue subtitle.Aired) bool { return cue.At.Before(oldest) })
	since := slices.MaxFunc([]time.Time{oldest, t.lastStored.Add(time.Nanosecond)}, time.Time.Compare)
	return bus.Replay(ctx, record, bus.Cue, since, func(stored bus.Delivery[*pb.Cue]) bool {
		t.lastStored = stored.Received
		if stored.Message.GetFinal() && !stored.Message.GetUncaptioned() {
			t.add(subtitle.AiredOf(stored.Message, stored.Received))
		}
		return true
	})
}

func (t *transcript) add(cue subtitle.Aired) {
	i := slices.IndexFunc(t.cues, func(old subtitle.Aired) bool { return replaces(cue, old) })
	switch {
	case i >= 0 && cue.Text == "":
		t.cues = slices.Delete(t.cues, i, i+1)
	case i >= 0:
		cue.At = t.cues[i].At
		t.cues[i] = cue
	case cue.Text != "":
		t.cues = append(t.cues[max(0, len(t.cues)+1-transcriptLength):], cue)
	}
}
