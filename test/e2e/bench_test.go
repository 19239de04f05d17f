package e2e

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/wheptest"
)

const (
	// The first sentence passes while the viewer joins and the signer is found.
	warmUp = 5 * time.Second
	// What is not on screen this long after its signing counts as missed.
	tooLate = 5 * time.Second
	// Linux gives CPU time in hundredths of a second.
	ticksPerSecond = 100
)

var benchPeriod = flag.Duration("period", 110*time.Second, "how long BenchmarkLiveChannel measures each feed")

// BenchmarkLiveChannel runs one channel of real signing over RTSP, with everything on and one WHEP viewer.
// CPU and memory are those of signwire and its ffmpeg. docs/speed.md defines the figures.
func BenchmarkLiveChannel(b *testing.B) {
	video := filmNews(b)
	b.Run("720p25", func(b *testing.B) { measureChannel(b, video) })
	b.Run("1080i50", func(b *testing.B) { measureChannel(b, video.interlaced(b)) })
	b.Run("sentences", measureRealSentences)
}

func measureChannel(b *testing.B, video news) {
	rtsp := feedtest.Start(b)
	run := start(b, signwire(b, "run", rtsp.URL("news")))
	events := run.events(b, "main")
	began := video.air(b, rtsp)
	viewer, captions := run.watch(b, "main")
	<-time.After(time.Until(began.Add(warmUp)))

	const poses = `signwire_messages_total{channel="main",kind="pose"}`
	from, posesBefore, cpuBefore := time.Now(), metric(b, run, poses), run.cpuSeconds()
	for b.Loop() {
		<-time.After(*benchPeriod)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((metric(b, run, poses)-posesBefore)/b.Elapsed().Seconds(), "poses/s")
	b.ReportMetric((run.cpuSeconds()-cpuBefore)/b.Elapsed().Seconds(), "cores")
	b.ReportMetric(run.peakMiB(), "peak-MiB")
	b.ReportMetric(1000*videoP95(b, run), "video-p95-ms")
	b.ReportMetric(metric(b, run, `signwire_stage_work_seconds_count{channel="main",stage="description"}`), "descriptions")
	require.Empty(b, only(captions(), func(o object) bool { return o.arrived.After(from) && len(o.Degraded) > 0 }), "everything must be on")

	seen := screen{frames: viewer.Frames(), cues: only(captions(), ofType("cue")), events: events()}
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
	run.stop(b)
}

// isComposed reports whether a cue is an English sentence, and not fragments or a lone word.
func isComposed(cue object) bool { return strings.ContainsAny(cue.Text, ".?") && !cue.Fragment }

// screen is what a viewer got. Its methods take and give times by the wall clock, and give zero for what never came.
type screen struct {
	frames       []wheptest.Frame
	cues, events []object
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
func (s screen) during(o object, start, end time.Time) bool {
	at := s.arrival(o.Start)
	return at.After(start.Add(-3*time.Second/2)) && at.Before(end)
}

// shown is when the player draws a cue: once both it and its first frame are there.
func (s screen) shown(cue object) time.Time {
	return slices.MaxFunc([]time.Time{cue.arrived, s.arrival(float64(cue.RTPStart) / 90000)}, time.Time.Compare)
}

// strap is when a name is first among the scene words, which go to the resolver in the same message.
func (s screen) strap(name string, from time.Time) time.Time {
	surname := strings.ToLower(strings.Fields(name)[1])
	for _, scene := range s.events {
		if scene.arrived.After(from) && slices.Contains(scene.Words, surname) {
			return scene.arrived
		}
	}
	return time.Time{}
}

// word is when a cue first shows what a spelling was resolved to.
func (s screen) word(start, end time.Time) time.Time {
	for _, spelling := range only(s.events, func(o object) bool { return o.Type == "spelling" && o.Confidence >= 0.5 && s.during(o, start, end) }) {
		for _, cue := range s.cues {
			if cue.arrived.After(start) && strings.Contains(strings.ToUpper(cue.Text), strings.ToUpper(spelling.Word)) {
				return s.shown(cue)
			}
		}
	}
	return time.Time{}
}

// sentence is the last final cue of some signing.
func (s screen) sentence(start, end time.Time) (object, time.Time) {
	finals := only(s.cues, func(o object) bool { return finalCue(o) && s.during(o, start, end) })
	if len(finals) == 0 {
		return object{}, time.Time{}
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
func videoP95(b *testing.B, run *service) float64 {
	count := metric(b, run, `signwire_video_latency_seconds_count{channel="main"}`)
	require.Positive(b, count)
	_, body := run.get(b, "metrics")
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

func (s *service) cpuSeconds() (seconds float64) {
	for _, pid := range append(s.children(), s.pid()) {
		// User and system time, its own and that of the children that have ended.
		for _, field := range processStat(pid)[11:15] {
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / ticksPerSecond
		}
	}
	return seconds
}

func (s *service) peakMiB() (total float64) {
	for _, pid := range append(s.children(), s.pid()) {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var kibibytes float64
		_, _ = fmt.Sscan(rest, &kibibytes)
		total += kibibytes / 1024
	}
	return total
}
