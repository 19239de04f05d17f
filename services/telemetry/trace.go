package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
)

const (
	// flushLimit is all that a dead collector can add to a shutdown.
	flushLimit = 2 * time.Second

	slowVariable = "SIGNWIRE_SLOW_CUE"
	// The budget for a spelled word. A sentence has 2 s, of which the pause that closes it takes about one.
	usualSlow = time.Second
)

// Tracer exports one trace for each cue that is sampled or slow. Its zero value exports nothing.
type Tracer struct {
	slow     time.Duration
	provider *sdk.TracerProvider
	// spans records all that it is given. sampler records nothing, and is asked only for what OTEL_TRACES_SAMPLER decides.
	spans, sampler trace.Tracer
}

// NewTracer follows the standard OTEL_* variables. Unless they name an endpoint or the otlp exporter, it sends nothing.
func NewTracer(ctx context.Context, replica string, log *slog.Logger) (t Tracer, err error) {
	if text := os.Getenv(slowVariable); text != "" {
		t.slow, err = time.ParseDuration(text)
		if err != nil || t.slow <= 0 {
			return Tracer{}, fmt.Errorf("%s is %.40q: give a duration such as 800ms", slowVariable, text)
		}
	}
	if wanted, err := exportWanted(); !wanted {
		return t, err
	}
	complaints := &rate.Sometimes{Interval: time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		complaints.Do(func() { log.Warn("tracing has a fault", "error", secret.Redact(err.Error())) })
	}))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return Tracer{}, fmt.Errorf("set up the trace exporter: %w", err)
	}
	host, _ := os.Hostname() // Traces do without it.
	identity, err := resource.New(ctx, resource.WithSchemaURL(semconv.SchemaURL),
		resource.WithAttributes(
			semconv.ServiceName("signwire"), semconv.ServiceVersion(Version()), semconv.ServiceInstanceID(replica), semconv.HostName(host)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return Tracer{}, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	t.provider = sdk.NewTracerProvider(
		sdk.WithBatcher(exporter), sdk.WithResource(identity), sdk.WithIDGenerator(carriedIDs{}), sdk.WithSampler(sdk.AlwaysSample()))
	t.spans = t.provider.Tracer("signwire", trace.WithSchemaURL(semconv.SchemaURL))
	t.sampler = sdk.NewTracerProvider(sdk.WithIDGenerator(carriedIDs{})).Tracer("signwire")
	return t, nil
}

func exportWanted() (bool, error) {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	asked := cmp.Or(exporter, os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")) != ""
	never := strings.HasSuffix(strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_TRACES_SAMPLER"))), "always_off")
	if !asked || never || exporter == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return false, nil
	}
	if exporter != "" && exporter != "otlp" {
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: use otlp or none", exporter)
	}
	protocol := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL"))
	if protocol != "" && !strings.HasPrefix(protocol, "http/") {
		return false, fmt.Errorf("traces cannot be sent by %q: set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf and use the collector's HTTP port", protocol)
	}
	return true, nil
}

// Slow reports whether a cue with a latency is late.
func (t Tracer) Slow(latency time.Duration) bool { return latency >= cmp.Or(t.slow, usualSlow) }

// Keeps reports whether a cue's trace is to be exported: if it is slow, and otherwise if the sampler takes its id.
func (t Tracer) Keeps(cue *pb.Cue, latency time.Duration) bool {
	if t.provider == nil || t.Slow(latency) {
		return t.provider != nil
	}
	_, span := t.sampler.Start(carried(cue.GetHeader()), "cue", trace.WithNewRoot())
	defer span.End()
	return span.SpanContext().IsSampled()
}

// Version is that of this build.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}

// Close sends the traces that are queued. A collector that cannot take them is no reason to fail.
func (t Tracer) Close() {
	if t.provider == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushLimit)
	defer cancel()
	_ = t.provider.Shutdown(ctx)
}

// TraceID returns the id of the trace that a header belongs to.
func TraceID(header *pb.Header) string {
	return trace.SpanContextFromContext(carried(header)).TraceID().String()
}

type carriedKey struct{}

// carried returns a context that holds a header's trace context, also where a new root span does not hide it.
func carried(header *pb.Header) context.Context {
	ctx := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": header.GetTraceparent()})
	return context.WithValue(ctx, carriedKey{}, trace.SpanContextFromContext(ctx))
}

// carriedIDs gives a root span the ids that its frame has carried since ingest.
type carriedIDs struct{}

func (g carriedIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	if frame, _ := ctx.Value(carriedKey{}).(trace.SpanContext); frame.IsValid() {
		return frame.TraceID(), frame.SpanID()
	}
	var id trace.TraceID
	_, _ = rand.Read(id[:]) // It never fails.
	return id, g.NewSpanID(ctx, id)
}

func (carriedIDs) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	_, _ = rand.Read(id[:]) // It never fails.
	return id
}
