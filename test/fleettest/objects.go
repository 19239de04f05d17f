package fleettest

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
)

// Object is any of the public JSON objects, or a data channel's message.
type Object struct {
	Type, Channel           string
	Start, End, Confidence  float64
	Box                     []float64
	Letters, Word, ID, Text string
	Gloss                   string
	Words, Degraded         []string
	Final, Fragment         bool
	Lines                   [][]struct{ Confidence float64 }
	RTPStart                uint32 `json:"rtp_start"`
	RTPClear                uint32 `json:"rtp_clear"`
	TraceID                 string `json:"trace_id"`
	Notice                  string
	TestSignal              bool `json:"test_signal"`

	Arrived time.Time `json:"-"`
}

// Parse reads one object.
func Parse(tb testing.TB, text string) (o Object) {
	tb.Helper()
	require.NoError(tb, json.Unmarshal([]byte(text), &o), text)
	return o
}

// FinalCue reports whether the object is a final cue with words.
func (o Object) FinalCue() bool { return o.Type == "cue" && o.Final && o.Text != "" }

// OfType matches the objects of a type.
func OfType(name string) func(Object) bool { return func(o Object) bool { return o.Type == name } }

// Objects returns those that have come so far.
type Objects func() []Object

// Only returns those that match.
func (objects Objects) Only(match func(Object) bool) []Object {
	return slices.DeleteFunc(slices.Clone(objects()), func(o Object) bool { return !match(o) })
}

// First returns the first that matches, if one has come.
func (objects Objects) First(match func(Object) bool) (Object, bool) {
	all := objects()
	if at := slices.IndexFunc(all, match); at >= 0 {
		return all[at], true
	}
	return Object{}, false
}

// Await returns the first that matches.
func (objects Objects) Await(tb testing.TB, what string, match func(Object) bool) (found Object) {
	tb.Helper()
	testkit.Eventually(tb, what, func() (ok bool) {
		found, ok = objects.First(match)
		return ok
	})
	return found
}

// AwaitStatus waits for the state that a viewer was last told of. A status is sent only when it changes.
func (objects Objects) AwaitStatus(tb testing.TB, what string, match func(Object) bool) {
	tb.Helper()
	testkit.Eventually(tb, what, func() bool {
		statuses := objects.Only(OfType("status"))
		return len(statuses) > 0 && match(statuses[len(statuses)-1])
	})
}

// Since leaves out those that came before a moment.
func (objects Objects) Since(moment time.Time) Objects {
	return func() []Object { return objects.Only(func(o Object) bool { return !o.Arrived.Before(moment) }) }
}

// FromNow leaves out those that have come so far.
func (objects Objects) FromNow() Objects { return objects.Since(time.Now()) }
