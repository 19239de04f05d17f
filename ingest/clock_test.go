package ingest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestClock(t *testing.T) {
	const ms = time.Millisecond
	start := time.Unix(1_000_000, 0)
	clock := NewClock(time.Time{})
	for _, step := range []struct {
		why                 string
		source, wall, media time.Duration
	}{
		{"starts at zero", 500 * ms, 0, 0},
		{"follows the source through jitter", 540 * ms, 70 * ms, 40 * ms},
		{"and through a stall", 580 * ms, 3000 * ms, 80 * ms},
		{"after which a frame that came early is shown", 620 * ms, 100 * ms, 120 * ms},
		{"a jump back goes to the wall clock", 0, 3040 * ms, 3040 * ms},
		{"as does a jump ahead", time.Hour, 3080 * ms, 3080 * ms},
		{"a pause of both is a gap", time.Hour + 5000*ms, 8080 * ms, 8080 * ms},
		{"as is a long pause of the source alone", time.Hour + 5040*ms, time.Minute, time.Minute},
	} {
		require.Equal(t, step.media, clock.Time(step.source, start.Add(step.wall)), step.why)
	}
	clock.Restart()
	require.Equal(t, 62*time.Second, clock.Time(time.Hour+5080*ms, start.Add(62*time.Second)), "an outage is a gap")
}

func TestMediaTimeOnlyMovesForwardAcrossOwners(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clock, wall, source, last := NewClock(time.Time{}), time.Unix(1_000_000, 0), time.Duration(0), time.Duration(-1)
		for range 50 {
			wall = wall.Add(time.Duration(rapid.IntRange(0, 200).Draw(t, "wait")) * time.Millisecond)
			source += time.Duration(rapid.IntRange(-2000, 2000).Draw(t, "step")) * time.Millisecond
			if rapid.IntRange(0, 9).Draw(t, "handover") == 0 {
				clock, wall = NewClock(clock.Origin()), wall.Add(time.Millisecond)
			}
			media := clock.Time(source, wall)
			require.Greater(t, media, last)
			last = media
		}
	})
}
