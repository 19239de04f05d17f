package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"signwire/internal/pose"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/config"
	"signwire/tracker"
)

// posesCommand gives training the poses that the product itself would see.
type posesCommand struct {
	deviceFlag
	Videos []string      `arg:"" name:"video"`
	Out    string        `required:"" placeholder:"DIR" help:"Each video's poses go to DIR/VIDEO.npy."`
	Region config.Region `placeholder:"LEFT,TOP,RIGHT,BOTTOM" help:"Follow whoever is in this part of the picture."`
}

func (c *posesCommand) Run(ctx context.Context, console *console) (err error) {
	runtime, err := c.openRuntime(console)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, runtime.Close()) }()
	models, err := tracker.LoadModels(runtime)
	if err != nil {
		return err
	}
	for _, path := range c.Videos {
		if err := c.extract(ctx, tracker.New(models, tracker.Options{Region: c.Region.Box()}), path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func (c *posesCommand) extract(ctx context.Context, follower *tracker.Tracker, path string) error {
	var table pose.Table
	err := trackVideo(ctx, follower, path, func(now time.Duration, poses []*pb.Pose) error {
		table.Add(now, poses...)
		return nil
	})
	if err != nil {
		return err
	}

	// Renaming leaves either a whole table or none, so that an interrupted extraction can resume.
	out := filepath.Join(c.Out, filepath.Clean("/"+path)+".npy")
	if err := os.MkdirAll(filepath.Dir(out), 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(out+".part", table.NPY(), 0o600); err != nil {
		return err
	}
	return os.Rename(out+".part", out)
}

// trackVideo gives take each frame's time and the poses that the frame released.
func trackVideo(ctx context.Context, follower *tracker.Tracker, path string, take func(time.Duration, []*pb.Pose) error) (err error) {
	file, err := video.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var now time.Duration
	for {
		frame, err := file.Next()
		if errors.Is(err, io.EOF) {
			return take(now, follower.Flush())
		}
		if err != nil {
			return err
		}
		result, err := follower.Track(frame)
		if err != nil {
			return err
		}
		now = frame.Time
		if err := take(now, result.Poses); err != nil {
			return err
		}
	}
}
