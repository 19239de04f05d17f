package soak

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/assert"

	"signwire/test/testkit"
	"signwire/test/wheptest"
)

const (
	videoClock, soundClock = 90000, 48000
	// A busy machine may suspend captions for a while, as it should.
	leastCaptioned = 0.8
	// A cue may start a second early, to close a gap.
	furthestFromSigning = 1500 * time.Millisecond
)

// witness is the viewer who stays for the whole run. The marks tell it which frame of the programme it has, so it
// sets captions and sound against the picture as a player does: by RTP timestamps alone.
type witness struct {
	programme programme
	ledger    *ledger
	// When the programme began, if it runs in real time.
	began time.Time
	// Is offered a value when the picture moves on or a story is captioned.
	news chan struct{}

	mutex                    sync.Mutex
	at, soundDue             time.Duration
	stamp, soundStamp        uint32
	frames                   int
	pictureWraps, soundWraps int
	// By turn: from the start of the signing to the frame on which its caption is shown.
	offsets map[int]time.Duration
	finals  map[string]int
	notices map[string]int
}

func newWitness(p programme, l *ledger, began time.Time) *witness {
	return &witness{
		programme: p, ledger: l, began: began, news: make(chan struct{}, 1),
		offsets: map[int]time.Duration{}, finals: map[string]int{}, notices: map[string]int{},
	}
}

// watch returns once the channel has taken its offer.
func (w *witness) watch(tb testing.TB, endpoint string) {
	tb.Helper()
	peer := wheptest.Follow(tb, w.picture, w.sound, w.message)
	testkit.Eventually(tb, "a live channel", func() bool { return peer.Post(tb, endpoint) == http.StatusCreated })
}

func (w *witness) picture(packet *rtp.Packet) {
	at, marked := markIn(packet.Payload)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !marked || at < w.at {
		return
	}
	if packet.Timestamp < w.stamp {
		w.pictureWraps++
	}
	w.at, w.stamp, w.frames = at, packet.Timestamp, w.frames+1
	if !w.began.IsZero() {
		w.ledger.note(pictureDelay, at, milliseconds(time.Since(w.began)-at))
	}
	offer(w.news)
}

func (w *witness) sound(packet *rtp.Packet) {
	const readingsInRun = 20 * periods
	at, marked := markIn(packet.Payload)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if packet.Timestamp < w.soundStamp {
		w.soundWraps++
	}
	w.soundStamp = packet.Timestamp
	if marked && at >= w.soundDue && w.frames > 0 {
		w.soundDue = at + w.ledger.length/readingsInRun
		w.ledger.note(soundDrift, at, milliseconds(lead(packet.Timestamp, at, soundClock)-lead(w.stamp, w.at, videoClock)))
	}
}

// lead is how far an RTP timestamp is ahead of a time in the programme.
func lead(stamp uint32, at time.Duration, clock int64) time.Duration {
	return time.Duration(int32(stamp-uint32(at.Milliseconds()*clock/1000))) * time.Second / time.Duration(clock)
}

func (w *witness) message(text []byte) {
	var m struct {
		Type, Text, Notice string
		Final              bool
		RTPStart           uint32 `json:"rtp_start"`
	}
	_ = json.Unmarshal(text, &m) // What cannot be read captions nothing.
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if m.Type == "status" {
		w.notices[m.Notice]++
	}
	if m.Type != "cue" || !m.Final || m.Text == "" {
		return
	}
	w.finals[m.Text]++
	shown := w.at + lead(m.RTPStart-w.stamp, 0, videoClock)
	turn, into := w.programme.turnAt(shown)
	told := w.programme.story(turn)
	if _, known := w.offsets[turn]; !known && strings.Contains(strings.ToUpper(m.Text), told.name) {
		w.offsets[turn] = into - told.begins
		w.ledger.note(captionDelay, shown, milliseconds(w.at-w.programme.start(turn)-told.ends))
		offer(w.news)
	}
}

// reached is the time in the programme of the newest frame.
func (w *witness) reached() time.Duration {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.at
}

func (w *witness) captioned(turn int) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	_, known := w.offsets[turn]
	return known
}

// testify enters each caption's drift from the usual place of its story's caption, checks what was seen, and sums it up.
func (w *witness) testify(tb testing.TB) string {
	tb.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	usual := map[string][]float64{}
	for turn, offset := range w.offsets {
		name := w.programme.story(turn).name
		usual[name] = append(usual[name], milliseconds(offset))
	}
	for turn, offset := range w.offsets {
		w.ledger.note(captionDrift, w.programme.start(turn), milliseconds(offset)-median(usual[w.programme.story(turn).name]))
	}
	var summary strings.Builder
	for name, offsets := range usual {
		assert.Less(tb, math.Abs(median(offsets)), milliseconds(furthestFromSigning), "%s is not captioned over its signing", name)
		fmt.Fprintf(&summary, "The caption of %s starts %+.0f ms from its first letter.\n", name, median(offsets))
	}
	length := w.ledger.length
	turns, into := w.programme.turnAt(length)
	if into > w.programme.story(turns).length() {
		turns++
	}
	assert.GreaterOrEqual(tb, float64(len(w.offsets)), leastCaptioned*float64(turns), "too few stories were captioned")
	assert.Greater(tb, w.at, length-length/periods/2, "the viewer who stays lost the picture")
	assert.GreaterOrEqual(tb, w.pictureWraps, int(length.Seconds()*videoClock/(1<<32)))
	assert.GreaterOrEqual(tb, w.soundWraps, int(length.Seconds()*soundClock/(1<<32)))
	fmt.Fprintf(&summary, "%d of %d stories were captioned. One session got %d frames, and its timestamps wrapped %d times for the picture and %d for the sound.\n",
		len(w.offsets), turns, w.frames, w.pictureWraps, w.soundWraps)
	fmt.Fprintf(&summary, "Final cues: %v\nNotices: %v\n", w.finals, w.notices)
	return summary.String()
}

func milliseconds(length time.Duration) float64 { return float64(length) / float64(time.Millisecond) }

func offer(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
