package sources

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

// repeated has the parameter sets sent with each keyframe. ffmpeg puts them only in the SDP.
const repeated = " -bsf:v dump_extra"

// numbered makes each frame brighter than the one before.
func numbered(t *testing.T, arguments string) rtsptest.Feed {
	t.Helper()
	return rtsptest.Encode(t, strings.Fields("-f lavfi -i color=s=160x120:r=25,geq=20+4*N:128:128 -pix_fmt yuv420p -g 10 -sc_threshold 0 -t 2 "+arguments)...)
}

func TestBFramesComeOutInDisplayOrder(t *testing.T) {
	t.Parallel()
	got := serve(t, numbered(t, reordered), rtsptest.Options{}).take(t, 40, 0)
	require.Equal(t, "H.264, transcoded to H.264 because it has B-frames", got.video)
	for n, frame := range decode(t, got.videos) {
		require.InDelta(t, 20+4*n, frame.luma, 2)
	}
}

func TestReorderingThatTheSPSDoesNotAdmitIsTranscoded(t *testing.T) {
	t.Parallel()
	feed := encode(t, "-t 1 "+plain)
	for i, p := range feed.Packets {
		if p.At.Round(frameTime) == frameTime {
			feed.Packets[i].Timestamp += feed.Ticks(0, 3*frameTime/2)
		}
	}
	serve(t, feed, rtsptest.Options{}).reason(t, "because it has B-frames")
}

func TestParameterSetsAreFoundWhereverTheyAre(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ encoding, from, to string }{
		"only in the SDP":           {plain, "^$", ""},
		"only in the stream":        {plain + repeated, "sprop-parameter-sets", "x"},
		"not base64 in the SDP":     {plain + repeated, "sprop-parameter-sets=", "${0}!"},
		"a broken SPS in the SDP":   {plain + repeated, "(sprop-parameter-sets=)[^,]*", "${1}Z2QA"},
		"a broken PPS in the SDP":   {plain + repeated, "(sprop-parameter-sets=[^,]*,)[^;\r]*", "${1}aAAAAQ=="},
		"another's SPS in the SDP":  {plain + repeated, "(sprop-parameter-sets=)[^,]*", "${1}Z0LAHtkDxWhAAAADAEAAAAwDxYuS"},
		"H.265 only in the SDP":     {hevc, "^$", ""},
		"a broken H.265 in the SDP": {hevc + repeated, "(sprop-sps=)[^;\r]*", "${1}QgEB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spoil := func(sdp string) string { return regexp.MustCompile(c.from).ReplaceAllString(sdp, c.to) }
			videos := serve(t, encode(t, "-t 1.6 "+c.encoding), rtsptest.Options{SDP: spoil}).take(t, 30, 0).videos
			requirePlayable(t, videos, 160, 120)
			// A late viewer starts from any keyframe.
			late := videos[1+slices.IndexFunc(videos[1:], (*pb.Video).GetKeyframe):]
			requirePlayable(t, late, 160, 120)
			require.NotContains(t, string(late[0].Data), "\x68\x00\x00\x01")
		})
	}
}

func TestSizeAndFrameRateMayChangeMidStream(t *testing.T) {
	t.Parallel()
	for _, encodings := range [][2]string{
		{plain, plain}, {plain, reordered}, {reordered, plain}, {reordered, reordered}, {hevc, hevc},
		{"-c:v mpeg2video", "-c:v mpeg2video"}, {vp8, vp8},
	} {
		t.Run(fmt.Sprint(encodings), func(t *testing.T) {
			t.Parallel()
			feed := encode(t, "-t 1 "+encodings[0]).Then(time.Second, encode(t, "-t 1 -vf scale=256:144,setsar=1 -r 50 "+encodings[1]+repeated))
			sink := serve(t, feed, rtsptest.Options{})
			// The frames that the first transcoder holds may be lost.
			var changed []*pb.Video
			sink.await(t, func() bool {
				videos := sink.current.videos
				i := slices.IndexFunc(videos, func(v *pb.Video) bool { return v.Keyframe && spsOf(t, v).Width() == 256 })
				changed = videos[max(i, 0):]
				return i >= 0 && len(changed) >= 30
			})
			require.Equal(t, [2]int{256, 144}, decode(t, changed)[0].size)
			require.Equal(t, slices.Repeat([]time.Duration{frameTime / 2}, 29), stepsOf(changed[:30]))
		})
	}
}

func TestRTPTimeMayWrapAndJump(t *testing.T) {
	t.Parallel()
	const wrap = (1 << 32) * time.Second / 90000
	for name, jump := range map[string]time.Duration{"wrap": 0, "back": -time.Hour, "ahead": 5 * time.Second, "a pause that looks like a wrap": wrap/2 + time.Minute} {
		for _, encoding := range []string{plain, reordered} {
			t.Run(name+encoding, func(t *testing.T) {
				t.Parallel()
				feed := rtsptest.Encode(t, clapper("-t 3 -sc_threshold 0 -c:a mp2 "+encoding)...)
				for i, p := range feed.Packets {
					// Both clocks wrap after 0.2 s, and jump at the second keyframe.
					at := p.At.Round(time.Millisecond)
					if at >= 10*frameTime {
						at += jump
					}
					feed.Packets[i].Timestamp = feed.Ticks(p.Track, at-200*time.Millisecond)
				}
				got := serve(t, feed, rtsptest.Options{}).take(t, clapFrames, clapSound)
				for i, step := range stepsOf(got.videos) {
					if i != 9 || jump == 0 {
						require.Equal(t, frameTime, step, "after frame %d", i)
					}
					require.Positive(t, step)
				}
				require.Less(t, timeOf(got.videos[10])-timeOf(got.videos[9]), testkit.Patience)
				require.Equal(t, []time.Duration{timeOf(got.videos[30])}, got.flashes(t), "a time names the same frame as before")
				got.requireInStep(t)
			})
		}
	}
}

