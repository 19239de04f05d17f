package fleettest

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest/rtsp"
	"signwire/services/bulletin"
)

// Feed is drawn footage in a loop over RTSP from inside the test's process, which costs next to
// nothing. It starts to play when its first client does, and takes any number of them.
type Feed struct {
	Footage
	URL string

	loop *rtsp.Loop
}

// Script is one story of about 21 s. Its words are read with a wide margin, and no two sentences share a spelled one.
func Script() bulletin.Script {
	return bulletin.Script{{Headline: "Floods close the highway", Sentences: []string{"SAM love ART", "DAWN like PERTH", "COWAN like school"}}}
}

// StartFeed serves [Script] with keyframes some time apart.
func StartFeed(tb testing.TB, keyframes time.Duration) *Feed {
	tb.Helper()
	return StartFeedOf(tb, Script(), keyframes)
}

// StartFeedOf serves another script.
func StartFeedOf(tb testing.TB, script bulletin.Script, keyframes time.Duration) *Feed {
	tb.Helper()
	f := &Feed{Footage: Draw(tb, script, keyframes)}
	f.serve(tb, "127.0.0.1:0")
	tb.Cleanup(f.Cut)
	return f
}

func (f *Feed) serve(tb testing.TB, address string) {
	tb.Helper()
	loop, err := rtsp.ServeLoop(f.Path, address)
	require.NoError(tb, err)
	f.loop, f.URL = loop, loop.URL()
}

// Cut closes every connection, and refuses new ones.
func (f *Feed) Cut() { f.loop.Close() }

// Restore serves a feed that was cut, at the same address and from its beginning.
func (f *Feed) Restore(tb testing.TB) {
	tb.Helper()
	address, err := url.Parse(f.URL)
	require.NoError(tb, err)
	f.serve(tb, address.Host)
}
