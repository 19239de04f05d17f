package chaos

import (
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"

	"signwire/test/fleettest"
)

// viewer stays with one captioner.
type viewer struct {
	*fleettest.Viewer
	replica string
}

// still returns the longest time without a frame between a moment and now.
func (v *viewer) still(from time.Time) time.Duration {
	var arrivals []time.Time
	for _, frame := range v.Frames() {
		arrivals = append(arrivals, frame.Arrived)
	}
	longest, _ := longestPause(arrivals, from)
	return longest
}

// longestPause returns the longest time without an event between a moment and now, and when it ended.
func longestPause(events []time.Time, from time.Time) (longest time.Duration, ended time.Time) {
	last := from
	for _, at := range append(events, time.Now()) {
		if at.After(last) {
			if at.Sub(last) > longest {
				longest, ended = at.Sub(last), at
			}
			last = at
		}
	}
	return longest, ended
}

// checkAired holds all that any viewer has had since the fault to the record and to the known answer.
func (t *trial) checkAired() {
	aired := map[*viewer][]fleettest.Object{}
	for _, v := range t.viewers {
		aired[v] = v.Captions.Only(fleettest.Object.FinalCue)
	}
	record := t.record()
	t.checkOnce("the record", record)
	for v, finals := range aired {
		t.checkOnce("the viewer of "+v.replica, finals)
		for _, cue := range finals {
			if !slices.ContainsFunc(record, func(kept fleettest.Object) bool { return kept.ID == cue.ID && kept.Text == cue.Text }) {
				t.Errorf("%s aired %s, %q, and the record lacks it", v.replica, cue.ID, cue.Text)
			}
			if cue.Arrived.After(t.struck) && !t.signed(cue) {
				t.Errorf("%s aired %q, which was not signed", v.replica, cue.Text)
			}
		}
	}
}

// checkOnce finds a final cue that comes twice, under one id or as two over the same signing.
func (t *trial) checkOnce(where string, finals []fleettest.Object) {
	for i, cue := range finals {
		again := slices.ContainsFunc(finals[:i], func(earlier fleettest.Object) bool {
			return earlier.ID == cue.ID || earlier.Text == cue.Text && cue.Start < earlier.End+1
		})
		// An earlier fault has answered for what a viewer had before this one.
		assert.False(t, again && (cue.Arrived.IsZero() || cue.Arrived.After(t.struck)), "%s has %s twice: %q", where, cue.ID, cue.Text)
	}
}

// signed reports whether a cue is a sentence of the script, or a fragment of its words. The end of a word is neither.
func (t *trial) signed(cue fleettest.Object) bool {
	if !cue.Fragment {
		return t.feed.Captioned(cue)
	}
	known := strings.Fields(strings.ToUpper(strings.Join(t.feed.Sentences, " ")))
	words := strings.FieldsFunc(strings.ToUpper(cue.Text), func(r rune) bool { return !unicode.IsLetter(r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}

func (t *trial) record() (cues []fleettest.Object) {
	for line := range strings.Lines(t.captioner().Ask(t, "", "GET channels/"+channel+"/captions.jsonl", http.StatusOK)) {
		if cue := fleettest.Parse(t, line); cue.Type != "uncaptioned" {
			cues = append(cues, cue)
		}
	}
	return cues
}
