package telemetry

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
)

const ms = time.Millisecond

func at(milliseconds int) *timestamppb.Timestamp {
	return timestamppb.New(time.Unix(1_800_000_000, 0).Add(time.Duration(milliseconds) * ms))
}

func stampAt(stage string, received, started, finished int) *pb.Stamp {
	return &pb.Stamp{Stage: stage, Replica: serviceOf(stage) + "-1", Received: at(received), Started: at(started), Finished: at(finished)}
}

// usualStamps take 200 ms, and 8 s more at the desk.
func usualStamps() []*pb.Stamp {
	tracker := stampAt("tracker", 10, 14, 45)
	tracker.Worked = at(40)
	return []*pb.Stamp{
		stampAt("ingest", 0, 0, 1), stampAt(pipeline.Decoder, 3, 4, 10), tracker, stampAt("fsdetect", 46, 48, 55), stampAt("translator", 56, 57, 60),
		stampAt("composer", 61, 62, 180), stampAt("captioner", 185, 186, 187), stampAt(pipeline.Desk, 187, 8187, 8188),
		stampAt(pipeline.Record, 8188, 8188, 8197), stampAt(pipeline.Outlet, 8199, 8200, 8200),
	}
}

func told(w Waterfall) (steps []string) {
	for _, step := range w.Steps {
		steps = append(steps, fmt.Sprint(time.Duration(step.Length).Milliseconds(), " ", step.Name))
	}
	return steps
}

func TestAWaterfallTellsTransitWaitingAndComputingApart(t *testing.T) {
	shown := &pb.Shown{Network: durationpb.New(20 * ms), Early: durationpb.New(300 * ms), Player: durationpb.New(12 * ms)}
	w := WaterfallOf(usualStamps(), nil).OnScreen(shown)
	require.Equal(t, []string{
		"0 waiting for ingest", "1 computing in ingest",
		"2 in NATS, from ingest to tracker", "1 waiting for decoder", "6 computing in decoder",
		"4 waiting for tracker", "26 computing in tracker", "5 held back by tracker",
		"1 in NATS, from tracker to fsdetect", "2 waiting for fsdetect", "7 computing in fsdetect",
		"1 in NATS, from fsdetect to translator", "1 waiting for translator", "3 computing in translator",
		"2 waiting for composer", "118 computing in composer",
		"5 in JetStream, from translator to the captioner", "1 waiting for captioner", "1 computing in captioner",
		"8000 kept for the picture, the reading speed or an operator", "1 computing in desk",
		"9 storing the cue in JetStream", "2 in NATS, to the viewers' captioner", "1 waiting for outlet",
		"20 on the network to the viewer", "300 ahead of its frame in the player", "12 waiting in the viewer's player",
	}, told(w))
	require.Equal(t, 232*ms, w.Latency())
	require.Equal(t, 8532*ms, w.Length())
	require.Equal(t, "computing in composer", w.Cause().Name)
	require.Equal(t, "translator-1", w.Cause().Replica)
}

func TestAPausedProcessIsNotTakenForASlowNATS(t *testing.T) {
	late := stampAt("fsdetect", 2005, 2007, 2010)
	late.Paused, late.Resumed = at(-500), at(2000)
	w := WaterfallOf([]*pb.Stamp{stampAt("tracker", 0, 1, 30), late}, nil)
	require.Equal(t, []string{
		"1 waiting for tracker", "29 computing in tracker",
		"1970 the fsdetect process stood still", "5 in NATS, from tracker to fsdetect", "2 waiting for fsdetect", "3 computing in fsdetect",
	}, told(w))
}

func TestAStampBearsAPauseThatTheBeatHasYetToSee(t *testing.T) {
	metrics, now := NewMetrics(), time.Now()
	require.Nil(t, metrics.Stamp("tracker", now, now, now.Add(time.Hour)).GetPaused(), "nothing beats")
	metrics.pauses.beat(now, true)
	require.Nil(t, metrics.Stamp("tracker", now, now, now.Add(beatInterval+50*ms)).GetPaused())
	for _, finished := range []time.Duration{2 * time.Second, 2010 * ms} {
		stamp := metrics.Stamp("tracker", now, now, now.Add(finished))
		require.Equal(t, 2*time.Second-beatInterval, stamp.GetResumed().AsTime().Sub(stamp.GetPaused().AsTime()))
	}
}

func TestMeasuredSkewsLeaveAWaterfallAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stamps, ahead := usualStamps(), map[string]time.Duration{}
		var skews []*pb.Skew
		for _, replica := range []string{"ingest-1", "tracker-1", "fsdetect-1", "translator-1"} {
			ahead[replica] = time.Duration(rapid.Int64Range(-int64(time.Hour), int64(time.Hour)).Draw(t, replica))
			skews = append(skews, &pb.Skew{Replica: replica, Ahead: durationpb.New(ahead[replica])})
		}
		for _, s := range stamps {
			for _, moment := range []**timestamppb.Timestamp{&s.Received, &s.Started, &s.Worked, &s.Finished} {
				if *moment != nil {
					*moment = timestamppb.New((*moment).AsTime().Add(ahead[s.Replica]))
				}
			}
		}
		require.Equal(t, WaterfallOf(usualStamps(), nil), WaterfallOf(stamps, skews))
	})
}

func TestAnyStampsGiveStepsThatFollowEachOther(t *testing.T) {
	moment := rapid.OneOf(rapid.Just[*timestamppb.Timestamp](nil), rapid.Map(rapid.IntRange(0, 100), at),
		rapid.Map(rapid.Int64(), func(s int64) *timestamppb.Timestamp { return &timestamppb.Timestamp{Seconds: s} }))
	stamp := rapid.Custom(func(t *rapid.T) *pb.Stamp {
		return &pb.Stamp{
			Stage:    rapid.SampledFrom([]string{"", "ingest", "tracker", "newer", pipeline.Desk, pipeline.Record, pipeline.Outlet}).Draw(t, "stage"),
			Received: moment.Draw(t, "received"), Started: moment.Draw(t, "started"), Worked: moment.Draw(t, "worked"),
			Finished: moment.Draw(t, "finished"), Paused: moment.Draw(t, "paused"), Resumed: moment.Draw(t, "resumed"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var end Milliseconds
		for _, step := range WaterfallOf(rapid.SliceOf(stamp).Draw(t, "stamps"), nil).Steps {
			require.Equal(t, end, step.Start)
			require.GreaterOrEqual(t, step.Length, Milliseconds(0))
			end += step.Length
		}
	})
}
