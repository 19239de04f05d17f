package latency

import (
	"context"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/fleet/fleetstatus"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/otlptest"
)

const (
	ms       = time.Millisecond
	patience = 2 * time.Minute
)

// replica is a process whose clock is some way ahead of the machine's.
type replica struct {
	*Recorder
	ahead time.Duration
	log   string
}

func join(t *testing.T, nats *bustest.Server, name string, ahead time.Duration) replica {
	r, metrics := replica{ahead: ahead, log: filepath.Join(t.TempDir(), "log")}, telemetry.NewMetrics()
	metrics.SetReplica(name)
	file, err := os.Create(r.log)
	require.NoError(t, err)
	log := slog.New(slog.NewTextHandler(file, nil))
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, metrics, log)
	require.NoError(t, err)
	channel, err := connection.Channel("news")
	require.NoError(t, err)
	tracer, err := telemetry.NewTracer(t.Context(), name, log)
	require.NoError(t, err)
	r.Recorder = New(channel, metrics)

	var running sync.WaitGroup
	running.Go(func() {
		_ = fleetstatus.New(connection, metrics, nil, func() time.Time { return time.Now().Add(ahead) }).Run(t.Context(), true)
	})
	running.Go(func() { r.Run(t.Context(), tracer, log) })
	t.Cleanup(func() {
		running.Wait()
		tracer.Close()
		require.NoError(t, connection.Close())
		require.NoError(t, file.Close())
	})
	return r
}

// awaitClock waits until another replica's clock is known to within 20 ms.
func (r replica) awaitClock(t *testing.T, name string) {
	require.Eventually(t, func() bool {
		doubt := r.metrics.Clocks.Skew(name).GetDoubt()
		return doubt != nil && doubt.AsDuration() < 20*ms
	}, patience, 10*ms)
}

// stamp is of work that began some time ago and took a while, by the replica's clock.
func (r replica) stamp(stage string, now time.Time, ago, took time.Duration) *pb.Stamp {
	began := now.Add(r.ahead - ago)
	stamp := r.metrics.Stamp(stage, began, began, began.Add(took))
	stamp.Paused, stamp.Resumed = nil, nil
	return stamp
}

// air does with a cue what its maker does, and hands it to the other replicas.
func (r replica) air(t *testing.T, cue *pb.Cue, others ...replica) string {
	r.Made(cue)
	require.NoError(t, r.bus.Publisher(bus.Cue).Store(t.Context(), cue, func(error) {}))
	r.Stored(cue)
	for _, replica := range append(others, r) {
		replica.Sent(proto.CloneOf(cue), time.Now(), 0)
	}
	return telemetry.TraceID(cue.GetHeader())
}

func (r replica) timing(t *testing.T, id string) Timing {
	timing, err := r.Find(t.Context(), id, time.Now().Add(-time.Hour), time.Now())
	require.NoError(t, err)
	return timing
}

func cueOf(id string, stamps ...*pb.Stamp) *pb.Cue {
	return &pb.Cue{Header: &pb.Header{Traceparent: telemetry.NewTraceparent(), Stamps: stamps}, Id: id, Text: "Rain in\nPerth.", Final: true}
}

func report(traceID string, after time.Duration) []byte {
	return fmt.Appendf(nil, `{"type":"shown","trace_id":%q,"after_ms":%d}`, traceID, after.Milliseconds())
}

func collect(t *testing.T, variables ...string) *otlptest.Collector {
	collector := otlptest.Start(t)
	for _, variable := range append(variables, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL, "OTEL_BSP_SCHEDULE_DELAY=20") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return collector
}

