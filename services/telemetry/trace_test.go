package telemetry

import (
	"log/slog"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/otlptest"
)

func tracerWith(tb testing.TB, variables string) (Tracer, error) {
	for _, name := range []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_TRACES_EXPORTER"} {
		tb.Setenv(name, "")
	}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
	return NewTracer(tb.Context(), "captioner-1", slog.New(slog.DiscardHandler))
}

func usualCue() *pb.Cue {
	return &pb.Cue{Header: &pb.Header{Channel: "news", Traceparent: NewTraceparent(), Stamps: usualStamps()}, Text: "Rain in Perth."}
}

func TestTracesAreSentOnlyWhenAskedFor(t *testing.T) {
	collector := otlptest.Start(t)
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL + " "
	for variables, want := range map[string]string{
		"":       "off",
		endpoint: "sent",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + collector.URL + "/v1/traces": "sent",
		endpoint + "OTEL_SDK_DISABLED=true":                                  "off",
		endpoint + "OTEL_TRACES_EXPORTER=none":                               "off",
		endpoint + "OTEL_TRACES_SAMPLER=always_off":                          "off",
		endpoint + "OTEL_TRACES_SAMPLER=parentbased_always_off":              "off",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                        "refused",
		endpoint + "OTEL_TRACES_EXPORTER=zipkin":                             "refused",
		"SIGNWIRE_SLOW_CUE=800":                                              "refused",
		"SIGNWIRE_SLOW_CUE=-1s":                                              "refused",
	} {
		t.Run(want, func(t *testing.T) {
			tracer, err := tracerWith(t, variables)
			require.Equal(t, want == "refused", err != nil)
			cue := usualCue()
			require.Equal(t, want == "sent", tracer.Keeps(cue, time.Minute))
			if want == "sent" {
				tracer.ExportCue(cue, WaterfallOf(usualStamps(), nil))
				tracer.Close()
				require.Contains(t, collector.IDs(), TraceID(cue.GetHeader()))
			}
		})
	}
}

func TestTheSamplerChoosesAmongCuesThatAreNotSlow(t *testing.T) {
	const cues = 2000
	for variables, share := range map[string]float64{
		"": 1, "OTEL_TRACES_SAMPLER=always_on": 1,
		"OTEL_TRACES_SAMPLER=traceidratio OTEL_TRACES_SAMPLER_ARG=0":                0,
		"OTEL_TRACES_SAMPLER=traceidratio OTEL_TRACES_SAMPLER_ARG=0.25":             0.25,
		"OTEL_TRACES_SAMPLER=parentbased_traceidratio OTEL_TRACES_SAMPLER_ARG=0.25": 0.25,
	} {
		t.Run(variables, func(t *testing.T) {
			tracer, err := tracerWith(t, "OTEL_TRACES_EXPORTER=otlp OTEL_EXPORTER_OTLP_ENDPOINT="+otlptest.Start(t).URL+" SIGNWIRE_SLOW_CUE=700ms "+variables)
			require.NoError(t, err)
			defer tracer.Close()
			kept := 0.0
			for range cues {
				cue := &pb.Cue{Header: &pb.Header{Traceparent: NewTraceparent()}}
				require.True(t, tracer.Keeps(cue, 700*ms))
				if tracer.Keeps(cue, 699*ms) {
					kept++
					require.True(t, tracer.Keeps(cue, 0), "the choice rests on the trace id")
				}
			}
			// Eight standard deviations, and none for a share of 0 or 1.
			require.InDelta(t, share, kept/cues, 0.4*share*(1-share))
		})
	}
}

// The collector takes connections and never reads them, which is the worst that a dead one can do.
func deadCollector(tb testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	return "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + listener.Addr().String()
}

func TestADeadCollectorHoldsUpNoCueAndNoShutdown(t *testing.T) {
	// An export that waited for the collector would outlast the test.
	tracer, err := tracerWith(t, deadCollector(t)+" OTEL_EXPORTER_OTLP_TIMEOUT=3600000 OTEL_BSP_EXPORT_TIMEOUT=3600000")
	require.NoError(t, err)
	before, way := runtime.NumGoroutine(), WaterfallOf(usualStamps(), nil)
	for range 500 {
		tracer.ExportCue(usualCue(), way)
	}
	require.Less(t, runtime.NumGoroutine(), before+10)
	tracer.Close()
}

func TestFollowLeavesItsCauseAlone(t *testing.T) {
	metrics, now := NewMetrics(), time.Now()
	cause := &pb.Header{Traceparent: NewTraceparent(), Stamps: append(make([]*pb.Stamp, 0, 4), &pb.Stamp{Stage: "ingest"})}
	first := metrics.Stamper("news", "tracker").Follow(cause, now, now)
	metrics.Stamper("news", "captioner").Follow(cause, now, now)
	require.Equal(t, "tracker", first.Stamps[1].Stage)
	require.Equal(t, cause.Traceparent[3:35], TraceID(first))
}

// BenchmarkACueWithADeadCollector also reports the memory that is held for the collector, which its queue bounds.
func BenchmarkACueWithADeadCollector(b *testing.B) {
	tracer, err := tracerWith(b, deadCollector(b))
	require.NoError(b, err)
	defer tracer.Close()
	heap := func() float64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapAlloc) / (1 << 20)
	}
	cue, before := usualCue(), heap()
	for b.Loop() {
		tracer.ExportCue(cue, WaterfallOf(cue.GetHeader().GetStamps(), nil))
	}
	b.ReportMetric(heap()-before, "MiB-held")
}

func BenchmarkStamp(b *testing.B) {
	stamper, cause, now := NewMetrics().Stamper("news", "fsdetect"), &pb.Header{Stamps: usualStamps()[:3]}, time.Now()
	for b.Loop() {
		stamper.Follow(cause, now, now)
	}
}
