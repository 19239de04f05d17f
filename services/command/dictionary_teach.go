package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/tracker"
	"signwire/translator/dictionary"
	"signwire/translator/sign"
)

// leadIn is how long before a sign the tracker starts, which is time enough to find the signer.
const leadIn = 5 * time.Second

// teacher turns clips into dictionary files.
type teacher struct {
	folder   *dictionary.Folder
	poses    *tracker.Models
	encoder  *sign.Encoder
	language string
	region   *pb.Box
	from, to moment
	taught   []taughtClip
}

// A taughtClip is a video, and the name of its file in the dictionary.
type taughtClip struct{ path, name string }

// teachAll goes on after a faulty clip, and stops when it is interrupted or the dictionary is full.
func (t *teacher) teachAll(ctx context.Context, clips []dictionary.Clip, console *console) error {
	for _, clip := range clips {
		added, err := t.teach(ctx, clip)
		switch {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("%w with %d of %d clips in the dictionary: run the same command to add the rest", errInterrupted, len(t.taught), len(clips))
		case errors.Is(err, dictionary.ErrFull):
			return fmt.Errorf("stopped at %q, with %d of %d clips taught: %w", clip.Path, len(t.taught), len(clips), err)
		case err != nil:
			_, _ = fmt.Fprintf(console.stderr, "signwire: %q: %v\n", clip.Path, err)
			continue
		case added:
			_, _ = fmt.Fprintf(console.stdout, "added %q from %q\n", clip.Gloss, clip.Path)
		default:
			_, _ = fmt.Fprintf(console.stdout, "already had %q from %q\n", clip.Gloss, clip.Path)
		}
	}
	if len(t.taught) < len(clips) {
		return fmt.Errorf("%d of %d clips could not be added", len(clips)-len(t.taught), len(clips))
	}
	return nil
}

func (t *teacher) teach(ctx context.Context, clip dictionary.Clip) (added bool, err error) {
	if clip.Err != nil {
		return false, clip.Err
	}
	poses, last, err := t.track(ctx, clip.Path)
	if err != nil {
		return false, err
	}
	example := &pb.SignExample{Poses: slices.DeleteFunc(poses, func(p *pb.Pose) bool { return p.GetSigner() == nil })}
	if t.from.given || t.to.given {
		if last <= t.from.Duration {
			return false, errors.New("--from is past the end of the video")
		}
		example = dictionary.Cut(example.GetPoses(), t.from.Duration, cmp.Or(t.to.Duration, last))
	}
	if _, err := t.encoder.Embed(example); err != nil {
		return false, err
	}
	example.Gloss, example.Language, example.Clip = clip.Gloss, t.language, filepath.Base(clip.Path)
	name, added, err := t.folder.Store(example)
	if err == nil {
		t.taught = append(t.taught, taughtClip{clip.Path, name})
	}
	return added, err
}

// track gives the poses of the part that is taught and of what lies around it, and the time of its last frame.
func (t *teacher) track(ctx context.Context, path string) (poses []*pb.Pose, last time.Duration, err error) {
	skipped := max(t.from.Duration-leadIn, 0)
	file, err := video.OpenFrom(ctx, path, skipped)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	start := t.from
	next := func() (*video.Frame, error) {
		frame, err := file.Next()
		if err != nil {
			return nil, err
		}
		last = frame.Time
		if !start.given {
			start = moment{last, true}
		}
		switch {
		case t.to.given && last > t.to.Duration+dictionary.Margin:
			return nil, io.EOF
		case !t.to.given && last-start.Duration > dictionary.LongestClip:
			return nil, fmt.Errorf("it is longer than %v: give one sign's times with --from and --to", dictionary.LongestClip)
		}
		return frame, nil
	}
	err = trackFrames(tracker.New(t.poses, tracker.Options{Region: t.region}), next, func(_ time.Duration, result tracker.Result) error {
		poses = append(poses, result.Poses...)
		return nil
	})
	return poses, last, err
}
