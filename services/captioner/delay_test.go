package captioner

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

func TestTheDelayLineKeepsOrderTimeAndDecodability(t *testing.T) {
	const interval = 200 * time.Millisecond
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		require.NoError(t, seed.Value.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		zero, delays := time.Unix(1_000_000, 0), rapid.SampledFrom([]time.Duration{0, time.Second, 7 * time.Second, 15 * time.Second})
		delay, keyEvery := delays.Draw(t, "delay"), rapid.SampledFrom([]int{1, 10, 50}).Draw(t, "keyframes")
		changes := rapid.MapOfN(rapid.IntRange(0, 200), delays, 0, 3).Draw(t, "changes")
		var now, lastVideo, lastAudio time.Duration = 0, -interval, -interval
		lost := 0
		line := newDelayLine(func() time.Duration { return delay }, func(d delayed) {
			at := d.came.Sub(zero)
			require.LessOrEqual(t, at, now-delay, "it is early")
			if d.audio != nil {
				require.Greater(t, at, lastAudio)
				lastAudio = at
				return
			}
			require.True(t, at == lastVideo+interval || at > lastVideo && d.video.Keyframe, "%v cannot follow %v", at, lastVideo)
			lastVideo = at
		}, func(delayed) { lost++ })

		for n := range 300 {
			if changed, found := changes[n]; found {
				delay = changed
			}
			now = time.Duration(n) * interval
			header, came := &pb.Header{MediaTime: durationpb.New(now)}, zero.Add(now)
			line.add(delayed{came: came, video: &pb.Video{Header: header, Keyframe: n%keyEvery == 0, Data: []byte{1}}}, came)
			line.add(delayed{came: came, audio: &pb.Audio{Header: header, Data: []byte{1}}}, came)
			require.GreaterOrEqual(t, lastVideo, now-delay-interval+1, "it is late")
			require.Equal(t, max(lastAudio, -interval), max(lastVideo, -interval), "sound and picture are in step")
			clock, _ := line.clock(came)
			require.Equal(t, now, clock.Live)
			require.LessOrEqual(t, clock.Air, lastVideo+interval-1, "the captions are ahead of the picture")
		}
		require.Len(t, line.waiting, line.bytes)
		require.True(t, lost == 0 || len(changes) > 0)
	})
}

func TestTheDelayLineIsBoundedAndForgetsALostClock(t *testing.T) {
	now, lost := time.Unix(1_000_000, 0), 0
	line := newDelayLine(func() time.Duration { return time.Second }, func(delayed) {}, func(delayed) { lost++ })
	data := make([]byte, delayLineBytes/64)
	frame := func(at time.Duration, keyframe bool) {
		line.add(delayed{came: now, video: &pb.Video{Header: &pb.Header{MediaTime: durationpb.New(at)}, Data: data, Keyframe: keyframe}}, now)
	}
	for range 65 {
		frame(time.Hour, true)
	}
	require.Equal(t, 1, lost)
	now = now.Add(time.Second)
	line.release(now)
	frame(time.Hour, false)
	require.Equal(t, 2, lost, "it cannot be decoded")

	clock, _ := line.clock(now.Add(longestStall + time.Minute))
	require.Equal(t, time.Hour+time.Minute, clock.Air, "sentences still expire while the feed is down")

	frame(time.Hour, true)
	frame(0, true)
	require.Len(t, line.waiting, 1)
	clock, _ = line.clock(now)
	require.Equal(t, -time.Second, clock.Air)
}
