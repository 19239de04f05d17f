package soak

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

const (
	longestStay = 10 * time.Second
	// Longer than the server waits for a viewer who never connects, so that each lull shows what stays behind.
	lull = 30 * time.Second
	// A busy machine may turn a few away.
	maxFailedVisits = 0.02
)

// crowd is those who come and go, in waves.
type crowd struct {
	// The page's address, ending in a slash.
	site string
	// The source of the channels that come and go.
	spareFeed string
	// How many viewers of each kind a wave has, beside one console and one new channel.
	each int

	visits, failed, channels atomic.Int64
}

// run sends waves until ctx is done.
func (c *crowd) run(ctx context.Context, tb testing.TB) {
	viewers := []func(*visit){c.leaveProperly, c.hangUp, c.watchOverTCP, c.neverConnect, c.followEvents, c.fetchFiles}
	random := rand.New(rand.NewPCG(1, 2))
	for ctx.Err() == nil {
		var wave sync.WaitGroup
		for _, kind := range append(slices.Repeat(viewers, c.each), c.operate, c.addChannel) {
			v := &visit{TB: tb, stay: time.Second + time.Duration(random.Int64N(int64(longestStay-time.Second)))}
			comes := time.Duration(random.Int64N(int64(longestStay / 2)))
			wave.Go(func() {
				pause(tb, comes)
				defer v.end(c)
				kind(v)
			})
		}
		wave.Wait()
		http.DefaultClient.CloseIdleConnections()
		select {
		case <-time.After(lull):
		case <-ctx.Done():
		}
	}
}

func (c *crowd) testify(tb testing.TB) string {
	tb.Helper()
	assert.LessOrEqual(tb, float64(c.failed.Load()), maxFailedVisits*float64(c.visits.Load()), "too many visits failed")
	return fmt.Sprintf("%d visits, of which %d failed and %d added and removed a channel.\n", c.visits.Load(), c.failed.Load(), c.channels.Load())
}

func (c *crowd) whep() string { return c.site + "channels/main/whep" }

func (c *crowd) leaveProperly(v *visit) {
	viewer := wheptest.NewCounter(v, c.whep())
	v.linger(func() bool { return viewer.Frames.Load() > 0 })
	v.ask(http.MethodDelete, viewer.Session, "")
}

func (c *crowd) hangUp(v *visit) {
	viewer := wheptest.NewCounter(v, c.whep())
	v.linger(func() bool { return viewer.Frames.Load() > 0 })
}

func (c *crowd) watchOverTCP(v *visit) {
	viewer := wheptest.New(v, "tcp", "captions", "tracking").Watch(v, c.whep())
	v.linger(func() bool { return len(viewer.Frames()) > 0 })
}

func (c *crowd) neverConnect(v *visit) {
	viewer := wheptest.New(v, "udp")
	viewer.Reaches = "nothing"
	viewer.Watch(v, c.whep())
}

func (c *crowd) followEvents(v *visit) { v.stream(c.site + "channels/main/events") }

func (c *crowd) fetchFiles(v *visit) {
	require.Contains(v, v.ask(http.MethodGet, c.site+"channels/main/captions.vtt", ""), "WEBVTT")
	for line := range strings.Lines(v.ask(http.MethodGet, c.site+"channels/main/captions.m3u8", "")) {
		if strings.HasPrefix(line, "captions/") {
			v.ask(http.MethodGet, c.site+"channels/main/"+strings.TrimSpace(line), "")
		}
	}
}

func (c *crowd) operate(v *visit) {
	v.ask(http.MethodPost, c.site+"api/channels/main/control", `{"type": "glossary", "text": "Wagga Wagga"}`)
	v.stream(c.site + "api/channels/main/desk")
	v.ask(http.MethodPost, c.site+"api/channels/main/control", `{"type": "glossary", "text": "Wagga Wagga", "remove": true}`)
}

// addChannel uses a new name each time, as webcams do.
func (c *crowd) addChannel(v *visit) {
	address := fmt.Sprintf("%sapi/channels/visitor-%d", c.site, c.channels.Add(1))
	v.ask(http.MethodPut, address, fmt.Sprintf(`{"source": %q}`, c.spareFeed))
	pause(v, v.stay)
	v.ask(http.MethodDelete, address, "")
}

// visit is a test within the test, which a failure ends alone. Unlike a subtest, it prints and keeps nothing.
type visit struct {
	testing.TB
	stay     time.Duration
	cleanups []func()
	failed   bool
}

func (v *visit) Cleanup(cleanup func()) { v.cleanups = append(v.cleanups, cleanup) }
func (v *visit) FailNow()               { runtime.Goexit() }

func (v *visit) Errorf(format string, values ...any) {
	v.failed = true
	v.Logf("a visit failed: "+format, values...)
}

func (v *visit) end(c *crowd) {
	for _, cleanup := range slices.Backward(v.cleanups) {
		cleanup()
	}
	c.visits.Add(1)
	if v.failed {
		c.failed.Add(1)
	}
}

// linger stays, and then waits a while longer for a picture if none has come.
func (v *visit) linger(seen func() bool) {
	pause(v, v.stay)
	require.True(v, testkit.Within(longestStay, seen), "no picture came")
}

func (v *visit) open(method, address, body string) io.ReadCloser {
	request, err := http.NewRequestWithContext(v.Context(), method, address, strings.NewReader(body))
	require.NoError(v, err)
	request.Header.Set("Authorization", "Bearer "+fleettest.OperatorToken)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(v, err)
	v.Cleanup(func() { _ = response.Body.Close() })
	require.Less(v, response.StatusCode, http.StatusMultipleChoices, "%s %s", method, address)
	return response.Body
}

func (v *visit) ask(method, address, body string) string {
	answer, err := io.ReadAll(v.open(method, address, body))
	require.NoError(v, err)
	return string(answer)
}

func (v *visit) stream(address string) {
	events := v.open(http.MethodGet, address, "")
	time.AfterFunc(v.stay, func() { _ = events.Close() })
	read, _ := io.Copy(io.Discard, events)
	require.Positive(v, read)
}
