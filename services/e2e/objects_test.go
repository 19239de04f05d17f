package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/whep/wheptest"
)

// object is any of the public JSON objects, or a data channel's message.
type object struct {
	Type, Channel           string
	Start, End, Confidence  float64
	Box                     []float64
	Letters, Word, ID, Text string
	Final                   bool
	Lines                   [][]struct{ Confidence float64 }
	RTPStart                uint32 `json:"rtp_start"`
	RTPClear                uint32 `json:"rtp_clear"`
	TraceID                 string `json:"trace_id"`
	Notice                  string
	TestSignal              bool `json:"test_signal"`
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
	var stream lockedBuffer
	go func() { _, _ = io.Copy(&stream, response.Body) }()
	return func() (objects []object) {
		for line := range strings.Lines(stream.String()) {
			if data, found := strings.CutPrefix(line, "data: "); found && strings.HasSuffix(line, "\n") {
				objects = append(objects, parse(tb, data))
			}
		}
		return objects
	}
}

// watch joins a channel over WHEP once it is live, and follows its captions.
func (s *service) watch(tb testing.TB, channel string) (*wheptest.Viewer, feed) {
	tb.Helper()
	s.events(tb, channel).await(tb, "a signer", ofType("signer"))
	viewer := wheptest.New(tb, "udp", "captions").Watch(tb, s.url+"channels/"+channel+"/whep")
	return viewer, func() (objects []object) {
		for _, message := range viewer.Messages() {
			objects = append(objects, parse(tb, message.Text))
		}
		return objects
	}
}
