package rtsp

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/sdp"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
	"signwire/ingest/rtpmedia"
)

func FuzzParseAddress(f *testing.F) {
	f.Add("me", "pass%40word", "encoder.example:8554/news?a=1")
	f.Add("me", "1/2?3#", "[fe80::1%25eth0]/news")
	f.Fuzz(func(t *testing.T, user, password, rest string) {
		const mark = "hunter2"
		address, err := parseAddress("rtsp://" + user + ":" + mark + password + mark + "@" + rest)
		if err != nil {
			require.NotContains(t, err.Error(), mark)
		} else if !strings.Contains(user+rest, mark) {
			require.NotContains(t, address.String(), mark)
		}
	})
}

// FuzzTrack gives a receiver whatever format an SDP offers, and then packets of it.
func FuzzTrack(f *testing.F) {
	for _, seed := range [][3]string{
		{"H264/90000", "packetization-mode=1", "\x7c\x85ab|\x7c\x45cd|\x78\x00\x02\x67\x42"},
		{"H265/90000", "", "\x62\x01\x93ab|\x62\x01\x53cd"},
		{"AV1/90000", "", "\x10\x30ab|\x10\x30cd"},
		{"VP8/90000", "", "\x10abcd|\x00abcd"},
		{"VP9/90000", "", "\x0cabcd|\x0cabcd"},
		{"MP4V-ES/90000", "", "\x00\x00\x01\xb6|ab"},
		{"mpeg4-generic/48000/2", "mode=AAC-hbr;sizelength=13;indexlength=3;indexdeltalength=3;config=1190", "\x00\x10\x00\x10ab|\x00\x10\x00\x10ab"},
		{"MP4A-LATM/48000/2", "cpresent=0;config=400023203fc0", "\x02ab|\x02ab"},
		{"MP4A-LATM/48000/2", "cpresent=1", "\x02ab"},
		{"AC3/48000/2", "", "\x00\x01\x0b\x77\x00\x00\x00"},
		{"L16/44100/2", "", "abcd|abcd"},
		{"opus/48000/2", "", "\xfcab|\xfcab"},
	} {
		f.Add(uint8(96), seed[0], seed[1], []byte(seed[2]))
	}
	for _, static := range []uint8{0, 8, 9, 14, 26, 32, 33} {
		f.Add(static, "", "", []byte("\x00\x00\x00\x00\x01\x32\x02\x02ab|\x00\x00\x00\x00\xff\xfb\x14\x64"))
	}
	f.Fuzz(func(t *testing.T, payloadType uint8, rtpMap, parameters string, payloads []byte) {
		for _, kind := range []string{"video", "audio"} {
			response := base.Response{Body: fmt.Appendf(nil,
				"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=%s 0 RTP/AVP %[2]d\r\na=rtpmap:%[2]d %s\r\na=fmtp:%[2]d %[4]s\r\n", kind, payloadType, rtpMap, parameters)}
			mendDescription(&response)
			var text sdp.SessionDescription
			var session description.Session
			if text.Unmarshal(response.Body) != nil || session.Unmarshal(&text) != nil {
				continue
			}
			video := rtpmedia.Payload{Frame: media.Frame{Codec: media.H264}, ClockRate: 90000}
			if chosen, _, err := chooseVideo(&session, 0); err == nil {
				video = chosen.payload
			}
			receiver := rtpmedia.NewReceiver(video, 0, func(frame media.Frame) { require.NotEmpty(t, frame.Codec) })
			sound, readable := soundPayload(session.Medias[0].Formats[0])
			if !readable {
				sound = rtpmedia.Payload{Frame: media.Frame{Codec: media.Opus, Sound: true}, ClockRate: 48000, Start: rtpmedia.Whole}
			}
			receiver.SetSound(sound)
			for i, payload := range bytes.Split(payloads, []byte("|")) {
				packet := &rtp.Packet{Header: rtp.Header{SequenceNumber: uint16(i), Timestamp: uint32(i/2) * 3000, Marker: i%2 == 1}, Payload: payload}
				receiver.Video(packet, time.Unix(int64(i), 0))
				receiver.Sound(packet, time.Unix(int64(i), 0))
				receiver.Report(i%2 == 0, uint64(len(payload))<<56, packet.Timestamp)
			}
		}
	})
}

func FuzzMendDescription(f *testing.F) {
	f.Add("v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 sprop-parameter-sets=!,!\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		response := base.Response{Body: []byte(text)}
		mendDescription(&response)
		require.Equal(t, text == "", len(response.Body) == 0)
	})
}
