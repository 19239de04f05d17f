package transcode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"time"

	"signwire/ingest/media"
)

// Element ids from RFC 8794 and RFC 9559. Matroska is the simplest container in which ffmpeg takes any sound with its times.
const (
	ebmlHeader   = "\x1a\x45\xdf\xa3"
	ebmlDocType  = "\x42\x82"
	mkvSegment   = "\x18\x53\x80\x67"
	mkvInfo      = "\x15\x49\xa9\x66"
	mkvScale     = "\x2a\xd7\xb1"
	mkvTracks    = "\x16\x54\xae\x6b"
	mkvTrack     = "\xae"
	mkvNumber    = "\xd7"
	mkvType      = "\x83"
	mkvCodec     = "\x86"
	mkvPrivate   = "\x63\xa2"
	mkvAudio     = "\xe1"
	mkvRate      = "\xb5"
	mkvChannels  = "\x9f"
	mkvCluster   = "\x1f\x43\xb6\x75"
	mkvTimestamp = "\xe7"
	mkvBlock     = "\xa3"

	unknownSize = "\xff"
	audioType   = 2
)

// matroskaHeader opens an endless stream of one track, timed in milliseconds. The codec is named on the command
// line, and one whose frames state a rate and channels overrides those given here.
func matroskaHeader(first media.Frame) []byte {
	codec := "A_NAMED_ELSEWHERE"
	if len(first.Parameters) > 0 {
		codec = "A_AAC" // Under any other name ffmpeg would look for ADTS headers, which AAC in RTP lacks.
	}
	track := [][]byte{
		number(mkvNumber, 1), number(mkvType, audioType), element(mkvCodec, []byte(codec)),
		element(mkvAudio,
			number(mkvRate, math.Float64bits(float64(cmp.Or(first.SampleRate, 48000)))),
			number(mkvChannels, uint64(cmp.Or(first.Channels, 2)))),
	}
	if len(first.Parameters) > 0 {
		track = append(track, element(mkvPrivate, first.Parameters...))
	}
	return bytes.Join([][]byte{
		element(ebmlHeader, element(ebmlDocType, []byte("matroska"))),
		[]byte(mkvSegment + unknownSize),
		element(mkvInfo, number(mkvScale, uint64(time.Millisecond))),
		element(mkvTracks, element(mkvTrack, track...)),
	}, nil)
}

// matroskaCluster laces frames that follow on from one time. ffmpeg finds the later ones' times by decoding.
func matroskaCluster(frames [][]byte, at time.Duration) []byte {
	const maxLaced = 256
	frames = frames[:min(len(frames), maxLaced)]
	header := []byte{0x81, 0, 0, 0x82, byte(len(frames) - 1)} // track 1, at the cluster's time, a keyframe with Xiph lacing
	for _, frame := range frames[:len(frames)-1] {
		header = append(append(header, bytes.Repeat([]byte{255}, len(frame)/255)...), byte(len(frame)%255))
	}
	return element(mkvCluster,
		number(mkvTimestamp, uint64(at.Round(time.Millisecond).Milliseconds())), element(mkvBlock, header, bytes.Join(frames, nil)))
}

// element writes every size in eight bytes.
func element(id string, parts ...[]byte) []byte {
	body := bytes.Join(parts, nil)
	return append(binary.BigEndian.AppendUint64([]byte(id), 1<<56|uint64(len(body))), body...)
}

func number(id string, value uint64) []byte {
	return element(id, binary.BigEndian.AppendUint64(nil, value))
}
