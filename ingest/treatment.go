package ingest

import (
	"cmp"
	"strings"

	"signwire/ingest/rtsp"
)

// The tracks that a [Sink] is told about.
const (
	videoTrack = "video"
	soundTrack = "sound"
)

// Why video cannot pass untouched.
const (
	otherCodec     = "not every browser plays it"
	otherProfile   = "it is not plain 8-bit 4:2:0 in the Baseline, Main or High profile"
	interlaced     = "it is interlaced"
	oblongPixels   = "its pixels are not square"
	bFrames        = "it has B-frames"
	recoveryPoints = "it has open GOPs or intra refresh, where a browser needs keyframes"
	rotated        = "it has a rotation tag"
	otherContainer = "its container may not give each frame's time"
)

// videoTreatment names the stream only if the source has several.
func videoTreatment(stream string, codec rtsp.Codec, obstacle string) string {
	subject := nameOf(codec)
	if stream != "" {
		subject += " in " + stream
	}
	if obstacle == "" {
		return subject + ", passed through untouched"
	}
	return subject + ", transcoded to H.264 because " + obstacle
}

func soundTreatment(codec rtsp.Codec) string { return nameOf(codec) + ", transcoded to Opus" }

func failedSound(codec rtsp.Codec, err error) string {
	return nameOf(codec) + ", left out because it cannot be transcoded: " + err.Error()
}

// nameOf turns ffmpeg's name for a codec into the usual one.
func nameOf(codec rtsp.Codec) string {
	return cmp.Or(usualNames[codec], strings.ToUpper(string(codec)))
}

var usualNames = map[rtsp.Codec]string{
	rtsp.H264: "H.264", rtsp.H265: "H.265", rtsp.MPEG2: "MPEG-2", rtsp.MPEG4: "MPEG-4", rtsp.MJPEG: "Motion JPEG", rtsp.Opus: "Opus",
	"aac_latm": "AAC", "ac3": "AC-3", "eac3": "E-AC-3", "g722": "G.722", "pcm_mulaw": "G.711 mu-law", "pcm_alaw": "G.711 A-law",
}
