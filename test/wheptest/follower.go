package wheptest

import (
	"testing"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
)

// Follow prepares a viewer on UDP that keeps nothing, and so can watch for hours. It hands over each packet and each
// text of the captions' data channel, from a goroutine for each of the three. [Peer.Post] starts it.
func Follow(tb testing.TB, picture, sound func(*rtp.Packet), captions func(text []byte)) *Peer {
	tb.Helper()
	p := &Peer{}
	p.open(tb, loopbackSettings(tb, "udp"))
	p.connection.OnTrack(func(track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver) {
		go keepFeedback(receiver.ReadRTCP, func([]rtcp.Packet) {})
		take := picture
		if track.Kind() == webrtc.RTPCodecTypeAudio {
			take = sound
		}
		for {
			packet, _, err := track.ReadRTP()
			if err != nil {
				return
			}
			take(packet)
		}
	})
	p.askForMedia(tb)
	channel, err := p.connection.CreateDataChannel("captions", nil)
	require.NoError(tb, err)
	channel.OnMessage(func(message webrtc.DataChannelMessage) { captions(message.Data) })
	p.makeOffer(tb)
	return p
}
