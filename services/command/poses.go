package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"signwire/internal/inference"
	"signwire/internal/pose"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/settings"
	"signwire/tracker"
	"signwire/translator/scene"
)

// posesCommand gives training the poses that the product itself would see.
type posesCommand struct {
	deviceFlag
	Videos   []string `arg:"" name:"video" sep:"none"`
	Out      string   `required:"" placeholder:"DIR" help:"Each video's poses go to DIR/VIDEO.npy."`
	Scene    bool     `help:"Also write the scene words, to DIR/VIDEO.scenes.jsonl."`
	Progress bool     `help:"Say how each video is going, as JSON Lines, and go on after one that fails."`
}

// trackingReport is sent for each second of a video, and once at its end.
type trackingReport struct {
	Video string  `json:"video"`
	Share float64 `json:"share"`
	Ended bool    `json:"ended"`
	Fault string  `json:"fault,omitempty"`
}

func (*posesCommand) takes(s settings.Setting) bool { return s.Is("region") }

func (c *posesCommand) Run(ctx context.Context, console *console, runtime *inference.Runtime) error {
	models, err := tracker.LoadModels(runtime)
	if err != nil {
		return err
	}
	scenes, progress := scene.NewModels(runtime), json.NewEncoder(io.Discard)
	if c.Progress {
		progress = json.NewEncoder(console.stdout)
	}
	for _, path := range c.Videos {
		end := trackingReport{Video: path, Share: 1, Ended: true}
		err := c.extract(ctx, tracker.New(models, tracker.Options{Region: console.settings.Main.Region.Box()}), scenes, path, progress)
		if err != nil && (!c.Progress || ctx.Err() != nil) {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err != nil {
			end.Fault = err.Error()
		}
		if err := progress.Encode(end); err != nil {
			return err
		}
	}
	return nil
}

// extract holds a second of poses at a time, however long the video is.
func (c *posesCommand) extract(ctx context.Context, follower *tracker.Tracker, scenes *scene.Models, path string, progress *json.Encoder) error {
	out := filepath.Join(c.Out, filepath.Clean("/"+path))
	return writeWhole(out+".npy", func(file *os.File) error {
		var table pose.Table
		var spilled time.Duration
		track := func(see func(*tracker.Backdrop) error) error {
			err := trackVideo(ctx, follower, path, func(now, length time.Duration, result tracker.Result) error {
				table.Add(now, result.Poses...)
				if err := see(result.Backdrop); err != nil || now < spilled+time.Second {
					return err
				}
				spilled = now
				return errors.Join(table.Spill(file), progress.Encode(trackingReport{Video: path, Share: now.Seconds() / max(length, now).Seconds()}))
			})
			return errors.Join(err, table.Spill(file))
		}
		if !c.Scene {
			return track(func(*tracker.Backdrop) error { return nil })
		}
		return writeWhole(out+".scenes.jsonl", func(lines *os.File) error { return track(sceneWriter(ctx, scenes, lines)) })
	})
}

// sceneWriter returns a function that writes a line for each scene that a backdrop gives.
func sceneWriter(ctx context.Context, models *scene.Models, out io.Writer) func(*tracker.Backdrop) error {
	watcher := scene.NewWatcher(models)
	write := func(seen *pb.Scene) error {
		if seen == nil {
			return nil
		}
		line, err := protojson.Marshal(seen)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s\n", line)
		}
		return err
	}
	return func(backdrop *tracker.Backdrop) error {
		if backdrop == nil {
			return nil
		}
		seen, err := watcher.See(backdrop.Time, backdrop.Picture)
		err = errors.Join(err, write(seen.Scene))
		if err != nil || seen.Shot == nil {
			return err
		}
		description, err := models.Describe(ctx, seen.Shot, nil)
		return errors.Join(err, write(watcher.Add(description)))
	}
}

// writeWhole leaves either a whole file or none, so that an interrupted extraction can resume.
func writeWhole(path string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// trackVideo gives take each frame's time, the video's length, and what the frame released.
func trackVideo(ctx context.Context, follower *tracker.Tracker, path string, take func(now, length time.Duration, result tracker.Result) error) (err error) {
	file, err := video.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return trackFrames(follower, file.Next, func(now time.Duration, result tracker.Result) error {
		return take(now, file.Duration(), result)
	})
}

// trackFrames tracks frames until next gives io.EOF, and then gives take the poses that were still held.
func trackFrames(follower *tracker.Tracker, next func() (*video.Frame, error), take func(now time.Duration, result tracker.Result) error) error {
	var now time.Duration
	for {
		frame, err := next()
		if errors.Is(err, io.EOF) {
			return take(now, tracker.Result{Poses: follower.Flush()})
		}
		if err != nil {
			return err
		}
		result, err := follower.Track(frame)
		if err != nil {
			return err
		}
		now = frame.Time
		if err := take(now, result); err != nil {
			return err
		}
	}
}
