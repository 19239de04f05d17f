package video

import (
	"fmt"
	"regexp"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

// maxPixels admits 8K.
const maxPixels = 8192 * 4352

// refusedSize is what ffmpeg logs of a picture over -max_pixels, before several lines that say less.
var refusedSize = regexp.MustCompile(`Picture size (\d+x\d+) exceeds`)

func tooLarge(size string) error {
	return fmt.Errorf("the picture is %s, which is over the limit of 8K (8192x4352): scale it down", size)
}

func checkSize(width, height int) error {
	if height > 0 && width > maxPixels/height {
		return tooLarge(fmt.Sprintf("%dx%d", width, height))
	}
	return nil
}

// checkKeyframe checks the size in the SPS that opens a keyframe. Any other frame passes.
func checkKeyframe(annexB []byte) error {
	var sps h264.SPS
	if opensWithSPS := sps.Unmarshal(FirstUnit(annexB)) == nil; opensWithSPS {
		return checkSize(sps.Width(), sps.Height())
	}
	return nil
}
