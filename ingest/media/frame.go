package media

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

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

// The formats of sound that can be read. Only Opus needs no transcoding.
const (
	Opus    Codec = "opus"
	AAC     Codec = "aac"
	AACLATM Codec = "aac_latm"
	MP2     Codec = "mp2" // ffmpeg's decoder takes layers 1 to 3.
	AC3     Codec = "ac3"
	EAC3    Codec = "eac3"
	MuLaw   Codec = "pcm_mulaw"
	ALaw    Codec = "pcm_alaw"
	G722    Codec = "g722"
)

// MaxFrameSize is that of the largest picture that is taken: 8 MiB.
const MaxFrameSize = h264.MaxAccessUnitSize

// ErrNoVideo is the cause when a source offers no picture.
var ErrNoVideo = errors.New("the feed has no video: waiting for it to bring a picture")

// Frame is one compressed picture, a run of sound, or a PES packet of data. Frames come in decoding order.
type Frame struct {
	Codec Codec
	// NAL units for H.264 and H.265, and one piece for other pictures. For sound, its codec's frames in order;
	// sound that cannot be read is announced by one frame that has none.
	Units [][]byte
	// What the source says of the stream apart from it, as in an SDP: parameter sets with the first picture, and AAC's configuration with all of it.
	Parameters [][]byte
	// When it is shown, or its first sample is heard, from an arbitrary start that picture and sound share.
	// It is unwrapped, and may jump if the source does.
	Time    time.Duration
	Arrived time.Time
	// How long before Time a picture is decoded, if its container says. RTP does not.
	Lead      time.Duration
	LeadKnown bool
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

	// It is DVB teletext or subtitles, which are only passed on.
	Data bool
	// Of sound or data in MPEG-TS.
	Entry Entry
}

// Entry is what the programme map table of an MPEG-TS says of a stream.
type Entry struct {
	PID         uint16
	Type        byte
	Descriptors string
}

// IsPicture reports whether the frame is neither sound nor data.
func (f Frame) IsPicture() bool { return !f.Sound && !f.Data }

// Broadcast reports whether outputs can carry the codec as it is.
func (c Codec) Broadcast() bool {
	return slices.Contains([]Codec{H264, H265, MPEG2, AAC, AACLATM, MP2, AC3, EAC3}, c)
}

// ChooseStream returns the index and the [Frame.Stream] of the wanted one of some video streams, or with 0 of the first.
func ChooseStream(wanted, count int) (index int, name string, err error) {
	number := cmp.Or(wanted, 1)
	switch {
	case count == 0:
		return 0, "", ErrNoVideo
	case number > count:
		return 0, "", fmt.Errorf("there is no video stream %d: the feed has %d", number, count)
	case count > 1:
		name = fmt.Sprintf("video stream %d of %d", number, count)
	}
	return number - 1, name, nil
}