func TestASlowStageOnASkewedHostIsNamedOnEveryReplicaAsFarAsTheScreen(t *testing.T) {
	// With no cue sampled, it is exported because it is slow.
	collector, nats := collect(t, "OTEL_TRACES_SAMPLER=traceidratio", "OTEL_TRACES_SAMPLER_ARG=0"), bustest.Start(t)
	ingest, tracker := join(t, nats, "behind", -7*time.Minute), join(t, nats, "ahead", 9*time.Minute)
	maker, edge := join(t, nats, "maker", 0), join(t, nats, "edge", 0)
	maker.awaitClock(t, "behind")
	maker.awaitClock(t, "ahead")
	edge.awaitClock(t, "maker")

	viewer, now := edge.Viewer(), time.Now()
	id := maker.air(t, cueOf("slow",
		ingest.stamp("ingest", now, time.Minute+200*ms, ms), tracker.stamp("tracker", now, time.Minute+100*ms, time.Minute),
		maker.stamp("captioner", now, 0, 0)), edge)
	require.Equal(t, pipeline.Outlet, maker.timing(t, id).Until)
	viewer(report(id, 0))

	require.Eventually(t, func() bool { return len(maker.timing(t, id).Screens) > 0 && len(edge.timing(t, id).Screens) > 0 }, patience, 10*ms)
	timing := maker.timing(t, id)
	require.Equal(t, timing, edge.timing(t, "slow"))
	require.Equal(t, []Screen{{Replica: "edge", Viewers: 1, Latency: timing.Latency}}, timing.Screens)
	require.Equal(t, telemetry.StageScreen, timing.Steps[len(timing.Steps)-1].Stage)
	require.True(t, timing.Slow)
	require.Equal(t, "computing in tracker on ahead", timing.Cause.Name+" on "+timing.Cause.Replica)
	require.Len(t, timing.Clocks, 2)
	require.InDelta(t, -7*time.Minute, time.Duration(*timing.Clocks[0].Ahead), float64(20*ms))
	require.InDelta(t, 9*time.Minute, time.Duration(*timing.Clocks[1].Ahead), float64(20*ms))

	trace := collector.Await(t, id, "screen")
	hop := trace.Span("receive signwire.{channel}.video")
	require.InDelta(t, 99*ms, otlptest.Length(hop), float64(40*ms), "without the skews it would be 16 minutes")
	require.Subset(t, otlptest.Attributes(hop.GetAttributes()), map[string]any{
		"messaging.system.name": "nats", "messaging.operation.type": "receive", "messaging.destination.name": "signwire.news.video",
	})
	require.InDelta(t, 540, otlptest.Attributes(trace.Span("tracker").GetAttributes())["signwire.clock.skew"], 0.02)
	require.Equal(t, time.Minute, otlptest.Length(trace.Span("tracker work")))
	require.Equal(t, trace.Span("cue").GetSpanId(), trace.Span("screen").GetParentSpanId())
	require.Equal(t, "edge", otlptest.Attributes(trace.Span("screen").GetAttributes())["signwire.replica"])
	require.Subset(t, collector.Resource(), map[string]any{"service.name": "signwire", "service.instance.id": "maker"})

	logged, err := os.ReadFile(maker.log)
	require.NoError(t, err)
	require.Regexp(t, `msg="a cue was late" channel=news .*cause="computing in tracker" took=1m0s on=ahead .*trace_id=`+id, string(logged))

	newcomer := join(t, nats, "newcomer", 0)
	recorded := newcomer.timing(t, id)
	require.Equal(t, pipeline.Record, recorded.Until)
	require.Equal(t, timing.Cause, recorded.Cause)
	listed, err := newcomer.List(t.Context(), now.Add(-time.Hour), time.Now(), func(s Summary) bool { return s.Slow })
	require.NoError(t, err)
	require.Equal(t, []Summary{recorded.Summary}, listed)
	_, err = newcomer.Find(t.Context(), "other", now, time.Now())
	require.ErrorIs(t, err, ErrUnknown)
}

func TestACueFromASkewedCaptionerIsNotLateOnAnother(t *testing.T) {
	nats := bustest.Start(t)
	maker, edge := join(t, nats, "maker", -time.Hour), join(t, nats, "edge", 0)
	edge.awaitClock(t, "maker")
	now := time.Now()
	edge.Sent(cueOf("one", maker.stamp("captioner", now, 300*ms, 100*ms), maker.stamp(pipeline.Record, now, 200*ms, 100*ms)), now, 0)
	timing := edge.timing(t, "one")
	require.InDelta(t, time.Hour, time.Duration(*timing.Clocks[0].Ahead), float64(20*ms))
	require.Less(t, time.Duration(timing.Latency), time.Since(now)+320*ms)
	require.Greater(t, time.Duration(timing.Latency), 280*ms)
}

