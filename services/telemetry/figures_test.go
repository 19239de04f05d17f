package telemetry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

func TestFiguresForgetWhatIsOld(t *testing.T) {
	m := NewMetrics()
	now := m.snapshots[0].at
	pass := func(length time.Duration, posesEachSecond int) *pb.Figures {
		for range length / snapshotInterval {
			for range posesEachSecond * int(snapshotInterval.Seconds()) {
				m.Published("news", "pose")
			}
			now = now.Add(snapshotInterval)
			m.takeSnapshot(now)
		}
		return m.Figures(now)["news"]
	}
	m.Dropped("news", "pose", "stale")
	m.VideoSent("news", 0)
	m.Viewers("news", 3)
	require.InDelta(t, 25, pass(20*time.Second, 25).GetRates()["pose"], 0.01)

	figures := pass(6*time.Second, 10)
	require.InDelta(t, 10, figures.GetRates()["pose"], 0.01)
	require.Equal(t, map[string]uint64{"pose stale": 1}, figures.GetDrops())
	require.Equal(t, map[uint32]uint64{0: 1}, figures.GetTimings()[TimingVideo].GetCounts())

	require.True(t, proto.Equal(&pb.Figures{Viewers: 3}, pass(time.Minute, 0)))
	require.Len(t, m.snapshots, 1+int(countSpan/snapshotInterval))

	m.Forget("news")
	m.Dropped("news", "pose", "stale")
	require.Len(t, m.Figures(now)["news"].GetDrops(), 1, "a channel that comes back counts from zero")
}

func TestAScrapeHasOnlyClassicBuckets(t *testing.T) {
	m := NewMetrics()
	m.VideoSent("news", 5*ms)
	families, err := m.gatherClassic()
	require.NoError(t, err)
	histogram := families[len(families)-1].GetMetric()[0].GetHistogram()
	require.NotEmpty(t, histogram.GetBucket())
	require.Nil(t, histogram.Schema)
	require.Empty(t, histogram.GetPositiveSpan())
}

func TestPercentilesOfSeveralProcessesAreWithinFivePercent(t *testing.T) {
	quick, slow := NewMetrics(), NewMetrics()
	for i := 1; i <= 1000; i++ {
		if took := time.Duration(i) * ms; i <= 700 {
			quick.CueLatency("news", false, took, "")
		} else {
			slow.CueLatency("news", false, took, "")
		}
	}
	p := PercentilesOf([]*pb.Spread{quick.Figures(time.Now())["news"].Timings[TimingCue], slow.Figures(time.Now())["news"].Timings[TimingCue]})
	require.EqualValues(t, 1000, p.Count)
	require.InEpsilonSlice(t, []time.Duration{500 * ms, 950 * ms, 990 * ms}, []time.Duration{time.Duration(p.P50), time.Duration(p.P95), time.Duration(p.P99)}, 0.05)

	quick.Forget("news")
	require.Empty(t, quick.Figures(time.Now()))
}
