package fleettest

import (
	"bufio"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/testkit"
	"signwire/test/wheptest"
)

// Viewer watches over WHEP, keeps every frame and message, and never reconnects.
type Viewer struct {
	*wheptest.Viewer
	// Cues and notices.
	Captions Objects
}

// Watch joins a channel once it is live.
func (s *Service) Watch(tb testing.TB, channel string) *Viewer {
	tb.Helper()
	viewer := wheptest.New(tb, "udp", "captions")
	testkit.Eventually(tb, "a place for a viewer", func() bool { return viewer.Post(tb, s.URL+"channels/"+channel+"/whep") == http.StatusCreated })
	return &Viewer{Viewer: viewer, Captions: parser(tb, viewer.Messages)}
}

// Events follows a channel's public events. A test that fails logs what was read.
func (s *Service) Events(tb testing.TB, channel string) Objects {
	tb.Helper()
	events := parser(tb, s.Follow(tb, "", "channels/"+channel+"/events"))
	tb.Cleanup(func() {
		if tb.Failed() {
			for _, o := range events.Only(func(o Object) bool { return o.Type != "signer" && (o.Type != "cue" || o.Final) }) {
				tb.Logf("%s at %.2f s, confidence %.2f: %s%s%s %s", o.Type, o.Start, o.Confidence, o.Letters, o.Gloss, o.Text, o.Words)
			}
		}
	})
	return events
}

// Follow waits until a path serves server-sent events. It returns a function that gives their data so far.
func (s *Service) Follow(tb testing.TB, token, path string) func() []wheptest.Message {
	tb.Helper()
	var mutex sync.Mutex
	var messages []wheptest.Message
	testkit.Eventually(tb, "the events at /"+path, func() bool {
		response, err := http.DefaultClient.Do(newRequest(tb, http.MethodGet, s.URL+path, token, ""))
		require.NoError(tb, err)
		tb.Cleanup(func() { _ = response.Body.Close() })
		go func() {
			for lines := bufio.NewScanner(response.Body); lines.Scan(); {
				// A line that the server's end cut short is no message.
				if data, found := strings.CutPrefix(lines.Text(), "data: "); found && lines.Err() == nil {
					mutex.Lock()
					messages = append(messages, wheptest.Message{Text: data, Arrived: time.Now()})
					mutex.Unlock()
				}
			}
		}()
		return response.Header.Get("Content-Type") == "text/event-stream"
	})
	return func() []wheptest.Message {
		mutex.Lock()
		defer mutex.Unlock()
		return messages
	}
}

// parser reads each message once.
func parser(tb testing.TB, messages func() []wheptest.Message) Objects {
	var objects []Object
	return func() []Object {
		for _, message := range messages()[len(objects):] {
			o := Parse(tb, message.Text)
			o.Arrived = message.Arrived
			objects = append(objects, o)
		}
		return objects
	}
}
