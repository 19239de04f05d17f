package whep

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/test/wheptest"
)

// air writes frames with a keyframe only at 0, and waits for each to reach a viewer.
func (s *station) air(t *testing.T, viewer *wheptest.Viewer, from, to int) {
	t.Helper()
	for number := from; number < to; number++ {
		s.Write(video(number, 3000, number == 0))
		eventually(t, func() bool { return hasReached(viewer, number) })
	}
}

func hasReached(viewer *wheptest.Viewer, number int) bool {
	frames := viewer.Frames()
	return len(frames) > 0 && frames[len(frames)-1].Timestamp == RTPTime(time.Duration(number)*frameTime)
}

func requireRising(t *testing.T, frames []wheptest.Frame) {
	t.Helper()
	for i := 1; i < len(frames); i++ {
		require.True(t, before(frames[i-1].Timestamp, frames[i].Timestamp), "frame %d", i)
	}
}

func TestLateViewerCatchesUpWithoutAKeyframeAndThenFollowsMediaTime(t *testing.T) {
	for _, network := range []string{"udp", "tcp"} {
		t.Run(network, func(t *testing.T) {
			t.Parallel()
			s := serveFor(t, 1)
			// Keyframes are 10 s apart. Small frames fit in the viewer's socket however long it takes to read them.
			for number := range 490 {
				s.Write(video(number, 50, number%250 == 0))
			}
			s.text <- []byte("hello")
			viewer := s.watch(t, wheptest.New(t, network, "captions"))
			s.Write(video(490, 50, false))
			eventually(t, func() bool { return hasReached(viewer, 490) && len(viewer.Messages()) == 1 })
			s.air(t, viewer, 491, 492)

			frames := viewer.Frames()
			require.Len(t, frames, 242)
			for i, frame := range frames[:241] {
				require.Equal(t, video(250+i, 50, false).Data, frame.AnnexB)
			}
			requireRising(t, frames)
			require.GreaterOrEqual(t, frames[0].Timestamp, RTPTime(488*frameTime), "the first frame is stamped with the present")
			require.Equal(t, "hello", viewer.Messages()[0].Text)
		})
	}
}

func TestReportsPutSoundInStepWithThePicture(t *testing.T) {
	// The video's timestamps wrap during the second case.
	for name, first := range map[string]int{"at the start": 50, "across a wrap": 1<<32/3600 - 20} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const lead = 300 * time.Millisecond
			s := serveFor(t, 1)
			for number := first - 50; number < first; number++ {
				s.Write(video(number, 50, number == first-50))
			}
			viewer := s.watch(t, wheptest.New(t, "udp"))
			for number := first; number < first+60; number++ {
				s.WriteAudio(audio(time.Duration(number)*frameTime + lead))
				s.air(t, viewer, number, number+1)
			}
			require.Equal(t, 2, strings.Count(viewer.Answer, " cname:"+streamName))
			require.Equal(t, 2, strings.Count(viewer.Answer, "a=msid:"+streamName))

			eventually(t, func() bool { return len(viewer.Audio()) == 60 })
			picture, sound := viewer.Video()[len(viewer.Video())-1], viewer.Audio()[59]
			require.Equal(t, audio(time.Duration(first+59)*frameTime+lead).Data, sound.Payload)
			eventually(t, func() bool {
				return len(wallTimes(viewer, picture, videoClock)) >= 3 && len(wallTimes(viewer, sound, audioClock)) >= 3
			})
			for _, shown := range wallTimes(viewer, picture, videoClock) {
				for _, heard := range wallTimes(viewer, sound, audioClock) {
					require.InDelta(t, lead.Seconds(), heard-shown, 0.0001)
				}
			}
		})
	}
}

// wallTimes is when a packet is due, in seconds, by each sender report of its track.
func wallTimes(viewer *wheptest.Viewer, packet *rtp.Packet, clock float64) (times []float64) {
	for _, report := range viewer.Reports() {
		if report.SSRC == packet.SSRC {
			times = append(times, float64(report.NTPTime)/(1<<32)+float64(int32(packet.Timestamp-report.RTPTime))/clock)
		}
	}
	return times
}

