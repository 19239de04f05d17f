package media

import (
	"cmp"
	"strings"
)

// The tracks whose treatment is reported.
const (
	VideoTrack = "video"
	SoundTrack = "sound"
)

// Why video cannot pass untouched.
const (
	OtherCodec     = "not every browser plays it"
	OtherProfile   = "it is not plain 8-bit 4:2:0 in the Baseline, Main or High profile"
	Interlaced     = "it is interlaced"
	OblongPixels   = "its pixels are not square"
	BFrames        = "it has B-frames"
	RecoveryPoints = "it has open GOPs or intra refresh, where a browser needs keyframes"
	Rotated        = "it has a rotation tag"
	OtherContainer = "its container may not give each frame's time"
)

// VideoTreatment says what is done to a picture, and why. It names the stream only if the source has several.
func VideoTreatment(stream string, codec Codec, obstacle string) string {
	subject := nameOf(codec)
	if stream != "" {
		subject += " in " + stream
	}
	if obstacle == "" {
		return subject + ", passed through untouched"
	}
	return subject + ", transcoded to H.264 because " + obstacle
}

// SoundTreatment says that sound is transcoded.
func SoundTreatment(codec Codec) string { return nameOf(codec) + ", transcoded to Opus" }

// FailedSound says why sound is left out.
func FailedSound(codec Codec, err error) string {
	return nameOf(codec) + ", left out because it cannot be transcoded: " + err.Error()
}

// nameOf turns ffmpeg's name for a codec into the usual one.
func nameOf(codec Codec) string {
	usual := map[Codec]string{
		H264: "H.264", H265: "H.265", MPEG2: "MPEG-2", MPEG4: "MPEG-4", MJPEG: "Motion JPEG", Opus: "Opus",
		AACLATM: "AAC", AC3: "AC-3", EAC3: "E-AC-3", G722: "G.722", MuLaw: "G.711 mu-law", ALaw: "G.711 A-law",
	}
	return cmp.Or(usual[codec], strings.ToUpper(string(codec)))
}
