package soak

import (
	"flag"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/services/fleet/registry"
	"signwire/services/live"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
	"signwire/tracker"
)

const (
	// Frames that may be on their way, which is fewer than any queue holds.
	inFlight = 32
	// Ingest takes a feed that is silent for 5 s for dead, so a frame goes this often whatever it waits for.
	longestHold = 250 * time.Millisecond
	// How long after a story the feed waits for its caption.
	captionWait = 6 * time.Second
)

var (
	mediaLength  = flag.Duration("media", 0, "how much media time TestAtSpeed plays")
	mediaSigning = flag.Float64("media-signing", 0.04, "the share of that time which has a signer")
	slateRate    = flag.Int("slate-rate", 5, "frames a second in the rest of that time, from 1 to 25")
)

// TestAtSpeed sends hours of the programme over RTSP as fast as they can be captioned. NATS, the stages and the
// viewers are all in this process, and are measured together.
func TestAtSpeed(t *testing.T) {
	if *mediaLength == 0 {
		t.Skip("make soak runs this")
	}
	require.True(t, *slateRate >= 1 && *slateRate <= 25, "-slate-rate must be from 1 to 25")
	p := newProgramme(t, soakPicture, *mediaSigning)
	p.repeats = max(1, int(*mediaLength/(3*periods)/p.turn))
	book := newLedger(*mediaLength, heap, resident, goroutines, files, captionDrift, soundDrift)
	nats, feed, seen := bustest.Start(t), rtsptest.NewTransmitter(t), newWitness(p, book, time.Time{})

	// The record is kept by the wall clock, and must turn over as a day's would.
	site := runStages(t, nats.URL, feed.URL, time.Minute, pipeline.Captioner, pipeline.Translator, pipeline.Fsdetect, pipeline.Scene, pipeline.Ingest)
	models, err := tracker.LoadModels(testkit.Runtime(t))
	require.NoError(t, err)
	standIn := &understudy{programme: p, channel: connect(t, nats.URL, "main")[0], takes: make(chan take), news: seen.news}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { standIn.rehearse(t.Context(), models) })
	running.Go(func() { assert.NoError(t, standIn.perform(t.Context())) })

	testkit.Eventually(t, "the first recording", func() bool { return standIn.rehearsed.Load() > 0 })
	awaitPlay(t, feed)
	run{pid: os.Getpid(), site: site, witness: seen, crowd: &crowd{site: site, spareFeed: spareFeed(t, p), each: 1}}.judge(t, func() {
		p.play(atSpeed(t, seen, standIn), (time.Second / time.Duration(*slateRate)).Truncate(frameInterval), feed)
	})
}

// atSpeed is a pace that keeps just ahead of the viewer and of fsdetect. It lets a story's caption arrive before it
// races on, since the captioner skips a cue whose picture is long gone.
func atSpeed(tb testing.TB, seen *witness, standIn *understudy) func(time.Duration) bool {
	var sent []time.Duration
	return func(at time.Duration) bool {
		turn, into := seen.programme.turnAt(at)
		after := into - seen.programme.story(turn).length()
		sent = append(sent[max(0, len(sent)+1-inFlight):], at)
		due := func() bool {
			awaited := after >= 0 && after < captionWait && !seen.captioned(turn)
			// Slowing down in the turn before gives the tracker minutes to finish.
			unrehearsed := after >= 0 && int64(turn+1) >= standIn.rehearsed.Load()
			return !awaited && !unrehearsed && min(seen.reached(), time.Duration(standIn.read.Load())) >= sent[0]
		}
		for held := time.After(longestHold); !due(); {
			select {
			case <-seen.news:
			case <-held:
				return at < seen.ledger.length && tb.Context().Err() == nil
			}
		}
		return at < seen.ledger.length && tb.Context().Err() == nil
	}
}

// runStages runs some stages of the channel main in this process until the test ends, and returns the page's address.
// They do without the vision model, whose pace is set by the wall clock.
func runStages(tb testing.TB, natsURL, source string, keep time.Duration, stages ...string) string {
	tb.Helper()
	tb.Setenv("SIGNWIRE_ASSETS", testkit.AssetsWithout(tb, "vision"))
	defaults := settings.NewChannel()
	defaults.Dictionary = tb.TempDir()
	main := defaults
	main.Name, main.Source = "main", source
	started, stopped := make(chan string, 1), make(chan struct{})
	process := live.Config{
		Stages: stages, Declared: registry.Declared{Channels: []settings.Channel{main}, Defaults: defaults},
		Process: settings.Process{NATS: natsURL, Store: bus.Store{Keep: keep, ShortenKeep: keep != 0}, Listen: "127.0.0.1:0", OperatorToken: fleettest.OperatorToken},
		Device:  inference.CPU,
		Started: func(s live.Started) { started <- s.Address },
	}
	tb.Cleanup(func() { <-stopped })
	go func() {
		defer close(stopped)
		assert.NoError(tb, live.Run(tb.Context(), process, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))))
	}()
	select {
	case site := <-started:
		return site
	case <-stopped:
		tb.FailNow()
		return ""
	}
}

// connect gives some channels on one connection, which lasts until the test ends.
func connect(tb testing.TB, natsURL string, names ...string) (channels []bus.Channel) {
	tb.Helper()
	connection, err := bus.Join(bus.Options{Addresses: natsURL}, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, connection.Close()) })
	for _, name := range names {
		channel, err := connection.Channel(name)
		require.NoError(tb, err)
		channels = append(channels, channel)
	}
	return channels
}
