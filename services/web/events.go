package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"signwire/services/captioner/channel"
)

const (
	// A comment this often keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// A client that takes nothing for this long is let go.
	writeLimit = 30 * time.Second
	// The clients of a replica that goes do not all come back at once.
	shortestRetry, retrySpread = 250 * time.Millisecond, 500 * time.Millisecond
)

// serveEvents sends the objects that go to air. A client that comes back with Last-Event-ID, to any replica, gets the
// final cues that it has missed, and none that it has had.
func serveEvents(c *channel.Channel, w http.ResponseWriter, r *http.Request) {
	had, _ := strconv.ParseUint(r.Header.Get("Last-Event-ID"), 10, 64) // What is no serial is a newcomer's.
	events, id := c.Events.Listen(r.Context(), had)
	streamEvents(w, r, fmt.Sprintf("\nretry: %d\nid: %d", (shortestRetry+rand.N(retrySpread)).Milliseconds(), id), events)
}

// streamEvents sends messages as server-sent events, until their queue is closed or the client goes. The opening
// holds fields to send before them, each after a newline.
func streamEvents(w http.ResponseWriter, r *http.Request, opening string, messages <-chan []byte) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	control := http.NewResponseController(w)
	// The server's limit is for reading a request, and would end this response with it.
	_ = control.SetReadDeadline(time.Time{})
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for text := ": automatic captions" + opening; ; {
		_ = control.SetWriteDeadline(time.Now().Add(writeLimit))
		if _, err := fmt.Fprintf(w, "%s\n\n", text); err != nil || control.Flush() != nil {
			return
		}
		select {
		case message, open := <-messages:
			if !open {
				return
			}
			text = "data: " + string(message)
		case <-ticker.C:
			text = ":"
		case <-r.Context().Done():
			return
		}
	}
}
