package e2e

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/rtsp"
	"signwire/internal/whep/wheptest"
)

const (
	benchPeriod = time.Minute
	// Linux gives CPU time in hundredths of a second.
	ticksPerSecond = 100
)

// BenchmarkLiveChannel runs one 720p25 channel of real signing over RTSP, with all services and one WHEP viewer.
// CPU and memory are those of signwire and its ffmpeg.
func BenchmarkLiveChannel(b *testing.B) {
	video := realSigning(b, "SYDNEY", "KATE", "ADELAIDE", "BASS", "TAIPEI")
	source, err := rtsp.ServeLoop(video.path, "127.0.0.1:0")
	require.NoError(b, err)
	defer source.Close()
	run := start(b, signwire(b, "run", source.URL()))
	viewer, _ := run.watch(b, "main")
	events := run.events(b, "main")

	const poses = `signwire_messages_total{channel="main",kind="pose"}`
	eventually(b, "the feed to start", func() bool { return len(only(events(), ofType("spelling"))) > 0 })
	posesBefore, cpuBefore := metric(b, run, poses), run.cpuSeconds()
	for b.Loop() {
		<-time.After(benchPeriod)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((metric(b, run, poses)-posesBefore)/b.Elapsed().Seconds(), "poses/s")
	b.ReportMetric((run.cpuSeconds()-cpuBefore)/b.Elapsed().Seconds(), "cores")
	b.ReportMetric(run.peakMiB(), "peak-MiB")
	videoDelay := videoP95(b, run)
	b.ReportMetric(1000*videoDelay, "video-p95-ms")

	delays := wordDelays(b, viewer, only(events(), ofType("spelling")))
	require.NotEmpty(b, delays, "no word was captioned")
	slices.Sort(delays)
	b.ReportMetric(float64(len(delays)), "words")
	// The delays start when the viewer got the frame, which is later than its arrival by the video's own delay.
	b.ReportMetric(1000*(delays[int(math.Ceil(0.95*float64(len(delays))))-1].Seconds()+videoDelay), "word-p95-ms")
	run.stop(b)
}

// wordDelays times each captioned word, from the frame on which its spelling ends to the first cue that shows it
// as it was resolved.
func wordDelays(b *testing.B, viewer *wheptest.Viewer, spellings []object) (delays []time.Duration) {
	frames, messages := viewer.Frames(), viewer.Messages()
	for _, spelling := range spellings {
		frame := slices.IndexFunc(frames, func(f wheptest.Frame) bool { return float64(f.Timestamp)/90000 > spelling.End-0.001 })
		message := slices.IndexFunc(messages, func(m wheptest.Message) bool {
			cue := parse(b, m.Text)
			return cue.Start < spelling.End && cue.End > spelling.End && strings.Contains(cue.Text, spelling.Word)
		})
		if spelling.Confidence >= 0.5 && frame > 0 && message >= 0 {
			delays = append(delays, max(messages[message].Arrived.Sub(frames[frame].Arrived), 0))
		}
	}
	return delays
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
