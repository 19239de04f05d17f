package e2e

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

const (
	// The first sentence passes while the viewer joins and the signer is found.
	warmUp = 5 * time.Second
	// What is not on screen this long after its signing counts as missed.
	tooLate = 5 * time.Second
)

var benchPeriod = flag.Duration("period", 110*time.Second, "how long BenchmarkLiveChannel measures each feed")

// BenchmarkLiveChannel runs one channel of real signing over RTSP, with everything on and one WHEP viewer.
// CPU and memory are those of signwire and its ffmpeg. docs/benchmarks.md defines the figures.
func BenchmarkLiveChannel(b *testing.B) {
	video := filmNews(b)
	b.Run("720p25", func(b *testing.B) { measureChannel(b, video) })
	b.Run("1080i50", func(b *testing.B) { measureChannel(b, video.interlaced(b)) })
	b.Run("sentences", measureRealSentences)
}

func measureChannel(b *testing.B, video news) {
	rtsp := feedtest.Start(b)
	run := start(b, "run", rtsp.URL("news"))
	events := run.Events(b, "main")
	began := video.air(b, rtsp)
	viewer := run.Watch(b, "main")
	captions := viewer.Captions
	<-time.After(time.Until(began.Add(warmUp)))

	const poses = `signwire_messages_total{channel="main",kind="pose"}`
	from, posesBefore, cpuBefore := time.Now(), run.Metric(b, poses), testkit.CPUTime(run.Pid()).Seconds()
	for b.Loop() {
		<-time.After(*benchPeriod)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((run.Metric(b, poses)-posesBefore)/b.Elapsed().Seconds(), "poses/s")
	b.ReportMetric((testkit.CPUTime(run.Pid()).Seconds()-cpuBefore)/b.Elapsed().Seconds(), "cores")
	b.ReportMetric(testkit.PeakMiB(run.Pid()), "peak-MiB")
	b.ReportMetric(1000*videoP95(b, run), "video-p95-ms")
	b.ReportMetric(run.Metric(b, `signwire_stage_work_seconds_count{channel="main",stage="description"}`), "descriptions")
	require.Empty(b, captions.Only(func(o fleettest.Object) bool { return o.Arrived.After(from) && len(o.Degraded) > 0 }), "everything must be on")

	seen := screen{frames: viewer.Frames(), cues: captions, events: events}
	var straps, words, sentences []time.Duration
	var aired, composed float64
	for until := time.Now().Add(-tooLate); began.Before(until); began = began.Add(video.length) {
		for _, item := range video.items {
			if began.Add(item.shown).Before(from) || began.Add(item.end).After(until) {
				continue
			}
			aired++
			strap, word := seen.strap(item.strap, began.Add(item.shown)), seen.word(began.Add(item.start), began.Add(item.spelled))
			cue, shown := seen.sentence(began.Add(item.start), began.Add(item.end))
			straps = appendDelay(straps, began.Add(item.shown), strap)
			words = appendDelay(words, began.Add(item.spelled), word)
			sentences = appendDelay(sentences, began.Add(item.end), shown)
			if isComposed(cue) {
				composed++
			}
			b.Logf("%s %s: %q; strap %s, word %s, sentence %s", item.word, item.signs, cue.Text,
				delayText(began.Add(item.shown), strap), delayText(began.Add(item.spelled), word), delayText(began.Add(item.end), shown))
		}
	}
	b.ReportMetric(aired, "aired")
	b.ReportMetric(composed, "composed")
	reportDelays(b, "sentence", sentences)
	reportDelays(b, "strap", straps)
	reportDelays(b, "word", words)
	run.Stop(b)
}

// isComposed reports whether a cue is an English sentence, and not fragments or a lone word.
func isComposed(cue fleettest.Object) bool {
	return strings.ContainsAny(cue.Text, ".?") && !cue.Fragment
}

// screen is what a viewer got. Its methods take and give times by the wall clock, and give zero for what never came.
type screen struct {
	frames       []wheptest.Frame
	cues, events fleettest.Objects
}

// arrival is when the frame with a media time came.
func (s screen) arrival(seconds float64) time.Time {
	i := slices.IndexFunc(s.frames, func(f wheptest.Frame) bool { return float64(f.Timestamp)/90000 > seconds-0.001 })
	if i < 0 {
		return time.Time{}
	}
	return s.frames[i].Arrived
}

// during reports whether an object starts within some signing, give or take the blur of its edges and the second
// by which a cue may start early to close a gap.
func (s screen) during(o fleettest.Object, start, end time.Time) bool {
	at := s.arrival(o.Start)
	return at.After(start.Add(-3*time.Second/2)) && at.Before(end)
}

// shown is when the player draws a cue: once both it and its first frame are there.
func (s screen) shown(cue fleettest.Object) time.Time {
	return slices.MaxFunc([]time.Time{cue.Arrived, s.arrival(float64(cue.RTPStart) / 90000)}, time.Time.Compare)
}

// strap is when a name is first among the scene words, which go to the resolver in the same message.
func (s screen) strap(name string, from time.Time) time.Time {
	surname := strings.ToLower(strings.Fields(name)[1])
	for _, scene := range s.events() {
		if scene.Arrived.After(from) && slices.Contains(scene.Words, surname) {
			return scene.Arrived
		}
	}
	return time.Time{}
}

// word is when a cue first shows what a spelling was resolved to.
func (s screen) word(start, end time.Time) time.Time {
	for _, spelling := range s.events.Only(func(o fleettest.Object) bool {
		return o.Type == "spelling" && o.Confidence >= 0.5 && s.during(o, start, end)
	}) {
		for _, cue := range s.cues.Only(fleettest.OfType("cue")) {
			if cue.Arrived.After(start) && strings.Contains(strings.ToUpper(cue.Text), strings.ToUpper(spelling.Word)) {
				return s.shown(cue)
			}
		}
	}
	return time.Time{}
}

// sentence is the last final cue of some signing.
func (s screen) sentence(start, end time.Time) (fleettest.Object, time.Time) {
	finals := s.cues.Only(func(o fleettest.Object) bool { return o.FinalCue() && s.during(o, start, end) })
	if len(finals) == 0 {
		return fleettest.Object{}, time.Time{}
	}
	return finals[len(finals)-1], s.shown(finals[len(finals)-1])
}

func appendDelay(delays []time.Duration, sent, seen time.Time) []time.Duration {
	if seen.IsZero() || seen.Sub(sent) > tooLate {
		return delays
	}
	return append(delays, max(seen.Sub(sent), 0))
}

func delayText(sent, seen time.Time) string {
	if seen.IsZero() {
		return "missed"
	}
	return seen.Sub(sent).Round(10 * time.Millisecond).String()
}

func reportDelays(b *testing.B, name string, delays []time.Duration) {
	b.ReportMetric(float64(len(delays)), name+"s")
	if len(delays) == 0 {
		return
	}
	slices.Sort(delays)
	for _, percent := range []int{50, 95} {
		b.ReportMetric(float64(delays[(len(delays)*percent+99)/100-1].Milliseconds()), fmt.Sprintf("%s-p%d-ms", name, percent))
	}
}

// videoP95 is the edge of the histogram's bucket that holds the 95th percentile, so it is an upper bound.
func videoP95(b *testing.B, run *fleettest.Service) float64 {
	count := run.Metric(b, `signwire_video_latency_seconds_count{channel="main"}`)
	require.Positive(b, count)
	_, body := run.Get(b, "metrics")
	for line := range strings.Lines(body) {
		var edge string
		var below float64
		if _, err := fmt.Sscanf(line, `signwire_video_latency_seconds_bucket{channel="main",le=%q} %g`, &edge, &below); err == nil && below >= 0.95*count {
			seconds, _ := strconv.ParseFloat(edge, 64)
			return seconds
		}
	}
	return math.Inf(1)
}