func TestViewerWithoutOpusGetsThePicture(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1)
	viewer := wheptest.New(t, "udp")
	viewer.Offer = strings.ReplaceAll(viewer.Offer, "opus/", "speex/")
	s.watch(t, viewer)
	s.WriteAudio(audio(0))
	s.air(t, viewer, 0, 1)
	require.Empty(t, viewer.Audio())
}

func TestFramesOfEveryShapeArriveWhole(t *testing.T) {
	for name, segments := range map[string]bool{"in runs": true, "a packet at a time": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serveFor(t, 1)
			s.server.udp.sockets[s.server.udp.listen.Addr()].segments.CompareAndSwap(true, segments)
			viewer := s.watch(t, wheptest.New(t, "udp"))
			const fragment = payloadSize - 2
			for number, sizes := range [][]int{{1}, {20, 4, 4, 5000}, {2 * fragment, 2 * fragment}, {900, 900, 900, 1000, 30}, {(burstPackets + 3) * fragment}} {
				frame := video(number, 0, true)
				frame.Data = nil
				for i, size := range sizes {
					frame.Data = append(frame.Data, video(i, size, true).Data...)
				}
				s.Write(frame)
				eventually(t, func() bool { return hasReached(viewer, number) })
				require.Equal(t, frame.Data, viewer.Frames()[number].AnnexB)
			}
		})
	}
}

func TestLostPacketsAreSentAgainAndCounted(t *testing.T) {
	t.Parallel()
	s, router := serveBehindRouter(t, 1)
	viewer := s.watch(t, router.viewer(t, "udp"))
	s.air(t, viewer, 0, 1)
	router.losing.Store(true)
	s.Write(video(1, 3000, false))
	eventually(t, func() bool { return router.lost.Load() == 3 })
	router.losing.Store(false)
	s.air(t, viewer, 2, 3)

	ssrc := viewer.Video()[0].SSRC
	neverSent := []uint16{9, 10, 40000, 65535}
	viewer.Say(t, &rtcp.TransportLayerNack{MediaSSRC: ssrc, Nacks: rtcp.NackPairsFromSequenceNumbers(append([]uint16{3, 4, 5}, neverSent...))})
	eventually(t, func() bool { return hasReached(viewer, 1) })
	require.Equal(t, video(1, 3000, false).Data, viewer.Frames()[2].AnnexB)

	report := func(lost uint32) {
		viewer.Say(t, &rtcp.ReceiverReport{Reports: []rtcp.ReceptionReport{{SSRC: ssrc, TotalLost: lost}}})
	}
	report(1<<24 - 1)
	report(3)
	eventually(t, func() bool { return s.dropped("video lost_on_network") == 3 })
	report(1 << 20)
	eventually(t, func() bool { return s.dropped("video lost_on_network") == 9 })
	require.Len(t, viewer.Video(), 9)
}

func TestViewerWhoLosesThePictureGetsItAgainBeforeTheNextKeyframe(t *testing.T) {
	t.Parallel()
	s := serveFor(t, 1)
	viewer := s.watch(t, wheptest.New(t, "udp"))
	keyframes := func() int {
		return len(slices.DeleteFunc(slices.Clone(viewer.Frames()), func(f wheptest.Frame) bool { return !bytes.Equal(f.AnnexB, video(0, 3000, true).Data) }))
	}
	s.air(t, viewer, 0, 5)
	ssrc, number := viewer.Video()[0].SSRC, 5
	// Feedback is heeded in order, so the count of a loss shows that the request before it has been seen.
	ask := func(times int) {
		viewer.Say(t, &rtcp.PictureLossIndication{MediaSSRC: ssrc}, &rtcp.ReceiverReport{Reports: []rtcp.ReceptionReport{{SSRC: ssrc, TotalLost: uint32(times)}}})
		eventually(t, func() bool { return s.dropped("video lost_on_network") == times })
		s.air(t, viewer, number, number+2)
		number += 2
	}
	ask(1)
	require.Equal(t, 2, keyframes())
	ask(2)
	require.Equal(t, 2, keyframes(), "once for each keyframe")
	require.Len(t, viewer.Frames(), 5+number)
	requireRising(t, viewer.Frames())
}
