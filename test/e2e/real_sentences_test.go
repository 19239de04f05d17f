package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/video"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
)

// A realSentence is a dev clip of Auslan, in the data folder's sentences/asphyxia.
type realSentence struct {
	clip string
	// tail is how long the clip runs on after the last sign's movement. It is model-labelled from frame strips.
	tail time.Duration
	// caption is what the browser test must find. That test plays only the clips that have one: those from which
	// the default model airs something.
	caption string
}

func realSentences() []realSentence {
	const ms = time.Millisecond
	return []realSentence{
		{"i-want-a-drink", 1000 * ms, ""},
		{"where-do-you-live", 900 * ms, ""},
		{"how-old-is-your-sister", 1000 * ms, ""},
		{"are-you-a-teacher", 1600 * ms, ""},
		{"can-i-have-the-salt-please", 800 * ms, ""},
		{"i-ate-dinner", 1000 * ms, "I ate dinner."},
		{"i-like-swimming-because-it-makes-me-strong-and-f", 1000 * ms, ""},
		{"i-will-go-to-the-shop", 800 * ms, ""},
		{"my-father-is-very-tall", 2000 * ms, ""},
		{"why-did-you-clean-the-house", 1600 * ms, "house"},
	}
}

// filmSentences joins whole clips, with two seconds of rest before each. It gives one item for each sentence.
func filmSentences(tb testing.TB, sentences []realSentence) news {
	tb.Helper()
	r := newReel(tb)
	r.size = "640:360"
	var items []newsItem
	for _, sentence := range sentences {
		clip := filepath.Join("sentences", "asphyxia", sentence.clip+".mp4")
		file, err := video.OpenFile(tb.Context(), filepath.Join(r.data, clip))
		require.NoError(tb, err)
		frames := int(file.Duration()/frameTime) - 1
		require.NoError(tb, file.Close())

		r.rest(50)
		start := r.length
		r.add(clip, frames, fmt.Sprintf("fps=25,trim=end_frame=%d", frames))
		items = append(items, newsItem{start: start, end: r.length - sentence.tail})
	}
	return news{path: r.film(tb, "[signer]null"), length: r.length, items: items}
}

// The clips have their English burnt in, and watchFootage switches scene words off.
func TestRealSentencesReachTheBrowserInEnglish(t *testing.T) {
	sentences := slices.DeleteFunc(realSentences(), func(sentence realSentence) bool { return sentence.caption == "" })
	run, page := watchFootage(t, fleettest.Footage{Path: filmSentences(t, sentences).path})
	for _, sentence := range sentences {
		page.awaitCaption(sentence.caption, func(text string) bool { return strings.Contains(text, sentence.caption) })
	}
	run.Stop(t)
}

// measureRealSentences gives the time from the end of a real sentence to its final cue on screen.
func measureRealSentences(b *testing.B) {
	sentences := realSentences()
	feed := filmSentences(b, sentences)
	rtsp := feedtest.Start(b)
	run := start(b, "run", rtsp.URL("news"), "--no-scene")
	began := feed.air(b, rtsp)
	viewer := run.Watch(b, "main")
	captions := viewer.Captions
	from := began.Add(warmUp)
	<-time.After(time.Until(from))
	for b.Loop() {
		<-time.After(*benchPeriod)
	}
	b.ReportMetric(0, "ns/op")

	seen := screen{frames: viewer.Frames(), cues: captions}
	var delays []time.Duration
	var aired, composed float64
	for until := time.Now().Add(-tooLate); began.Before(until); began = began.Add(feed.length) {
		for i, item := range feed.items {
			start, end := began.Add(item.start), began.Add(item.end)
			if start.Before(from) || end.After(until) {
				continue
			}
			aired++
			cue, shown := seen.sentence(start, end)
			delays = appendDelay(delays, end, shown)
			if isComposed(cue) {
				composed++
			}
			b.Logf("%s: %q, %s", sentences[i].clip, cue.Text, delayText(end, shown))
		}
	}
	b.ReportMetric(aired, "aired")
	b.ReportMetric(composed, "composed")
	reportDelays(b, "sentence", delays)
	run.Stop(b)
}
