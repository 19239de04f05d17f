package wheptest

import (
	"sync"
	"testing"

	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
)

// Camera publishes over WHIP whatever packets are written to its tracks.
type Camera struct {
	Peer
	Video, Audio *webrtc.TrackLocalStaticRTP
	VideoSSRC    uint32

	mutex    sync.Mutex
	feedback []rtcp.Packet
}

// NewCamera prepares a camera on "udp" or "tcp" that offers Opus and one video codec, such as "video/H264".
func NewCamera(tb testing.TB, network, videoType string) *Camera {
	tb.Helper()
	c := &Camera{}
	c.open(tb, loopbackSettings(tb, network))
	var sender *webrtc.RTPSender
	c.Video, sender = c.addTrack(tb, videoType)
	c.Audio, _ = c.addTrack(tb, webrtc.MimeTypeOpus)
	c.VideoSSRC = uint32(sender.GetParameters().Encodings[0].SSRC)
	go keepFeedback(sender.ReadRTCP, func(packets []rtcp.Packet) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.feedback = append(c.feedback, packets...)
	})
	c.makeOffer(tb)
	return c
}

func (c *Camera) addTrack(tb testing.TB, mimeType string) (*webrtc.TrackLocalStaticRTP, *webrtc.RTPSender) {
	tb.Helper()
	track, err := webrtc.NewTrackLocalStaticRTP(webrtc.RTPCodecCapability{MimeType: mimeType}, mimeType[:len("video")], "camera")
	require.NoError(tb, err)
	transceiver, err := c.connection.AddTransceiverFromTrack(track, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionSendonly})
	require.NoError(tb, err)
	var codecs []webrtc.RTPCodecParameters
	for _, codec := range transceiver.Sender().GetParameters().Codecs {
		if codec.MimeType == mimeType {
			codec.RTCPFeedback = []webrtc.RTCPFeedback{{Type: webrtc.TypeRTCPFBNACK}, {Type: webrtc.TypeRTCPFBNACK, Parameter: "pli"}}
			codecs = append(codecs, codec)
		}
	}
	require.NoError(tb, transceiver.SetCodecPreferences(codecs))
	return track, transceiver.Sender()
}

// Publish posts the offer to a WHIP address, which must accept it.
func (c *Camera) Publish(tb testing.TB, endpoint string) *Camera {
	tb.Helper()
	c.join(tb, endpoint)
	return c
}

// Feedback returns what the server has said of the video so far.
func (c *Camera) Feedback() []rtcp.Packet { return locked(&c.mutex, &c.feedback) }
