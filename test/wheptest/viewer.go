package wheptest

import (
	"sync"
	"testing"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v3"
	"github.com/stretchr/testify/require"
)

// Frame is a picture that arrived.
type Frame struct {
	Timestamp uint32
	AnnexB    []byte
	Arrived   time.Time
}

// Message is a text that arrived on a data channel.
type Message struct {
	Text    string
	Arrived time.Time
}

// Viewer keeps all that it receives until the test ends. It asks for no lost packet by itself.
type Viewer struct {
	Peer
	channels map[string]*webrtc.DataChannel

	mutex        sync.Mutex
	frames       []Frame
	video, audio []*rtp.Packet
	reports      []*rtcp.SenderReport
	messages     []Message
}

// New prepares a viewer on "udp" or "tcp", with a data channel for each label.
func New(tb testing.TB, network string, labels ...string) *Viewer {
	tb.Helper()
	v := &Viewer{channels: map[string]*webrtc.DataChannel{}}
	v.open(tb, loopbackSettings(tb, network))
	v.connection.OnTrack(func(track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver) {
		go keepFeedback(receiver.ReadRTCP, v.keepReports)
		v.receive(track)
	})
	v.askForMedia(tb)
	for _, label := range labels {
		channel, err := v.connection.CreateDataChannel(label, nil)
		require.NoError(tb, err)
		v.channels[label] = channel
		channel.OnMessage(func(message webrtc.DataChannelMessage) {
			v.mutex.Lock()
			defer v.mutex.Unlock()
			v.messages = append(v.messages, Message{Text: string(message.Data), Arrived: time.Now()})
		})
	}
	v.makeOffer(tb)
	return v
}

// Watch posts the offer to a WHEP address, which must accept it.
func (v *Viewer) Watch(tb testing.TB, endpoint string) *Viewer {
	tb.Helper()
	v.join(tb, endpoint)
	return v
}

// Send sends text on the data channel with a label. It fails until that is open.
func (v *Viewer) Send(label, text string) error { return v.channels[label].SendText(text) }

func (v *Viewer) receive(track *webrtc.TrackRemote) {
	var joiner codecs.H264Packet
	var annexB []byte
	for {
		packet, _, err := track.ReadRTP()
		if err != nil {
			return
		}
		v.mutex.Lock()
		if track.Kind() == webrtc.RTPCodecTypeAudio {
			v.audio = append(v.audio, packet)
		} else {
			v.video = append(v.video, packet)
			units, _ := joiner.Unmarshal(packet.Payload)
			annexB = append(annexB, units...)
			if packet.Marker {
				v.frames, annexB = append(v.frames, Frame{Timestamp: packet.Timestamp, AnnexB: annexB, Arrived: time.Now()}), nil
			}
		}
		v.mutex.Unlock()
	}
}

func (v *Viewer) keepReports(packets []rtcp.Packet) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, packet := range packets {
		if report, found := packet.(*rtcp.SenderReport); found {
			v.reports = append(v.reports, report)
		}
	}
}

// Frames returns the pictures so far.
func (v *Viewer) Frames() []Frame { return locked(&v.mutex, &v.frames) }

// Video returns the packets of the pictures so far, in the order of their arrival.
func (v *Viewer) Video() []*rtp.Packet { return locked(&v.mutex, &v.video) }

// Audio returns the packets of sound so far.
func (v *Viewer) Audio() []*rtp.Packet { return locked(&v.mutex, &v.audio) }

// Reports returns the sender reports so far, of both tracks.
func (v *Viewer) Reports() []*rtcp.SenderReport { return locked(&v.mutex, &v.reports) }

// Messages returns the texts so far, from all data channels.
func (v *Viewer) Messages() []Message { return locked(&v.mutex, &v.messages) }

func locked[T any](mutex *sync.Mutex, value *T) T {
	mutex.Lock()
	defer mutex.Unlock()
	return *value
}
