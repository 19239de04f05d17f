package rtsp

import "time"

// Codec is a format of video or sound, by ffmpeg's name for it.
type Codec string

// The formats of video that can be read.
const (
	H264  Codec = "h264"
	H265  Codec = "hevc"
	MPEG2 Codec = "mpeg2video"
	MPEG4 Codec = "mpeg4"
	MJPEG Codec = "mjpeg"
	VP8   Codec = "vp8"
	VP9   Codec = "vp9"
	AV1   Codec = "av1"
)

// Opus is the one format of sound that needs no transcoding.
const Opus Codec = "opus"

const (
	aac     Codec = "aac"
	aacLATM Codec = "aac_latm"
	mp2     Codec = "mp2" // ffmpeg's decoder takes layers 1 to 3.
	ac3     Codec = "ac3"
	eac3    Codec = "eac3"
	muLaw   Codec = "pcm_mulaw"
	aLaw    Codec = "pcm_alaw"
	g722    Codec = "g722"
)

// Frame is one compressed picture, or a run of sound. Frames come in decoding order.
type Frame struct {
	Codec Codec
	// NAL units for H.264 and H.265, and one piece for other pictures. For sound, its codec's frames in order;
	// sound that cannot be read is announced by one frame that has none.
	Units [][]byte
	// What the SDP says of the stream: parameter sets with the first picture, and AAC's configuration with all of it.
	Parameters [][]byte
	// When it is shown, or its first sample is heard, from an arbitrary start that picture and sound share.
	// It is unwrapped, and may jump if the source does.
	Time    time.Duration
	Arrived time.Time
	// Packets were lost since the frame before, or from the start of this one.
	Damaged bool
	// Which of several video streams it is, such as "video stream 1 of 2". It is empty for the only one.
	Stream string
	// The picture was over 8 MiB, and has no units.
	TooLarge bool
	// Whether the frame came inside MPEG-TS.
	InTransport bool

	Sound bool
	// Zero where the sound itself says them.
	SampleRate, Channels int
}

// counter unwraps the timestamps of one clock.
type counter struct {
	rate int64
	bits uint

	begun bool
	last  uint64
	ticks int64
}

// at returns the time of a timestamp that lies within half a wrap of the last.
func (c *counter) at(timestamp uint64) time.Duration {
	if c.begun {
		c.ticks += int64((timestamp-c.last)<<(64-c.bits)) >> (64 - c.bits)
	}
	c.begun, c.last = true, timestamp
	return time.Duration(c.ticks/c.rate)*time.Second + time.Duration(c.ticks%c.rate)*time.Second/time.Duration(c.rate)
}
