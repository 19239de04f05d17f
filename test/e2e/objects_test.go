package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/wheptest"
)

// object is any of the public JSON objects, or a data channel's message.
type object struct {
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

	arrived time.Time
}

// parser returns a feed of some messages, each of which it parses once.
func parser(tb testing.TB, messages func() []wheptest.Message) feed {
	var objects []object
	return func() []object {
		for _, message := range messages()[len(objects):] {
			o := parse(tb, message.Text)
			o.arrived = message.Arrived
			objects = append(objects, o)
		}
		return objects
	}
}

func parse(tb testing.TB, text string) (o object) {
	tb.Helper()
	require.NoError(tb, json.Unmarshal([]byte(text), &o), text)
	return o
}

func ofType(name string) func(object) bool { return func(o object) bool { return o.Type == name } }

func finalCue(o object) bool { return o.Type == "cue" && o.Final && o.Text != "" }

func only(objects []object, keep func(object) bool) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !keep(o) })
}

// feed returns the objects that have come so far.
type feed func() []object

// await returns the first object that matches.
func (f feed) await(tb testing.TB, what string, match func(object) bool) (found object) {
	tb.Helper()
	eventually(tb, what, func() bool {
		matches := only(f(), match)
		if len(matches) > 0 {
			found = matches[0]
		}
		return len(matches) > 0
	})
	return found
}

// awaitStatus waits for the state that a viewer was last told of. A status is sent only when it changes.
func (f feed) awaitStatus(tb testing.TB, what string, match func(object) bool) {
	tb.Helper()
	eventually(tb, what, func() bool {
		statuses := only(f(), ofType("status"))
		return len(statuses) > 0 && match(statuses[len(statuses)-1])
	})
}

// fromNow leaves out what has come so far.
func (f feed) fromNow() feed {
	count := len(f())
	return func() []object { return f()[count:] }
}

// events follows a channel's server-sent events.
func (s *service) events(tb testing.TB, channel string) feed {
	tb.Helper()
	response, err := http.Get(s.url + "channels/" + channel + "/events")
	require.NoError(tb, err)
	tb.Cleanup(func() { response.Body.Close() })
	require.Equal(tb, "text/event-stream", response.Header.Get("Content-Type"))
	var mutex sync.Mutex
	var messages []wheptest.Message
	go func() {
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			// A line that the server's end cut short is no object.
			if data, found := strings.CutPrefix(lines.Text(), "data: "); found && lines.Err() == nil {
				mutex.Lock()
				messages = append(messages, wheptest.Message{Text: data, Arrived: time.Now()})
				mutex.Unlock()
			}
		}
	}()
	events := parser(tb, func() []wheptest.Message {
		mutex.Lock()
		defer mutex.Unlock()
		return messages
	})
	tb.Cleanup(func() {
		if tb.Failed() {
			for _, o := range only(events(), func(o object) bool { return o.Type != "signer" && (o.Type != "cue" || o.Final) }) {
				tb.Logf("%s at %.2f s, confidence %.2f: %s%s%s %s", o.Type, o.Start, o.Confidence, o.Letters, o.Gloss, o.Text, o.Words)
			}
		}
	})
	return events
}

// watch joins a channel over WHEP once it is live, and follows its captions.
func (s *service) watch(tb testing.TB, channel string) (*wheptest.Viewer, feed) {
	tb.Helper()
	s.events(tb, channel).await(tb, "a signer", ofType("signer"))
	viewer := wheptest.New(tb, "udp", "captions").Watch(tb, s.url+"channels/"+channel+"/whep")
	return viewer, parser(tb, viewer.Messages)
}
