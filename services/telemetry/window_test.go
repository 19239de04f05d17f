package telemetry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

func TestAWindowForgetsWhatIsOld(t *testing.T) {
	w, what := newWindow(time.Second, 5), tally{name: "pose"}
	for frame := range 25*20 + 10 {
		w.add(what, w.start.Add(time.Duration(frame)*40*ms))
	}
	after := func(d time.Duration, withCurrent bool) uint64 { return w.sum(w.start.Add(d), withCurrent)[what] }
	require.EqualValues(t, 5*25, after(20400*ms, false))
	require.EqualValues(t, 5*25+10, after(20400*ms, true))
	require.EqualValues(t, 25+10, after(24*time.Second, false))
	require.Zero(t, after(time.Minute, true))
}

func TestPercentilesOfSeveralProcessesAreWithinFivePercent(t *testing.T) {
	quick, slow := NewMetrics(), NewMetrics()
	for i := 1; i <= 1000; i++ {
		if took := time.Duration(i) * ms; i <= 700 {
			quick.Timed("news", TimingCue, took)
		} else {
			slow.Timed("news", TimingCue, took)
		}
	}
	p := PercentilesOf([]*pb.Spread{quick.Figures()["news"].Timings[TimingCue], slow.Figures()["news"].Timings[TimingCue]})
	require.EqualValues(t, 1000, p.Count)
	require.InEpsilonSlice(t, []time.Duration{500 * ms, 950 * ms, 990 * ms}, []time.Duration{time.Duration(p.P50), time.Duration(p.P95), time.Duration(p.P99)}, 0.05)

	quick.Forget("news")
	require.Empty(t, quick.Figures())
}