func TestACueLinksToTheSpellingsAndTheSceneThatItUsed(t *testing.T) {
	collector := collect(t)
	maker, now := join(t, bustest.Start(t), "maker", 0), time.Now()
	came := func(through string, ago time.Duration) *pb.Header {
		return &pb.Header{Traceparent: telemetry.NewTraceparent(), Stamps: []*pb.Stamp{maker.stamp(through, now, ago+10*ms, 7*ms), maker.stamp("translator", now, ago, 0)}}
	}
	spelled := func(word string, start time.Duration) *pb.Word {
		return &pb.Word{Text: word, Spelling: &pb.Spelling{Letters: strings.ToUpper(word), Start: durationpb.New(start), Final: true}}
	}
	maker.Resolution(&pb.Resolution{Header: came("scene", 900*ms), Scene: &pb.Scene{Words: []string{"harvest"}}})
	maker.Resolution(&pb.Resolution{Header: came("scene", 800*ms), Scene: &pb.Scene{Words: []string{"flood", "perth"}}})
	maker.Resolution(&pb.Resolution{Header: came("fsdetect", 700*ms), Word: spelled("Perth", time.Second)})
	maker.Resolution(&pb.Resolution{Header: came("fsdetect", 600*ms), Word: spelled("Perth", 5*time.Second)})
	maker.Resolution(&pb.Resolution{Header: came("fsdetect", 500*ms), Word: spelled("Derby", 7*time.Second)})
	maker.Resolution(&pb.Resolution{Header: came("scene", 0), Scene: &pb.Scene{Words: []string{"later"}}})
	sentence := &pb.Sentence{Header: came("fsdetect", 100*ms), Words: []*pb.Word{{Text: "Rain"}, spelled("Perth", 5*time.Second), spelled("Derby", 7*time.Second)}}
	maker.Sentence(sentence)
	cue := cueOf("linked")
	cue.Header = maker.metrics.Stamper("news", "captioner").Follow(sentence.GetHeader(), now, now)
	id := maker.air(t, cue)

	links := collector.Await(t, id, "cue").Span("cue").GetLinks()
	require.Len(t, links, 2, "Derby is in another cue")
	require.Equal(t, map[string]any{"signwire.spelling.letters": "PERTH", "signwire.spelling.word": "Perth"}, otlptest.Attributes(links[0].GetAttributes()))
	require.Equal(t, map[string]any{"signwire.scene.words": []any{"flood", "perth"}}, otlptest.Attributes(links[1].GetAttributes()))
	for i, want := range []struct {
		root, work string
		ago        time.Duration
	}{{"spelling", "fsdetect work", 600 * ms}, {"scene", "scene work", 800 * ms}} {
		linkedID := hex.EncodeToString(links[i].GetTraceId())
		require.Equal(t, linkedID, maker.timing(t, id).Links[i].TraceID)
		linked := collector.Await(t, linkedID, want.work)
		root := linked[slices.IndexFunc(linked, func(s *otlp.Span) bool { return len(s.GetParentSpanId()) == 0 })]
		require.Equal(t, want.root, root.GetName())
		require.Equal(t, links[i].GetSpanId(), root.GetSpanId())
		require.EqualValues(t, now.Add(-want.ago).UnixNano(), root.GetEndTimeUnixNano())
	}
	require.Len(t, collector.IDs(), 3, "what no cue used has no trace")
}

func TestACueThatIsLateOnlyOnScreenIsKeptToo(t *testing.T) {
	collector := collect(t, "OTEL_TRACES_SAMPLER=traceidratio", "OTEL_TRACES_SAMPLER_ARG=0", "SIGNWIRE_SLOW_CUE=1m")
	maker := join(t, bustest.Start(t), "maker", 0)
	quick, late := maker.air(t, cueOf("quick", maker.stamp("captioner", time.Now(), 0, 0))), maker.air(t, cueOf("late", maker.stamp("captioner", time.Now(), 0, 0)))
	publisher, now := maker.bus.Publisher(bus.Shown), time.Now()
	require.Eventually(t, func() bool {
		for i, id := range []string{quick, late} {
			publisher.Publish(&pb.Shown{
				Header: &pb.Header{}, TraceId: id, Outlet: maker.stamp(pipeline.Outlet, now, 0, 0), Viewers: 3, Network: durationpb.New(time.Duration(i) * time.Minute),
			})
		}
		return len(maker.timing(t, late).Screens) > 0
	}, patience, 10*ms)
	require.NotNil(t, collector.Await(t, late, "screen").Span("cue"))
	require.Equal(t, []string{late}, collector.IDs())
}

func TestWithoutTheRecordAReplicaListsWhatItRemembers(t *testing.T) {
	nats := bustest.Start(t)
	maker := join(t, nats, "maker", 0)
	for i := range cuesKept + 10 {
		maker.Sent(cueOf(fmt.Sprint(i), maker.stamp("captioner", time.Now(), 0, 0)), time.Now(), 0)
	}
	require.Len(t, maker.recent, cuesKept)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	listed, err := maker.List(gone, time.Now().Add(-time.Hour), time.Now(), func(Summary) bool { return true })
	require.Error(t, err)
	require.Len(t, listed, MaxListed)
	require.Equal(t, fmt.Sprint(cuesKept+9), listed[0].ID)
}
