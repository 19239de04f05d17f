package soak

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/pipeline"
	"signwire/test/fleettest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
	"signwire/test/wheptest"
)

const (
	profilePeriod  = time.Minute
	scrapeInterval = 5 * time.Second
	// A sample is telemetry's if its stack has any of these: stamps, metrics, spans, statuses, or HTTP, which
	// here carries only scrapes and exports.
	telemetryCode = `services/telemetry|go\.opentelemetry\.io|github\.com/prometheus|stage\.\(\*reporter\)|^net/http`
	// Stamps also make messages longer, and their share of this is not told apart.
	protobufCode = `google\.golang\.org/protobuf`
)

// BenchmarkTelemetry profiles all the stages of a channel that signs all the time, with one viewer, a scrape every
// five seconds and every cue's trace exported. Two runs differ by more than telemetry costs, so it counts samples
// within one. docs/benchmarks.md defines the figures.
func BenchmarkTelemetry(b *testing.B) {
	p := newProgramme(b, benchPicture, 1)
	for _, state := range []string{"live", "dead"} {
		b.Run(state+"-collector", func(b *testing.B) {
			var exported atomic.Int64
			collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				size, _ := io.Copy(io.Discard, r.Body)
				exported.Add(size)
			}))
			b.Cleanup(collector.Close)
			if state == "dead" {
				collector.Close()
			}
			b.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
			path := profileChannel(b, p)
			require.Equal(b, state == "live", exported.Load() > 0)

			all := profiled(b, path, "")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(all/b.Elapsed().Seconds(), "cores")
			b.ReportMetric(100*profiled(b, path, telemetryCode)/all, "%telemetry")
			b.ReportMetric(100*profiled(b, path, telemetryCode+"|"+protobufCode)/all, "%with-all-protobuf")
			b.ReportMetric(float64(exported.Load())/1024, "exported-KiB")
		})
	}
}

// profileChannel returns the path of a CPU profile in which signwire's goroutines have a label.
func profileChannel(b *testing.B, p programme) string {
	feed := rtsptest.NewTransmitter(b)
	var site string
	pprof.Do(b.Context(), pprof.Labels("part", "signwire"), func(context.Context) {
		site = runStages(b, "", feed.URL, 0, pipeline.Captioner, pipeline.Translator, pipeline.Fsdetect, pipeline.Tracker, pipeline.Scene, pipeline.Ingest)
	})
	awaitPlay(b, feed)
	var playing sync.WaitGroup
	b.Cleanup(playing.Wait)
	playing.Go(func() { p.play(inRealTime(b, time.Now(), time.Hour), frameInterval, feed) })
	look := func() fleettest.Metrics { return fleettest.Scrape(b, site) }
	testkit.Eventually(b, "a sentence", func() bool { return pause(b, time.Second) && look().Sum("signwire_sentences_total") > 0 })
	wheptest.NewCounter(b, site+"channels/main/whep")

	file, err := os.Create(filepath.Join(b.TempDir(), "cpu.pprof"))
	require.NoError(b, err)
	defer file.Close()
	require.NoError(b, pprof.StartCPUProfile(file))
	defer pprof.StopCPUProfile()
	before := look()
	for b.Loop() {
		for range profilePeriod / scrapeInterval {
			pause(b, scrapeInterval)
			look()
		}
	}
	after := look()
	for _, kind := range []string{"pose", "cue"} {
		label := `kind="` + kind + `"`
		b.ReportMetric((after.Sum("signwire_messages_total", label)-before.Sum("signwire_messages_total", label))/b.Elapsed().Seconds(), kind+"s/s")
	}
	return file.Name()
}

// profiled is the seconds that signwire's goroutines spent with some functions on the stack, or with any.
func profiled(b *testing.B, path, functions string) float64 {
	output, err := exec.CommandContext(b.Context(), "go", "tool", "pprof", "-top", "-unit=ms", "-nodefraction=0", "-nodecount=0",
		"-symbolize=none", "-tagfocus=part=signwire", "-focus="+functions, path).CombinedOutput()
	require.NoError(b, err, "%s", output)
	require.Contains(b, string(output), "accounting for")
	return testkit.NumberAfter(string(output), "accounting for") / 1000
}
