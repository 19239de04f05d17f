package latency

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
)

// sentEarly gives a recorder whose one cue was sent some time before its frame.
func sentEarly(early time.Duration) (*Recorder, *sending) {
	recorder, now := New(bus.Channel{}, telemetry.NewMetrics()), time.Now()
	cue := cueOf("one", recorder.metrics.Stamp("captioner", now, now, now))
	cue.Show = durationpb.New(time.Minute + early)
	recorder.Sent(cue, now, time.Minute)
	return recorder, recorder.recent[0]
}

func viewerOf(recorder *Recorder) *viewer {
	return &viewer{recorder: recorder, allowance: rate.NewLimiter(reportsPerSecond, reportBurst)}
}

func TestAReportSplitsItsTimeIntoNetworkPlayerAndWaitingForTheFrame(t *testing.T) {
	recorder, s := sentEarly(400 * ms)
	require.Empty(t, viewerOf(recorder).take(report(s.traceID, 450*ms), s.sent.Add(530*ms)))
	require.Equal(t, []sample{{network: 40 * ms, early: 400 * ms, player: 50 * ms}}, s.samples)
	screen := telemetry.PercentilesOf([]*pb.Spread{recorder.metrics.Figures(time.Now())[""].GetTimings()[telemetry.TimingScreen]})
	require.InEpsilon(t, s.latency+90*ms, time.Duration(screen.P50), 0.05)
}

func TestReportsThatCannotBeTrueCountForNothing(t *testing.T) {
	recorder, s := sentEarly(0)
	good := string(report(s.traceID, 7*ms))
	for message, want := range map[string]string{
		"": malformed, "null": malformed, "[]": malformed, good + "{}": malformed,
		good + strings.Repeat(" ", largestReport):                  malformed,
		strings.Replace(good, "shown", "hold", 1):                  malformed,
		strings.Replace(good, ":7}", ":-1}", 1):                    malformed,
		strings.Replace(good, ":7}", ":1e300}", 1):                 malformed,
		strings.Replace(good, ":7}", `:"7"}`, 1):                   malformed,
		strings.Replace(good, "after_ms", "after", 1):              malformed,
		string(report("abc", 0)):                                   malformed,
		string(report(s.traceID, 2*time.Second)):                   implausible,
		string(report("0123456789abcdef0123456789abcdef", 100*ms)): "",
	} {
		require.Equal(t, want, viewerOf(recorder).take([]byte(message), s.sent.Add(time.Second)), message)
	}
	require.Equal(t, implausible, viewerOf(recorder).take([]byte(good), s.sent.Add(latestReport+ms)))
	recorder.Viewer()([]byte(good))
	require.Zero(t, s.viewers, "nor does one from a viewer who came after the cue")

	v, refusals := viewerOf(recorder), map[string]int{}
	for range 1000 {
		refusals[v.take([]byte(good), s.sent.Add(time.Second))]++
	}
	require.Equal(t, map[string]int{"": 1, implausible: reportBurst - 1, tooFast: 1000 - reportBurst}, refusals)
	require.EqualValues(t, 1, s.viewers)
}

func TestAFewLiarsDoNotMoveACuesFigureAndACrowdTakesNoMoreRoom(t *testing.T) {
	recorder, s := sentEarly(0)
	for i := range 2000 {
		after := 20 * ms
		if i%50 == 0 {
			after = 25 * time.Second
		}
		require.Empty(t, viewerOf(recorder).take(report(s.traceID, after), s.sent.Add(after)))
	}
	require.Len(t, s.samples, samplesKept)
	shown := recorder.unshared()
	require.EqualValues(t, 2000, shown[0].GetViewers())
	require.Equal(t, 20*ms, shown[0].GetPlayer().AsDuration())
	require.Empty(t, recorder.unshared())
}

func FuzzReport(f *testing.F) {
	f.Add(report("0123456789abcdef0123456789abcdef", 12*ms))
	f.Add([]byte(`{"type":"shown","trace_id":"0123456789abcdef0123456789abcdef","after_ms":-0.0e9}`))
	f.Fuzz(func(t *testing.T, message []byte) {
		if _, after, ok := parseReport(message); ok {
			require.GreaterOrEqual(t, after, time.Duration(0))
			require.LessOrEqual(t, after, latestReport)
		}
	})
}
