package whep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v3"
)

const (
	videoClock = 90000
	audioClock = 48000

	sendOnly    = "sendonly"
	receiveOnly = "recvonly"
	// A player needs three: picture, sound and data.
	maxSections = 8
)

var errBadOffer = errors.New("the offer cannot be used")

// offer is a peer's SDP, made safe for pion.
type offer struct {
	sdp string
	// The sections that go in the peer's direction.
	video, audio []*sdp.MediaDescription
	// Its lines that name the ICE username and password.
	credentials []string
	muxOnly     bool
}

// parseOffer takes the offer of a peer who is to send only, or to receive only.
func parseOffer(text, direction string) (offer, error) {
	var description sdp.SessionDescription
	if description.UnmarshalString(text) != nil || len(description.MediaDescriptions) == 0 {
		// The parser's error can quote the offer's password.
		return offer{}, fmt.Errorf("%w: it is not SDP with a media section", errBadOffer)
	}
	if len(description.MediaDescriptions) > maxSections {
		return offer{}, fmt.Errorf("%w: it has more than %d media sections", errBadOffer, maxSections)
	}
	o := offer{credentials: iceCredentials(text), muxOnly: strings.Contains(text, "a=rtcp-mux-only")}
	for _, media := range description.MediaDescriptions {
		// The peer's own checks show where it is. Without candidates, nothing can be sent to an address that it merely names.
		media.Attributes = slices.DeleteFunc(media.Attributes, sdp.Attribute.IsICECandidate)
		kind := media.MediaName.Media
		if kind != "video" && kind != "audio" {
			continue
		}
		// pion would answer sendrecv in kind, which neither protocol allows.
		offered, granted := directionOf(slices.Concat(media.Attributes, description.Attributes)), direction
		switch _, bundled := media.Attribute("bundle-only"); {
		case offered != direction && offered != "sendrecv", media.MediaName.Port.Value == 0 && !bundled:
			granted = "inactive"
		case kind == "video":
			o.video = append(o.video, media)
		default:
			o.audio = append(o.audio, media)
		}
		media.Attributes = append(slices.DeleteFunc(media.Attributes, isDirection), sdp.NewPropertyAttribute(granted))
	}
	safe, err := description.Marshal()
	o.sdp = string(safe)
	return o, err
}

func isDirection(attribute sdp.Attribute) bool {
	return slices.Contains([]string{"sendrecv", sendOnly, receiveOnly, "inactive"}, attribute.Key)
}

func directionOf(attributes []sdp.Attribute) string {
	if i := slices.IndexFunc(attributes, isDirection); i >= 0 {
		return attributes[i].Key
	}
	return "sendrecv"
}

// holds reports whether the first of the sections, which is the one that pion negotiates by, lists a codec.
func holds(sections []*sdp.MediaDescription, mimeType string) bool {
	_, name, _ := strings.Cut(strings.ToUpper(mimeType), "/")
	return len(sections) > 0 && slices.ContainsFunc(sections[0].Attributes, func(a sdp.Attribute) bool {
		format, codec, _ := strings.Cut(strings.ToUpper(a.Value), " ")
		return a.Key == "rtpmap" && strings.HasPrefix(codec, name+"/") && slices.Contains(sections[0].MediaName.Formats, format)
	})
}

func iceCredentials(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "a=ice-ufrag:") || strings.HasPrefix(line, "a=ice-pwd:") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// isFragment reports whether every line of a trickled fragment has the form of an SDP line.
func isFragment(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && (len(line) < 2 || line[0] < 'a' || line[0] > 'z' || line[1] != '=') {
			return false
		}
	}
	return true
}

// mediaEngine knows Opus and one video codec. pion keeps in it what an offer negotiated, so each session needs its own.
func mediaEngine(videoType string) (*webrtc.MediaEngine, error) {
	videos := []webrtc.RTPCodecCapability{{MimeType: videoType, ClockRate: videoClock}}
	if videoType == webrtc.MimeTypeH264 {
		// Browsers decode High whichever of these they name.
		videos = []webrtc.RTPCodecCapability{h264("42e01f"), h264("42001f"), h264("4d001f"), h264("64001f"), h264("640c1f")}
	}
	media := new(webrtc.MediaEngine)
	err := media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus(), PayloadType: 111}, webrtc.RTPCodecTypeAudio)
	for i, video := range videos {
		video.RTCPFeedback = []webrtc.RTCPFeedback{{Type: webrtc.TypeRTCPFBNACK}, {Type: webrtc.TypeRTCPFBNACK, Parameter: "pli"}}
		codec := webrtc.RTPCodecParameters{RTPCodecCapability: video, PayloadType: webrtc.PayloadType(96 + i)}
		err = errors.Join(err, media.RegisterCodec(codec, webrtc.RTPCodecTypeVideo))
	}
	return media, err
}

func h264(profile string) webrtc.RTPCodecCapability {
	return webrtc.RTPCodecCapability{
		MimeType: webrtc.MimeTypeH264, ClockRate: videoClock,
		SDPFmtpLine: "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=" + profile,
	}
}

func opus() webrtc.RTPCodecCapability {
	return webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: audioClock, Channels: 2}
}
