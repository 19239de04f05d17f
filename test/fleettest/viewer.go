package fleettest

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

// Object is one of the public JSON objects, or a data channel's message.
type Object struct {
	Type            string
	Start, End      float64
	ID, Text        string
	Final, Fragment bool
	Notice          string
	Degraded        []string
	TraceID         string `json:"trace_id"`

	Arrived time.Time `json:"-"`
}

// FinalCue reports whether it is a final cue with words.
func (o Object) FinalCue() bool { return o.Type == "cue" && o.Final && o.Text != "" }

// Objects returns those that have come so far.
type Objects func() []Object

// Await returns the first that matches.
func (objects Objects) Await(tb testing.TB, what string, match func(Object) bool) (found Object) {
	tb.Helper()
	Eventually(tb, what, func() (ok bool) {
		found, ok = objects.First(match)
		return ok
	})
	return found
}

// First returns the first that matches, if one has come.
func (objects Objects) First(match func(Object) bool) (Object, bool) {
	all := objects()
	if at := slices.IndexFunc(all, match); at >= 0 {
		return all[at], true
	}
	return Object{}, false
}

// Since leaves out those that came before a moment.
func (objects Objects) Since(moment time.Time) Objects {
	return func() []Object {
		return slices.DeleteFunc(slices.Clone(objects()), func(o Object) bool { return o.Arrived.Before(moment) })
	}
}

// Viewer watches over WHEP, keeps every frame and message, and never reconnects.
type Viewer struct {
	*wheptest.Viewer
	// Cues and notices.
	Captions Objects
}

// Watch joins a channel once the captioner serves it.
func (p *Process) Watch(tb testing.TB, channel string) *Viewer {
	tb.Helper()
	viewer := wheptest.New(tb, "udp", "captions")
	Eventually(tb, "a place for a viewer", func() bool { return viewer.Post(tb, p.URL+"channels/"+channel+"/whep") == http.StatusCreated })
	return &Viewer{Viewer: viewer, Captions: parser(tb, viewer.Messages)}
}

// Events follows a channel's server-sent events, once the captioner serves it, until either ends.
func (p *Process) Events(tb testing.TB, channel string) Objects {
	tb.Helper()
	var mutex sync.Mutex
	var messages []wheptest.Message
	Eventually(tb, "the events of "+channel, func() bool {
		request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, p.URL+"channels/"+channel+"/events", nil)
		require.NoError(tb, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(tb, err)
		tb.Cleanup(func() { _ = response.Body.Close() })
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
		return response.StatusCode == http.StatusOK
	})
	return parser(tb, func() []wheptest.Message {
		mutex.Lock()
		defer mutex.Unlock()
		return messages
	})
}

// parser reads each message once.
func parser(tb testing.TB, messages func() []wheptest.Message) Objects {
	var objects []Object
	return func() []Object {
		for _, message := range messages()[len(objects):] {
			o := Object{Arrived: message.Arrived}
			require.NoError(tb, json.Unmarshal([]byte(message.Text), &o), message.Text)
			objects = append(objects, o)
		}
		return objects
	}
}
