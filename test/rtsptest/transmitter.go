package rtsptest

import (
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/format/rtph264"
	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// Transmitter is a server of H.264 and Opus whose caller sets the pace, and which keeps nothing that it has sent.
// One goroutine sends at a time. A client that is too slow loses packets.
type Transmitter struct {
	// URL is the feed's address.
	URL string

	stream         *gortsplib.ServerStream
	picture, sound *description.Media
	encoder        *rtph264.Encoder
	soundPackets   uint16
	reportDue      time.Duration
	ready, played  chan struct{}
	notePlay       func()
}

// NewTransmitter serves over TCP until the test ends.
func NewTransmitter(tb testing.TB) *Transmitter {
	tb.Helper()
	const queue = 8192
	video := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	t := &Transmitter{
		picture: &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{video}},
		sound:   &description.Media{Type: description.MediaTypeAudio, Formats: []format.Format{&format.Opus{PayloadTyp: 97, ChannelCount: 2}}},
		ready:   make(chan struct{}), played: make(chan struct{}),
	}
	t.notePlay = sync.OnceFunc(func() { close(t.played) })
	var err error
	t.encoder, err = video.CreateEncoder()
	require.NoError(tb, err)
	server := &gortsplib.Server{Handler: transmitting{t}, WriteQueueSize: queue, DisableRTCPSenderReports: true, WriteTimeout: time.Minute}
	t.URL = "rtsp://" + start(tb, server) + "/feed"
	t.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{t.picture, t.sound}}}
	require.NoError(tb, t.stream.Initialize())
	tb.Cleanup(t.stream.Close)
	close(t.ready)
	return t
}

// Played is closed when the first client asks to play.
func (t *Transmitter) Played() <-chan struct{} { return t.played }

// Picture sends the NAL units of one frame, and every five seconds of the feed both tracks' sender reports.
// RTP timestamps are zero at time zero.
func (t *Transmitter) Picture(at time.Duration, units [][]byte) {
	packets, _ := t.encoder.Encode(units) // It fails only in packetization modes that are not used here.
	for _, packet := range packets {
		packet.Timestamp = ticksOf(t.picture, at)
		_ = t.stream.WritePacketRTP(t.picture, packet)
	}
	if at >= t.reportDue {
		t.reportDue = at + 5*time.Second
		for _, media := range t.stream.Desc.Medias {
			_ = t.stream.WritePacketRTCP(media, &rtcp.SenderReport{NTPTime: NTP(at), RTPTime: ticksOf(media, at)})
		}
	}
}

// Sound sends one Opus packet.
func (t *Transmitter) Sound(at time.Duration, opus []byte) {
	t.soundPackets++
	_ = t.stream.WritePacketRTP(t.sound, &rtp.Packet{Payload: opus, Header: rtp.Header{
		Version: 2, PayloadType: t.sound.Formats[0].PayloadType(), SequenceNumber: t.soundPackets, Timestamp: ticksOf(t.sound, at),
	}})
}

func ticksOf(media *description.Media, at time.Duration) uint32 {
	return uint32(at.Microseconds() * int64(media.Formats[0].ClockRate()) / 1e6)
}

// transmitting answers every path with the one stream.
type transmitting struct{ *Transmitter }

func (t transmitting) OnDescribe(*gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-t.ready
	return &base.Response{StatusCode: base.StatusOK}, t.stream, nil
}

func (t transmitting) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-t.ready
	return &base.Response{StatusCode: base.StatusOK}, t.stream, nil
}

func (t transmitting) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	t.notePlay()
	return &base.Response{StatusCode: base.StatusOK}, nil
}
