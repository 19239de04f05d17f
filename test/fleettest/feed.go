package fleettest

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest/rtsp"
	"signwire/services/bulletin"
	"signwire/test/testkit"
)

// FrameRate is the feed's. At the tracker's floor it has no frame to shed, so a busy machine reads the same poses as an idle one.
const FrameRate = 15

// Feed is the drawn bulletin at 640x360, in a loop over RTSP from inside the test's process, which costs next to
// nothing. It starts to play when its first client does, and takes any number of them.
type Feed struct {
	URL string
	// An MP4 of one round.
	Path string
	// The known answer, in order, as a [bulletin.Story] writes it.
	Sentences []string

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

// StartFeedOf serves another script. The drawing is kept in the user's cache.
func StartFeedOf(tb testing.TB, script bulletin.Script, keyframes time.Duration) *Feed {
	tb.Helper()
	drawn, err := script.Cached(tb.Context())
	require.NoError(tb, err)
	f := &Feed{Path: testkit.FFmpeg(tb, "feed.mp4", "-i", drawn, "-vf", fmt.Sprintf("fps=%d,scale=640:360", FrameRate),
		"-fps_mode", "passthrough", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "superfast", "-bf", "0",
		"-sc_threshold", "0", "-g", strconv.Itoa(int(keyframes*FrameRate/time.Second)))}
	for _, story := range script {
		f.Sentences = append(f.Sentences, story.Sentences...)
	}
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

// Sentence returns the place in Sentences of the one whose words are all in a text, which may have inflected them, or -1.
func (f *Feed) Sentence(text string) int {
	return slices.IndexFunc(f.Sentences, func(sentence string) bool {
		return !slices.ContainsFunc(strings.Fields(sentence), func(word string) bool {
			return !strings.Contains(strings.ToUpper(text), strings.ToUpper(word))
		})
	})
}

// Captioned reports whether an object is the final cue of one of the sentences, in English.
func (f *Feed) Captioned(o Object) bool {
	return o.FinalCue() && !o.Fragment && f.Sentence(o.Text) >= 0
}
