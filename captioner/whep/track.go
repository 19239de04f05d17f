package whep

import (
	"slices"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/webrtc/v3"
)

const (
	// Both tracks have this stream id and CNAME, which tells a player to keep them in step.
	streamName = "signwire"
	// What can be sent again: over 4 MB, and well within half the range of sequence numbers, as SRTP needs.
	resendablePackets = 4096
	resendableFrames  = 512
	// NTP counts from 1900.
	ntpToUnix = 2_208_988_800
)

// track numbers one viewer's packets of picture or of sound.
type track struct {
	local  *webrtc.TrackLocalStaticRTP
	sender *webrtc.RTPSender
	ssrc   uint32
	clock  int64

	// The packets and bytes so far, which both wrap. The first also numbers the next packet.
	packets, bytes uint32
	begun          bool
	// The frames' payloads are shared, where pion's resender would keep a copy for each viewer.
	history []sentFrame
	// Each packet earns the right to one repeat, so requests can at most double what a viewer is sent.
	repeats int
}

type sentFrame struct {
	payloads  [][]byte
	timestamp uint32
	first     uint32
}

func addTrack(peer *webrtc.PeerConnection, codec webrtc.RTPCodecCapability, kind string) (*track, error) {
	local, err := webrtc.NewTrackLocalStaticRTP(codec, kind, streamName)
	if err != nil {
		return nil, err
	}
	sender, err := peer.AddTrack(local)
	if err != nil {
		return nil, err
	}
	return &track{local: local, sender: sender, ssrc: uint32(sender.GetParameters().Encodings[0].SSRC), clock: int64(codec.ClockRate)}, nil
}

func (t *track) send(next *sample, timestamp uint32) {
	frame := sentFrame{payloads: next.payloads(), timestamp: timestamp, first: t.packets}
	for i, payload := range frame.payloads {
		t.write(frame, i)
		t.packets, t.bytes, t.begun = t.packets+1, t.bytes+uint32(len(payload)), true
	}
	if next.audio {
		return
	}
	t.repeats = min(t.repeats+len(frame.payloads), resendablePackets)
	t.history = append(t.history, frame)
	for len(t.history) > resendableFrames || len(t.history) > 1 && t.packets-t.history[1].first >= resendablePackets {
		t.history[0], t.history = sentFrame{}, t.history[1:]
	}
}

// write must always make the same packet for a sequence number, because SRTP derives its nonce from that.
func (t *track) write(frame sentFrame, i int) {
	header := rtp.Header{
		Version: 2, SequenceNumber: uint16(frame.first + uint32(i)), Timestamp: frame.timestamp,
		Marker: t.clock == videoClock && i == len(frame.payloads)-1,
	}
	_ = t.local.WriteRTP(&rtp.Packet{Header: header, Payload: frame.payloads[i]}) // It fails only as the session ends.
}

// resend ignores a packet that is too old, or was never sent.
func (t *track) resend(sequence uint16) {
	age := uint32(uint16(t.packets) - sequence)
	if age == 0 || age > resendablePackets || t.repeats == 0 {
		return
	}
	for _, frame := range slices.Backward(t.history) {
		if frameAge := t.packets - frame.first; frameAge >= age {
			t.repeats--
			t.write(frame, int(frameAge-age))
			return
		}
	}
}

// report ties a media time to the clock that a viewer's tracks share, on which media time was zero at origin.
func (t *track) report(origin time.Time, media time.Duration) []rtcp.Packet {
	at := origin.Add(media)
	ntp := uint64(at.Unix()+ntpToUnix)<<32 | uint64(at.Nanosecond())<<32/uint64(time.Second)
	return []rtcp.Packet{
		&rtcp.SenderReport{SSRC: t.ssrc, NTPTime: ntp, RTPTime: ticks(media, t.clock), PacketCount: t.packets, OctetCount: t.bytes},
		rtcp.NewCNAMESourceDescription(t.ssrc, streamName),
	}
}
