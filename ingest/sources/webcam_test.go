package sources

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/ingest/webcam"
	"signwire/test/rtsptest"
)

// pushed returns once the source has asked for its first keyframe, with a channel for the later requests.
func pushed(t *testing.T) (*webcam.Source, *recorder, chan struct{}) {
	asked := make(chan struct{}, 1000)
	push := webcam.New(func() { asked <- struct{}{} })
	sink := play(t, push)
	<-asked
	return push, sink, asked
}

func TestPushedPacketsPlayInStep(t *testing.T) {
	t.Parallel()
	for mimeType, encoding := range map[string]string{"video/H264": plain + repeated, "video/VP8": vp8} {
		t.Run(mimeType, func(t *testing.T) {
			t.Parallel()
			feed := rtsptest.Encode(t, clapper("-t 3 -c:a libopus "+encoding)...)
			// Now and then a packet is overtaken by the next of its track.
			for i := 10; i+20 < len(feed.Packets); i += 10 {
				a := &feed.Packets[i]
				b := &feed.Packets[i+1+slices.IndexFunc(feed.Packets[i+1:], func(p rtsptest.Packet) bool { return p.Track == a.Track })]
				a.Packet, a.At, b.Packet, b.At = b.Packet, b.At, a.Packet, a.At
			}
			push, sink, _ := pushed(t)
			var sending sync.WaitGroup
			t.Cleanup(sending.Wait)
			sending.Go(func() {
				began := time.Now()
				for _, p := range feed.Packets {
					kind := []string{mimeType, "audio/opus"}[p.Track]
					if ingest.Sleep(t.Context(), time.Until(began.Add(p.Due))) {
						push.WriteSenderReport(kind, rtsptest.NTP(p.At), p.Timestamp)
						push.WriteRTP(kind, &p.Packet)
					}
				}
			})
			got := sink.take(t, clapFrames, clapSound)
			got.requireInStep(t)
			require.Equal(t, mimeType == "video/H264", requirePlayable(t, got.videos, 160, 90) == profileHigh)
		})
	}
}

func TestPushKeepsAskingForAKeyframeAndTakesPadding(t *testing.T) {
	t.Parallel()
	feed := encode(t, "-t 1 "+plain+repeated)
	push, sink, asked := pushed(t)
	<-asked
	var sequence uint16
	for _, p := range feed.Packets {
		p.SequenceNumber, sequence = sequence, sequence+1
		push.WriteRTP("video/h264", &p.Packet)
		if p.Marker {
			push.WriteRTP("video/h264", &rtp.Packet{Header: rtp.Header{SequenceNumber: sequence}})
			sequence++
		}
	}
	requirePlayable(t, sink.frames(t, 25), 160, 120)
}

func TestPushRefusesOtherVideo(t *testing.T) {
	t.Parallel()
	push, sink, _ := pushed(t)
	push.WriteRTP("video/AV1", &rtp.Packet{Payload: []byte{1}})
	sink.reason(t, "send H.264 or VP8")
}
