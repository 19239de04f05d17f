package broadcast

import (
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

// The codecs, by the names that [pb.Original] gives them.
const (
	codecH264  = "h264"
	codecHEVC  = "hevc"
	codecMPEG2 = "mpeg2video"
	codecAAC   = "aac"
)

// A time this much before the last one shows that the channel's clock has started again.
const clockRestart = 2 * time.Second

// picture is one compressed frame. Its units are as in [pb.Original], and are shared with other outputs.
type picture struct {
	codec          string
	units          [][]byte
	decoded, shown time.Duration
	keyframe       bool
}

// pictureOf takes an item of Video, or of the source's own picture.
func pictureOf(item captioner.Item) (picture, error) {
	at := timeOf(item)
	if own := item.Original; own != nil {
		return picture{own.GetCodec(), own.GetUnits(), at, at + own.GetShownAfter().AsDuration(), own.GetKeyframe()}, nil
	}
	var units h264.AnnexB
	err := units.Unmarshal(item.Video.GetData())
	return picture{codecH264, units, at, at, item.Video.GetKeyframe()}, err
}

func isPicture(item captioner.Item) bool {
	return item.Video != nil || item.Original.GetTrack() == pb.Original_TRACK_PICTURE
}

func isKeyframe(item captioner.Item) bool {
	return isPicture(item) && (item.Video.GetKeyframe() || item.Original.GetKeyframe())
}

// timeOf returns when an item of Video or Original is decoded.
func timeOf(item captioner.Item) time.Duration {
	if item.Video != nil {
		return item.Video.GetHeader().GetMediaTime().AsDuration()
	}
	return item.Original.GetHeader().GetMediaTime().AsDuration()
}

func sizeOf(item captioner.Item) int {
	size := len(item.Video.GetData())
	for _, unit := range item.Original.GetUnits() {
		size += len(unit)
	}
	return size
}

// container takes one connection's pieces, from one goroutine at a time. Writes block while the destination is slow.
type container interface {
	// caption takes a cue or a status.
	caption(captioner.Item)
	writePicture(picture) error
	// writeOther takes sound or data.
	writeOther(*pb.Original) error
}

// show puts a cue or a status on a screen. Of the notices, only the one that subtitle files have too is given.
func show(screen *subtitle.Screen, item captioner.Item) {
	switch {
	case item.Cue != nil:
		screen.Take(item.Cue)
	case item.Status.Notice == captioner.NotCaptioned:
		screen.Notify(subtitle.UncaptionedNotice)
	default:
		screen.Notify("")
	}
}
