package overlay

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"

	"signwire/internal/video"
)

// CheckPaths refuses a copy that would replace its own source.
func CheckPaths(source, out string) error {
	from, fromErr := os.Stat(source)
	to, toErr := os.Stat(out)
	if fromErr == nil && toErr == nil && os.SameFile(from, to) {
		return fmt.Errorf("%s would replace the video itself: choose another name", out)
	}
	return nil
}

// drawing returns what is written for a frame. It may draw on the frame itself.
type drawing = func(*video.Frame) *image.YCbCr

// writeCopy writes the frames and sound of source to the MP4 file out. begin is told what the source holds, and
// can change the format. If the source is truncated, out holds the frames that were there and the error is returned.
func writeCopy(ctx context.Context, source string, stream int, out string, begin func(video.Stream, *video.Format) (drawing, error)) error {
	if err := CheckPaths(source, out); err != nil {
		return err
	}
	frames, err := video.OpenStream(ctx, source, stream)
	if err != nil {
		return err
	}
	defer frames.Close()
	frame, err := frames.Next()
	if err != nil {
		return err
	}
	format := video.Format{Size: frame.Image.Rect.Size()}
	if sound := frames.Selection().Sound; sound.Audible() {
		format.Sound, format.SoundStream = source, sound.Index
	}
	draw, err := begin(frames.Selection().Picture, &format)
	if err != nil {
		return err
	}
	file, err := video.Create(ctx, out, format)
	if err != nil {
		return err
	}
	defer file.Close()

	for written := 0; err == nil; frame, err = frames.Next() {
		drawn := draw(frame)
		// The file has one frame rate, so frames are repeated or left out to keep time with the sound.
		for ; float64(written) < frame.Time.Seconds()*format.FrameRate+0.25; written++ {
			if err := file.Write(drawn); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, file.Finish())
}
