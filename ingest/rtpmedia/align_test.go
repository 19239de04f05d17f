package rtpmedia

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
)

func TestAlignerPrefersReportsThatCanBeTrue(t *testing.T) {
	const ms, second = time.Millisecond, 1 << 32
	start := time.Unix(1_000_000, 0)
	var a aligner
	// The sound's clock reads an hour more than the picture's, and the sound takes 200 ms longer to come.
	play := func(at, jitter time.Duration) time.Duration {
		a.video.observe(media.Frame{Time: at, Arrived: start.Add(at)})
		placed, ok := a.place(media.Frame{Time: time.Hour + at, Arrived: start.Add(at + 200*ms + jitter)})
		require.True(t, ok)
		return placed - at
	}
	_, ok := new(aligner).place(media.Frame{Arrived: start})
	require.False(t, ok, "there is no picture yet")
	require.Equal(t, 200*ms, play(0, 0), "without reports, what comes together belongs together")
	require.Equal(t, 200*ms, play(6000*ms, 500*ms), "a late packet moves nothing")

	a.video.report(100*second, 7*time.Second)
	a.sound.report(101*second, time.Hour+8*time.Second)
	require.Zero(t, play(8000*ms, 0))
	a.sound.report(500*second, time.Hour+9*time.Second)
	require.Equal(t, 200*ms, play(9000*ms, 0), "this sender's tracks have different wall clocks")
}
