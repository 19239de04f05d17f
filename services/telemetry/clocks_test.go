package telemetry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASkewIsWithinItsDoubtHoweverUnevenTheNetwork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var clocks Clocks
		require.Nil(t, clocks.Skew("far").GetAhead())
		ahead := rapid.SampledFrom([]time.Duration{0, 3 * ms, -250 * ms, time.Hour}).Draw(t, "ahead")
		now, quickest := time.Unix(1_800_000_000, 0), time.Hour
		for range rapid.IntRange(1, samplesKept).Draw(t, "calls") {
			there, back := time.Duration(rapid.IntRange(1, 2e9).Draw(t, "there")), time.Duration(rapid.IntRange(1, 2e9).Draw(t, "back"))
			clocks.Note("far", now, now.Add(there+ahead), now.Add(there+back))
			now, quickest = now.Add(5*time.Second), min(quickest, there+back)
		}
		skew := clocks.Skew("far")
		require.LessOrEqual(t, (skew.GetAhead().AsDuration() - ahead).Abs(), skew.GetDoubt().AsDuration())
		require.LessOrEqual(t, skew.GetDoubt().AsDuration(), quickest)
		if ahead == 0 {
			require.Zero(t, skew.GetAhead().AsDuration())
		}
	})
}

func TestAClockThatIsSetIsBelievedAtOnceAndOneThatIsGoneIsForgotten(t *testing.T) {
	var clocks Clocks
	now := time.Unix(1_800_000_000, 0)
	for _, ahead := range []time.Duration{5 * time.Second, 5 * time.Second, -time.Second} {
		clocks.Note("far", now, now.Add(ms+ahead), now.Add(2*ms))
		require.Equal(t, ahead, clocks.Skew("far").GetAhead().AsDuration())
	}
	now = now.Add(2 * clockLife)
	clocks.Note("new", now, now, now)
	require.Nil(t, clocks.Skew("far").GetAhead())
}
