package overlay

import (
	"context"
	"fmt"
	"image"

	"signwire/captioner/band"
	"signwire/captioner/subtitle"
	"signwire/internal/video"
)

// Burn writes a video stream of source, with its sound, to the MP4 file out, with cues in a band below the picture.
// If the source is truncated, out holds the frames that were there and Burn returns the error.
func Burn(ctx context.Context, source string, stream int, out string, cues []subtitle.Cue) error {
	rest := subtitle.AsWritten(cues)
	return writeCopy(ctx, source, stream, out, func(picture video.Stream, format *video.Format) (drawing, error) {
		// An odd picture gets one more row of band, since H.264 has only even sizes.
		size := image.Pt(format.Size.X, band.Height(format.Size)+format.Size.Y%2)
		format.Size.Y += size.Y
		format.FrameRate, format.Compact = statedRate(picture), true
		below, err := band.New(size)
		return func(frame *video.Frame) *image.YCbCr {
			for len(rest) > 0 && rest[0].End <= frame.Time {
				rest = rest[1:]
			}
			if len(rest) == 0 || rest[0].Start > frame.Time {
				return below.Under(frame.Image, nil)
			}
			return below.Under(frame.Image, rest[0].Lines())
		}, err
	})
}

// statedRate gives a stream's mean frame rate, if it states one that can be believed.
func statedRate(picture video.Stream) float64 {
	const highest = 120
	var frames, seconds float64
	_, err := fmt.Sscanf(picture.Rate, "%g/%g", &frames, &seconds)
	if err != nil || seconds == 0 || frames < seconds || frames > highest*seconds {
		return usualRate
	}
	return frames / seconds
}
