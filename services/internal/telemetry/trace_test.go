package telemetry

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func TestTracesAreSentOnlyWhenAskedFor(t *testing.T) {
	var requests atomic.Int32
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer collector.Close()
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL + " "

	for variables, want := range map[string]string{
		"":       "off",
		endpoint: "sent",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + collector.URL: "sent",
		endpoint + "OTEL_SDK_DISABLED=true":                   "off",
		endpoint + "OTEL_TRACES_EXPORTER=none":                "off",
		endpoint + "OTEL_TRACES_SAMPLER=always_off":           "off",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=grpc":         "refused",
		endpoint + "OTEL_TRACES_EXPORTER=zipkin":              "refused",
	} {
		t.Run(want, func(t *testing.T) {
			for _, name := range []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_TRACES_EXPORTER"} {
				t.Setenv(name, "")
			}
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			tracer, err := NewTracer(t.Context(), "here", slog.New(slog.DiscardHandler))
			require.Equal(t, want == "refused", err != nil)
			require.Equal(t, want == "off" || want == "refused", tracer.provider == nil)
			tracer.Cue(&pb.Cue{Header: &pb.Header{Traceparent: NewTraceparent()}}, time.Now())
			tracer.Close()
			require.Equal(t, want == "sent", requests.Swap(0) > 0)
		})
	}
}

func TestFollowLeavesItsCauseAlone(t *testing.T) {
	metrics, now := NewMetrics(), time.Now()
	cause := &pb.Header{Traceparent: NewTraceparent(), Stamps: append(make([]*pb.Stamp, 0, 4), &pb.Stamp{Stage: "ingest"})}
	first := metrics.Stamper("news", "tracker").Follow(cause, now, now)
	metrics.Stamper("news", "captioner").Follow(cause, now, now)
	require.Equal(t, "tracker", first.Stamps[1].Stage)
	require.Equal(t, cause.Traceparent[3:35], TraceID(first))
}
