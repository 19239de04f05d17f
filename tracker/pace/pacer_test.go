package pace

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

const ms = time.Millisecond

// machine plays a feed through a pacer to a tracker that works on one frame at a time.
type machine struct {
	pacer           Pacer
	arrival, freeAt time.Duration
	lastRead        time.Duration
}

type outcome struct {
	rate                    float64
	longestWait, widestStep time.Duration
	overloadedShare         float64
}

func (m *machine) run(length time.Duration, rate float64, cost func(frame int) time.Duration) outcome {
	var o outcome
	frames := int(length.Seconds() * rate)
	for frame := range frames {
		m.arrival += time.Duration(float64(time.Second) / rate)
		waited := max(m.freeAt-m.arrival, 0)
		if m.pacer.Next(m.arrival, waited) == Read {
			work := cost(frame)
			m.pacer.Took(work)
			o.rate += 1 / length.Seconds()
			o.longestWait, o.widestStep = max(o.longestWait, waited), max(o.widestStep, m.arrival-m.lastRead)
			m.freeAt, m.lastRead = m.arrival+waited+work, m.arrival
		}
		if m.pacer.Overloaded() {
			o.overloadedShare += 1 / float64(frames)
		}
	}
	return o
}

func steady(cost time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return cost }
}

func TestDearFramesCostNothingWhileTheMeanFits(t *testing.T) {
	o := new(machine).run(time.Minute, 25, func(frame int) time.Duration {
		if frame%50 == 0 {
			return 250 * ms
		}
		return 20 * ms
	})
	require.InDelta(t, 25, o.rate, 0.001)
}

func TestFastAndSlowFeedsAreNoOverload(t *testing.T) {
	for rate, want := range map[float64]float64{60: 30, 50: 25, 29.97: 29.97, 15: 15, 5: 5} {
		o := new(machine).run(time.Minute, rate, steady(25*ms))
		require.InDelta(t, want, o.rate, 0.05)
		require.Zero(t, o.overloadedShare)
	}
}

func TestRateFallsEvenlyDownToTheFloor(t *testing.T) {
	for cost, want := range map[time.Duration]float64{50 * ms: 18, 64 * ms: 15} {
		var m machine
		m.run(time.Minute, 25, steady(cost))
		o := m.run(time.Minute, 25, steady(cost))
		require.InDelta(t, want, o.rate, 0.1)
		require.Equal(t, 80*ms, o.widestStep, "never two frames in a row")
		require.Less(t, o.longestWait, 100*ms)
		require.Zero(t, o.overloadedShare)
	}
}

func TestASlightOverloadWaitsBeforeItSheds(t *testing.T) {
	var m machine
	require.InDelta(t, 25, m.run(2*time.Second, 25, steady(44*ms)).rate, 0.001)
	o := m.run(time.Minute, 25, steady(44*ms))
	require.InDelta(t, 22.7, o.rate, 0.2)
	require.Equal(t, 80*ms, o.widestStep, "never two frames in a row")
	require.Less(t, o.longestWait, 450*ms)
}

func TestBelowTheFloorIsReportedAndRecovers(t *testing.T) {
	var m machine
	m.run(10*time.Second, 25, steady(20*ms))
	m.run(5*time.Second, 25, steady(120*ms))
	require.True(t, m.pacer.Overloaded())
	m.run(20*time.Second, 25, steady(120*ms))
	o := m.run(time.Minute, 25, steady(120*ms))
	require.InDelta(t, 1, o.overloadedShare, 1e-6)
	require.Less(t, o.longestWait, 200*ms)

	m.run(8*time.Second, 25, steady(20*ms))
	require.False(t, m.pacer.Overloaded())
	require.InDelta(t, 25, m.run(time.Minute, 25, steady(20*ms)).rate, 0.001)
}

func TestFramesThatAllComeLateAreOverload(t *testing.T) {
	var pacer Pacer
	for frame := range 50 {
		require.Equal(t, Stale, pacer.Next(time.Duration(frame)*40*ms, 2*time.Second))
	}
	require.True(t, pacer.Overloaded())
}

func TestNoBacklogWhateverTheCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m machine
		rate := rapid.SampledFrom([]float64{15, 25, 29.97, 50}).Draw(t, "rate")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for _, mean := range rapid.SliceOfN(rapid.IntRange(1, 200), 1, 4).Draw(t, "means") {
			o := m.run(30*time.Second, rate, func(int) time.Duration {
				return time.Duration(min(random.ExpFloat64(), 4) * float64(mean) * float64(ms))
			})
			require.LessOrEqual(t, o.longestWait, LongestWait)
			require.Greater(t, o.rate, 0.6*min(15, 1000/float64(mean)), "it stays live")
		}
	})
}

func TestOtherWorkIsShedInOrderBeforeAnyFrame(t *testing.T) {
	var m machine
	var steps []pb.Shed
	play := func(cost time.Duration) (read bool) {
		read = m.run(40*ms, 25, steady(cost)).rate > 0
		steps = slices.Compact(append(steps, m.pacer.Shed()))
		return read
	}
	for play(44 * ms) {
		require.Less(t, m.arrival, time.Minute)
	}
	require.Equal(t, []pb.Shed{pb.Shed_SHED_UNSPECIFIED, pb.Shed_SHED_DESCRIPTIONS, pb.Shed_SHED_TEXT, pb.Shed_SHED_PARTIALS}, steps)

	steps = nil
	for range 150 {
		play(10 * ms)
	}
	require.Equal(t, []pb.Shed{pb.Shed_SHED_PARTIALS, pb.Shed_SHED_TEXT, pb.Shed_SHED_DESCRIPTIONS, pb.Shed_SHED_UNSPECIFIED}, steps)
}
