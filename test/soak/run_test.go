package soak

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

const (
	// Small, since the tracker's models cost the same at any size and everything else costs less.
	soakPicture    = "640x360"
	sampleInterval = 3 * time.Second
	mebibyte       = 1 << 20
)

func TestMain(m *testing.M) { fleettest.Main(m) }

// run is what the two soaks share.
type run struct {
	// The process under test, and its page's address.
	pid  int
	site string

	witness *witness
	crowd   *crowd
}

// spareFeed shows a slate in real time until the test ends.
func spareFeed(tb testing.TB, p programme) string {
	feed := rtsptest.NewTransmitter(tb)
	empty := programme{stories: []story{{clip: p.slate}}, turn: p.slate.length(), repeats: 1}
	var playing sync.WaitGroup
	tb.Cleanup(playing.Wait)
	playing.Go(func() { empty.play(inRealTime(tb, time.Now(), 1<<62), frameInterval, feed) })
	return feed.URL
}

func awaitPlay(tb testing.TB, feed *rtsptest.Transmitter) {
	tb.Helper()
	select {
	case <-feed.Played():
	case <-time.After(testkit.Patience):
		tb.Fatal("ingest did not ask for the feed")
	}
}

// judge measures while play runs, prints the table, and fails the test for all that is not flat.
func (r run) judge(t *testing.T, play func()) {
	began, cpuBefore := time.Now(), testkit.CPUTime(r.pid)
	ctx, played := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer played()
		play()
	})
	r.witness.watch(t, r.crowd.whep())
	running.Go(func() { r.crowd.run(ctx, t) })

	book, told := r.witness.ledger, time.Duration(0)
	var last fleettest.Metrics
	for ; ctx.Err() == nil; pause(t, sampleInterval) {
		last = fleettest.Scrape(t, r.site)
		at := r.witness.reached()
		// The collector's next goal is twice what was alive at its last run.
		live := last.Sum("go_memstats_next_gc_bytes") / 2 / mebibyte
		book.note(heap, at, live)
		book.note(resident, at, testkit.ResidentMiB(r.pid))
		book.note(goroutines, at, last.Sum("go_goroutines"))
		book.note(files, at, last.Sum("process_open_fds"))
		if step := book.length / periods; at >= told+step {
			told += step
			t.Logf("%s of %s: a heap of %.0f MiB, %.0f goroutines", brief(told), brief(book.length), live, last.Sum("go_goroutines"))
		}
	}
	took, cpu := time.Since(began), testkit.CPUTime(r.pid)-cpuBefore
	seen := r.witness.testify(t)
	running.Wait()
	table, faults := book.judge()
	_, _ = fmt.Fprintf(t.Output(), "\n%s\n%s%sIt took %v, and %v of CPU time.\n%s", table, seen, r.crowd.testify(t),
		took.Round(time.Second), cpu.Round(time.Second), strings.Join(last.Series("signwire_drops_total", `channel="main"`), ""))
	require.Empty(t, faults)
}
