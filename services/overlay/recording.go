package overlay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

// linger is how long a final spelling stays on the picture.
const linger = 1500 * time.Millisecond

// Recording holds the poses and readings of one file: about 200 MB for an hour of video.
type Recording struct {
	// The number of the video stream that was read, as [video.Select] takes it.
	VideoStream int

	poses     []*pb.Pose
	spellings []shownSpelling
}

// shownSpelling is a spelling, with the time of the frame at which it was read.
type shownSpelling struct {
	*pb.Spelling
	from time.Duration
}

// NewRecording returns an empty recording.
func NewRecording() *Recording { return &Recording{} }

// AddPose keeps a pose, which the caller must not change afterwards. Poses come in order.
func (r *Recording) AddPose(p *pb.Pose) { r.poses = append(r.poses, p) }

// AddReading keeps the spellings of a reading. Readings come in order.
func (r *Recording) AddReading(reading *pb.Reading) {
	for _, spelling := range reading.GetSpellings() {
		r.spellings = append(r.spellings, shownSpelling{spelling, reading.GetHeader().GetMediaTime().AsDuration()})
	}
}

// CheckPaths refuses an overlay that would replace its own source.
func CheckPaths(source, out string) error {
	from, fromErr := os.Stat(source)
	to, toErr := os.Stat(out)
	if fromErr == nil && toErr == nil && os.SameFile(from, to) {
		return fmt.Errorf("the overlay %s would replace the video itself: choose another name", out)
	}
	return nil
}

// Write draws the recording on the frames of source, and writes them with its sound to the MP4 file out. If the
// source is truncated, out holds the frames that were there and Write returns the error.
func (r *Recording) Write(ctx context.Context, source, out string) error {
	if err := CheckPaths(source, out); err != nil {
		return err
	}
	frames, err := video.OpenStream(ctx, source, r.VideoStream)
	if err != nil {
		return err
	}
	defer frames.Close()
	frame, err := frames.Next()
	if err != nil {
		return err
	}
	size, rate := frame.Image.Rect.Size(), r.frameRate()
	painter, err := newPainter(size)
	if err != nil {
		return err
	}
	format := video.Format{Size: size, FrameRate: rate}
	if sound := frames.Selection().Sound; sound.Audible() {
		format.Sound, format.SoundStream = source, sound.Index
	}
	file, err := video.Create(ctx, out, format)
	if err != nil {
		return err
	}
	defer file.Close()

	rest := *r
	for written := 0; err == nil; frame, err = frames.Next() {
		painter.paint(frame.Image, rest.poseAt(frame.Time), rest.spellingAt(frame.Time))
		// The file has one frame rate, so frames are repeated or left out to keep time with the sound.
		for ; float64(written) < frame.Time.Seconds()*rate+0.25; written++ {
			if err := file.Write(frame.Image); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, file.Finish())
}

// frameRate is the mean rate of the poses.
func (r *Recording) frameRate() float64 {
	const usual, lowest, highest = 25, 1, 60
	if len(r.poses) < 2 {
		return usual
	}
	span := poseTime(r.poses[len(r.poses)-1]) - poseTime(r.poses[0])
	return min(max(float64(len(r.poses)-1)/span.Seconds(), lowest), highest)
}

func poseTime(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }

// poseAt returns the newest pose at a time, or nil, and forgets those before it.
func (r *Recording) poseAt(now time.Duration) *pb.Pose {
	for len(r.poses) > 1 && poseTime(r.poses[1]) <= now {
		r.poses = r.poses[1:]
	}
	if len(r.poses) == 0 || poseTime(r.poses[0]) > now {
		return nil
	}
	return r.poses[0]
}

// spellingAt returns the spelling to show at a time, or nil, and forgets those before it.
func (r *Recording) spellingAt(now time.Duration) *pb.Spelling {
	for len(r.spellings) > 1 && r.spellings[1].from <= now {
		r.spellings = r.spellings[1:]
	}
	if len(r.spellings) == 0 {
		return nil
	}
	newest := r.spellings[0]
	if newest.from > now || newest.GetFinal() && now > newest.from+linger {
		return nil
	}
	return newest.Spelling
}
