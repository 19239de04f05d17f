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

// BenchmarkLiveChannel runs channels of real signing over RTSP, with everything on and one WHEP viewer each. Several
// channels share one feed, so all their sentences end at once, which is the hardest case.
// CPU and memory are those of signwire and its ffmpeg. docs/benchmarks.md defines the figures.
func BenchmarkLiveChannel(b *testing.B) {
	video := filmNews(b)
	b.Run("720p25", func(b *testing.B) { measureChannels(b, video, 1) })
	b.Run("1080i50", func(b *testing.B) { measureChannels(b, video.interlaced(b), 1) })
	b.Run("3x720p25", func(b *testing.B) { measureChannels(b, video, 3) })
	b.Run("5x720p25", func(b *testing.B) { measureChannels(b, video, 5) })
	b.Run("sentences", measureRealSentences)
}

func measureChannels(b *testing.B, video news, count int) {
	rtsp := feedtest.Start(b)
	list := "channels:\n"
	for i := range count {
		list += fmt.Sprintf("  - {name: channel-%d, source: %q}\n", i, rtsp.URL("news"))
	}
	run := start(b, "run", "--config", testkit.WriteFile(b, b.TempDir(), "signwire.yaml", list))
	watched := make([]watchedChannel, count)
	for i := range watched {
		watched[i].name = fmt.Sprint("channel-", i)
		watched[i].events = run.Events(b, watched[i].name)
	}
	began := video.air(b, rtsp)
	for i := range watched {
		watched[i].viewer = run.Watch(b, watched[i].name)
	}
	<-time.After(time.Until(began.Add(warmUp)))

	poses := func(c watchedChannel) float64 {
		return run.Metric(b, fmt.Sprintf(`signwire_messages_total{channel=%q,kind="pose"}`, c.name))
	}
	for i := range watched {
		watched[i].posesBefore = poses(watched[i])
	}
	from, cpuBefore := time.Now(), testkit.CPUTime(run.Pid()).Seconds()
	for b.Loop() {
		<-time.After(*benchPeriod)
	}
	fewestPoses, slowestVideo := math.Inf(1), 0.0
	for _, c := range watched {
		fewestPoses, slowestVideo = min(fewestPoses, poses(c)-c.posesBefore), max(slowestVideo, videoP95(b, run, c.name))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fewestPoses/b.Elapsed().Seconds(), "poses/s")
	b.ReportMetric((testkit.CPUTime(run.Pid()).Seconds()-cpuBefore)/b.Elapsed().Seconds(), "cores")
	b.ReportMetric(testkit.PeakMiB(run.Pid()), "peak-MiB")
	b.ReportMetric(1000*slowestVideo, "video-p95-ms")
	b.ReportMetric(fleettest.Scrape(b, run.URL).Sum("signwire_stage_work_seconds_count", `stage="description"`), "descriptions")

	var all tally
	for _, c := range watched {
		all.add(b, video, c, began, from)
	}
	b.ReportMetric(all.aired, "aired")
	b.ReportMetric(all.composed, "composed")
	reportDelays(b, "sentence", all.sentences)
	reportDelays(b, "strap", all.straps)
	reportDelays(b, "word", all.words)
	for _, c := range watched {
		degraded := c.viewer.Captions.Only(func(o fleettest.Object) bool { return o.Arrived.After(from) && len(o.Degraded) > 0 })
		require.Empty(b, degraded, "everything must be on")
	}
	run.Stop(b)
}

type watchedChannel struct {
	name        string
	events      fleettest.Objects
	viewer      *fleettest.Viewer
	posesBefore float64
}

// tally is what came of the sentences that some channels aired.
type tally struct {
	straps, words, sentences []time.Duration
	aired, composed          float64
}

// add takes a channel's sentences from a moment on. The news first began at another.
func (t *tally) add(b *testing.B, video news, c watchedChannel, began, from time.Time) {
	seen := screen{frames: c.viewer.Frames(), cues: c.viewer.Captions, events: c.events}
	var texts []string
	for until := from.Add(*benchPeriod - tooLate); began.Before(until); began = began.Add(video.length) {
		for _, item := range video.items {
			if began.Add(item.shown).Before(from) || began.Add(item.end).After(until) {
				continue
			}
			t.aired++
			strap, word := seen.strap(item.strap, began.Add(item.shown)), seen.word(began.Add(item.start), began.Add(item.spelled))
			cue, shown := seen.sentence(began.Add(item.start), began.Add(item.end))
			t.straps = appendDelay(t.straps, began.Add(item.shown), strap)
			t.words = appendDelay(t.words, began.Add(item.spelled), word)
			t.sentences = appendDelay(t.sentences, began.Add(item.end), shown)
			if isComposed(cue) {
				t.composed++
			}
			texts = append(texts, fmt.Sprintf("%s: %q (%s)", item.word, cue.Text, delayText(began.Add(item.end), shown)))
		}
	}
	b.Logf("%s: %s", c.name, strings.Join(texts, ", "))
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
func videoP95(b *testing.B, run *fleettest.Service, channel string) float64 {
	count := run.Metric(b, `signwire_video_latency_seconds_count{channel="`+channel+`"}`)
	require.Positive(b, count)
	_, body := run.Get(b, "metrics")
	for line := range strings.Lines(body) {
		var edge string
		var below float64
		if _, err := fmt.Sscanf(line, `signwire_video_latency_seconds_bucket{channel="`+channel+`",le=%q} %g`, &edge, &below); err == nil && below >= 0.95*count {
			seconds, _ := strconv.ParseFloat(edge, 64)
			return seconds
		}
	}
	return math.Inf(1)
}
