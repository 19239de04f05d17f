package web

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	// A comment this often keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// A client that takes nothing for this long is let go.
	writeLimit = 30 * time.Second
)

// serveEvents sends the objects that go to air.
func (c *Channel) serveEvents(w http.ResponseWriter, r *http.Request) {
	streamEvents(w, r, func(ctx context.Context) <-chan []byte { return c.listen(ctx, eventsTopic) })
}

// streamEvents sends messages as server-sent events, until their queue is closed or the client goes.
func streamEvents(w http.ResponseWriter, r *http.Request, listen func(context.Context) <-chan []byte) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	messages, control := listen(r.Context()), http.NewResponseController(w)
	// The server's limit is for reading a request, and would end this response with it.
	_ = control.SetReadDeadline(time.Time{})
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for text := ": automatic captions"; ; {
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