func TestFeedThatGoesSilentIsDialledAgainOnTheSameClock(t *testing.T) {
	t.Parallel()
	// The sound goes on, and the next connection's RTP time starts where the first did.
	feed := rtsptest.Encode(t, clapper("-t 20 -vf trim=end=0.4 -c:a mp2 "+plain)...)
	sink := serve(t, feed, rtsptest.Options{})
	before, reasons := sink.reason(t, "sent no video for 5s")
	require.Contains(t, reasons, "waiting for video: only sound comes")
	videos := sink.frames(t, len(before)+5)
	require.Greater(t, stepsOf(videos)[len(before)-1], time.Second)
	require.Positive(t, slices.Min(stepsOf(videos)))
}

func TestServerThatIsDownIsTriedAgain(t *testing.T) {
	t.Parallel()
	sink := record(t, "rtsp://"+feedtest.FreeAddress(t)+"/news")
	began := time.Now()
	sink.await(t, func() bool { return strings.Count(sink.reasons, "the connection was refused") >= 4 })
	require.Greater(t, time.Since(began), 4*firstRetry, "it backs off")
}

func TestKeyframeThatIsTenSecondsLateIsWaitedFor(t *testing.T) {
	t.Parallel()
	feed := encode(t, "-t 11 -g 251 -sc_threshold 0 "+plain)
	for awaited, missing := range map[string]time.Duration{"a keyframe": frameTime / 2, "video": 10*time.Second + frameTime/2} {
		t.Run(awaited, func(t *testing.T) {
			t.Parallel()
			sink := serve(t, feed.Without(func(p rtsptest.Packet) bool { return p.At < missing }), rtsptest.Options{})
			requirePlayable(t, sink.frames(t, 10), 160, 120)
			sink.reason(t, "connected, and waiting for "+awaited+"\n")
		})
	}
}

func TestBlockedUDPIsNoObstacle(t *testing.T) {
	t.Parallel()
	requirePlayable(t, serve(t, encode(t, "-t 1 "+plain), rtsptest.Options{UDP: rtsptest.BlockedUDP}).frames(t, 20), 160, 120)
}

func TestLossOverUDPRecoversAtTheNextKeyframe(t *testing.T) {
	t.Parallel()
	feed := encode(t, "-t 4 -sc_threshold 0 -slices 3 -crf 10 "+plain)
	frameOf := func(p rtsptest.Packet) int { return int(p.At.Round(frameTime) / frameTime) }
	first := slices.IndexFunc(feed.Packets, func(p rtsptest.Packet) bool { return frameOf(p) == 40 })
	top := feed.Packets[first].SequenceNumber
	// The end of frame 23 is lost, and the top of the keyframe 40.
	feed = feed.Without(func(p rtsptest.Packet) bool { return frameOf(p) == 23 && p.Marker || p.SequenceNumber == top })
	for i := 20; i+2 < len(feed.Packets); i += 7 {
		feed.Packets[i], feed.Packets[i+2] = feed.Packets[i+2], feed.Packets[i]
	}

	sink := serve(t, feed, rtsptest.Options{UDP: rtsptest.OnlyUDP})
	videos := sink.take(t, 60, 0).videos
	var gaps []time.Duration
	for i, step := range stepsOf(videos) {
		if step != frameTime {
			require.True(t, videos[i+1].Keyframe)
			gaps = append(gaps, step)
		}
	}
	require.Subset(t, gaps, []time.Duration{(30 - 22) * frameTime, (50 - 39) * frameTime})
	decode(t, videos)
}

func TestManySlicesWithAMarkerOnEachPacketGiveTheSameFrames(t *testing.T) {
	t.Parallel()
	// The picture has 80 macroblocks.
	clean := encode(t, "-t 1 -x264-params slice-max-mbs=1 "+plain)
	marked := clean
	marked.Packets = slices.Clone(clean.Packets)
	for i := range marked.Packets {
		marked.Packets[i].Marker = true
	}
	cleanSink, markedSink := serve(t, clean, rtsptest.Options{}), serve(t, marked, rtsptest.Options{})
	want, got := cleanSink.take(t, 20, 0).videos, markedSink.take(t, 20, 0).videos
	for n := range want {
		require.GreaterOrEqual(t, bytes.Count(want[n].Data, []byte{0, 0, 1}), 80)
		require.Equal(t, want[n].Data, got[n].Data)
	}
	require.Equal(t, slices.Repeat([]time.Duration{frameTime}, 19), stepsOf(got))
	require.Len(t, decode(t, got), 20)
}

func TestARedirectIsFollowedAtAnyStep(t *testing.T) {
	t.Parallel()
	const password = "sesame"
	feed := encode(t, "-t 0.4 "+plain)
	for _, step := range []string{"OPTIONS", "DESCRIBE", "SETUP", "PLAY", "REDIRECT"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			origin := rtsptest.Serve(t, feed, rtsptest.Options{Password: password})
			front := rtsptest.Serve(t, feed, rtsptest.Options{RedirectAt: step, RedirectTo: origin})
			sink := record(t, "rtsp://"+rtsptest.User+":"+password+"@"+front+"/news")
			require.True(t, sink.frames(t, 5)[0].Keyframe)
		})
	}
	t.Run("a loop is named", func(t *testing.T) {
		t.Parallel()
		serve(t, feed, rtsptest.Options{RedirectAt: "DESCRIBE"}).reason(t, "redirected more than 10 times")
	})
}
