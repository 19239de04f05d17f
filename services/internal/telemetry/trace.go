package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"signwire/internal/secret"
	pb "signwire/proto/signwire/v1"
)

// flushLimit is all that a dead collector can add to a shutdown.
const flushLimit = 2 * time.Second

// Tracer exports one trace for each cue. Its zero value exports nothing.
type Tracer struct {
	provider *sdk.TracerProvider
}

// NewTracer follows the standard OTEL_* variables. Unless they name an endpoint or the otlp exporter, it sends nothing.
func NewTracer(ctx context.Context, log *slog.Logger) (Tracer, error) {
	exporterName := os.Getenv("OTEL_TRACES_EXPORTER")
	asked := cmp.Or(exporterName, os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")) != ""
	if !asked || exporterName == "none" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return Tracer{}, nil
	}
	if exporterName != "" && exporterName != "otlp" {
		return Tracer{}, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: use otlp or none", exporterName)
	}
	protocol := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), os.Getenv("OTEL_EXPORTER_OTLP_PROTOCOL"))
	if protocol != "" && !strings.HasPrefix(protocol, "http/") {
		return Tracer{}, fmt.Errorf("traces cannot be sent by %q: set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf and use the collector's HTTP port", protocol)
	}

	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not sent", "error", secret.Redact(err.Error())) }))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return Tracer{}, fmt.Errorf("set up the trace exporter: %w", err)
	}
	identity, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "signwire")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return Tracer{}, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	return Tracer{provider: sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(identity), sdk.WithIDGenerator(carriedIDs{}))}, nil
}

// Cue queues the trace of a cue that has been sent: a span for each stage, with its waiting as a child. It never blocks.
func (t Tracer) Cue(cue *pb.Cue, sent time.Time) {
	if t.provider == nil {
		return
	}
	header, tracer := cue.GetHeader(), t.provider.Tracer("signwire")
	ctx, root := tracer.Start(carried(header), "cue", trace.WithNewRoot(),
		trace.WithTimestamp(header.GetCaptureTime().AsTime()),
		trace.WithAttributes(
			attribute.String("signwire.channel", header.GetChannel()),
			attribute.Float64("signwire.media_time", header.GetMediaTime().AsDuration().Seconds()),
			attribute.String("signwire.cue.id", cue.GetId()),
			attribute.String("signwire.cue.text", cue.GetText()),
			attribute.Bool("signwire.cue.final", cue.GetFinal()),
			attribute.Float64("signwire.cue.confidence", float64(cue.GetConfidence())),
		))
	for i, stamp := range header.GetStamps() {
		received, finished := trace.WithTimestamp(stamp.GetReceived().AsTime()), stamp.GetFinished().AsTime()
		// The last stamp was stored with the cue, so it ends before the storing and the sending.
		if i == len(header.GetStamps())-1 {
			finished = sent
		}
		stageCtx, stage := tracer.Start(ctx, stamp.GetStage(), received, trace.WithAttributes(attribute.String("host.name", stamp.GetHost())))
		_, wait := tracer.Start(stageCtx, stamp.GetStage()+" wait", received)
		wait.End(trace.WithTimestamp(stamp.GetStarted().AsTime()))
		stage.End(trace.WithTimestamp(finished))
	}
	root.End(trace.WithTimestamp(sent))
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
