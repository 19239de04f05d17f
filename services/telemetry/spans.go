package telemetry

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
)

// The kinds of [pb.Link].
const (
	LinkSpelling = "spelling"
	LinkScene    = "scene"
)

// The three methods here queue spans and never block. Call them only for a cue that the tracer keeps.

// ExportCue queues the trace of a cue, as far as its sending.
func (t Tracer) ExportCue(cue *pb.Cue, way Waterfall) {
	header, cause := cue.GetHeader(), way.Cause()
	var links []trace.Link
	for _, link := range header.GetLinks() {
		if target := trace.SpanContextFromContext(carried(&pb.Header{Traceparent: link.GetTraceparent()})); target.IsValid() {
			links = append(links, trace.Link{SpanContext: target, Attributes: linkAttributes(link)})
		}
	}
	t.export("cue", header, way, trace.WithLinks(links...), trace.WithAttributes(
		attribute.String("signwire.cue.id", cue.GetId()),
		attribute.String("signwire.cue.text", cue.GetText()),
		attribute.Bool("signwire.cue.final", cue.GetFinal()),
		attribute.Float64("signwire.cue.confidence", float64(cue.GetConfidence())),
		attribute.Float64("signwire.cue.latency", way.Latency().Seconds()),
		attribute.Bool("signwire.cue.slow", t.Slow(way.Latency())),
		attribute.String("signwire.cue.cause", cause.Name),
	))
}

// ExportLinked queues the trace that a link leads to. The header is that of the message that brought what was read.
func (t Tracer) ExportLinked(link *pb.Link, header *pb.Header) {
	t.export(link.GetKind(), header, WaterfallOf(header.GetStamps(), header.GetSkews()), trace.WithAttributes(linkAttributes(link)...))
}

// ExportScreen adds to a cue's trace the way to one replica's viewers, from the end of the cue's last stamp.
func (t Tracer) ExportScreen(cue *pb.Cue, shown *pb.Shown, way Waterfall) {
	first := slices.IndexFunc(way.Steps, func(s Step) bool { return s.Stage == pipeline.Outlet })
	if first < 0 {
		return
	}
	ctx, span := t.spans.Start(carried(cue.GetHeader()), StageScreen, way.start(way.Steps[first]), trace.WithAttributes(
		attribute.String("signwire.replica", shown.GetOutlet().GetReplica()),
		attribute.Int("signwire.screen.viewers", int(shown.GetViewers())),
		attribute.Float64("signwire.screen.latency", way.Latency().Seconds()),
	))
	for _, step := range way.Steps[first:] {
		t.step(ctx, cue.GetHeader(), way, step)
	}
	span.End(way.end(way.Steps[len(way.Steps)-1]))
}

// export makes a span for each passage through NATS, and one for each stage with its steps as children.
func (t Tracer) export(name string, header *pb.Header, way Waterfall, options ...trace.SpanStartOption) {
	ctx, root := t.spans.Start(carried(header), name, append(options, trace.WithNewRoot(), trace.WithTimestamp(way.Begin), trace.WithAttributes(
		attribute.String("signwire.channel", header.GetChannel()),
		attribute.Float64("signwire.media_time", header.GetMediaTime().AsDuration().Seconds()),
	))...)
	for steps := way.Steps; len(steps) > 0; {
		first, count := steps[0], 1
		if first.from != "" {
			t.step(ctx, header, way, first)
		} else {
			for count < len(steps) && steps[count].Stage == first.Stage && steps[count].from == "" {
				count++
			}
			within, stage := t.spans.Start(ctx, first.Stage, way.start(first), trace.WithAttributes(placeAttributes(first, header.GetSkews())...))
			for _, step := range steps[:count] {
				t.step(within, header, way, step)
			}
			stage.End(way.end(steps[count-1]))
		}
		steps = steps[count:]
	}
	root.End(trace.WithTimestamp(way.Begin.Add(way.Length())))
}

func (t Tracer) step(ctx context.Context, header *pb.Header, way Waterfall, step Step) {
	name, kind := step.Stage+" "+string(step.Kind), trace.SpanKindInternal
	attributes := []attribute.KeyValue{attribute.String("signwire.step", string(step.Kind))}
	switch {
	case step.Kind == InNATS:
		operation, subject := semconv.MessagingOperationTypeReceive, string(kindBetween(step.from, step.Stage))
		if step.from == "" {
			operation = semconv.MessagingOperationTypeSend
		}
		name, kind = operation.Value.AsString()+" signwire.{channel}."+subject, trace.SpanKindClient
		attributes = append(attributes, operation, semconv.MessagingSystemNameKey.String("nats"),
			semconv.MessagingOperationName(operation.Value.AsString()), semconv.MessagingDestinationTemplate("signwire.{channel}."+subject),
			semconv.MessagingDestinationName("signwire."+header.GetChannel()+"."+subject))
	case step.Stage == pipeline.Desk && step.Kind == Kept:
		name = pipeline.Desk + " " + string(Waiting)
	}
	_, span := t.spans.Start(ctx, name, way.start(step), trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
	span.End(way.end(step))
}

func (w Waterfall) start(step Step) trace.SpanEventOption {
	return trace.WithTimestamp(w.Begin.Add(time.Duration(step.Start)))
}

func (w Waterfall) end(step Step) trace.SpanEventOption {
	return trace.WithTimestamp(w.Begin.Add(time.Duration(step.Start + step.Length)))
}

// kindBetween gives the kind of message that joins two parts of the pipeline.
func kindBetween(from, to string) bus.Kind {
	switch to {
	case pipeline.Record:
		return bus.Cue
	case pipeline.Outlet:
		return bus.Airing
	case pipeline.Scene:
		return bus.Backdrop
	}
	return pipeline.Find(from).Gives
}

func placeAttributes(step Step, skews []*pb.Skew) []attribute.KeyValue {
	attributes := []attribute.KeyValue{semconv.HostName(step.Host), attribute.String("signwire.replica", step.Replica)}
	i := slices.IndexFunc(skews, func(s *pb.Skew) bool { return s.GetReplica() == step.Replica })
	switch {
	case i < 0:
		return append(attributes, attribute.Float64("signwire.clock.skew", 0))
	case skews[i].GetAhead() == nil:
		return attributes
	}
	return append(attributes,
		attribute.Float64("signwire.clock.skew", skews[i].GetAhead().AsDuration().Seconds()),
		attribute.Float64("signwire.clock.doubt", skews[i].GetDoubt().AsDuration().Seconds()))
}

func linkAttributes(link *pb.Link) []attribute.KeyValue {
	if link.GetKind() == LinkScene {
		return []attribute.KeyValue{attribute.StringSlice("signwire.scene.words", strings.Fields(link.GetRead()))}
	}
	return []attribute.KeyValue{attribute.String("signwire.spelling.letters", link.GetRead()), attribute.String("signwire.spelling.word", link.GetWord())}
}
