package overlay

import (
	"context"
	"image"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// linger is how long a final spelling stays on the picture.
	linger = 1500 * time.Millisecond
	// usualRate is the frame rate of a copy whose source gives none.
	usualRate = 25
)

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

// Write draws the recording on the frames of source, and writes them with its sound to the MP4 file out. If the
// source is truncated, out holds the frames that were there and Write returns the error.
func (r *Recording) Write(ctx context.Context, source, out string) error {
	rest := *r
	return writeCopy(ctx, source, r.VideoStream, out, func(_ video.Stream, format *video.Format) (drawing, error) {
		format.FrameRate = r.frameRate()
		painter, err := newPainter(format.Size)
		return func(frame *video.Frame) *image.YCbCr {
			painter.paint(frame.Image, rest.poseAt(frame.Time), rest.spellingAt(frame.Time))
			return frame.Image
		}, err
	})
}

// frameRate is the mean rate of the poses.
func (r *Recording) frameRate() float64 {
	const lowest, highest = 1, 60
	if len(r.poses) < 2 {
		return usualRate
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
