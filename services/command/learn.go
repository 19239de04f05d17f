package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"signwire/internal/inference"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/learn"
	"signwire/services/settings"
	"signwire/services/translator/translation"
	"signwire/tracker"
)

const (
	// longestLag is the most that --lag takes, either way.
	longestLag = time.Minute
	// learnProgressInterval keeps the log of a night's run to a few thousand lines.
	learnProgressInterval = 10 * time.Second
)

// learnCommand teaches the dictionary from subtitled video.
type learnCommand struct {
	Videos []string `arg:"" name:"video" sep:"none" help:"Files with a .srt or .vtt of the same name, oldest first. The last fifth of their sentences is held back."`
	deviceFlag
	Format   string         `enum:"text,jsonl" default:"text" placeholder:"FORMAT" help:"Write text, the default, or jsonl."`
	Language string         `enum:"auslan,bsl" default:"auslan" placeholder:"LANGUAGE" help:"Teach the sign as auslan or bsl (default: ${default})."`
	Lag      *time.Duration `placeholder:"DURATION" help:"How far the signing is behind the subtitles, such as 2.5s, if you know."`
	Poses    string         `placeholder:"DIR" help:"Keep the videos' poses here, instead of signwire/learn in your cache folder."`
}

// takes leaves out the script, which is for one night. No scene is ever read, so --no-scene changes nothing.
func (*learnCommand) takes(s settings.Setting) bool { return s.Batch && !s.Is("script") }

// Validate is called by kong, so that this counts as a mistake of usage.
func (c *learnCommand) Validate() error {
	if c.Lag != nil && c.Lag.Abs() > longestLag {
		return fmt.Errorf("--lag can be at most %v either way", longestLag)
	}
	return nil
}

func (c *learnCommand) Run(ctx context.Context, console *console) error {
	reporter := &learnReporter{captionReporter: newCaptionReporter(console.stderr), last: time.Now()}
	// Tracking can take hours, so every fault of the subtitles is reported first.
	var sources []learn.Source
	for _, path := range c.Videos {
		subtitles, err := subtitlesOf(path, false)
		if err != nil {
			reporter.Failed(path, err)
		}
		sources = append(sources, learn.Source{Path: path, Subtitles: subtitles.cues})
	}
	if reporter.failed {
		return errReported
	}
	options, err := c.open(console)
	if err != nil {
		return err
	}
	options.Reporter = reporter
	result, err := learn.Run(ctx, sources, options)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w before the dictionary was changed: run the same command to go on from the video that was tracked", errInterrupted)
	}
	if err != nil {
		return err
	}
	report := learnReport{result, options.Settings.Dictionary.Dir()}
	if c.Format == "jsonl" {
		err = report.writeJSON(console.stdout)
	} else {
		err = report.writeText(console.stdout)
	}
	if err == nil && reporter.failed {
		return errReported
	}
	return err
}

func (c *learnCommand) open(console *console) (options learn.Options, err error) {
	channel := console.settings.Main
	options = learn.Options{Threshold: channel.Threshold, Language: c.Language, Lag: c.Lag, Log: console.log}
	dictionary, err := openDictionary(console)
	if err != nil {
		return options, err
	}
	// A folder that cannot be made would otherwise show only after hours.
	if err := os.MkdirAll(dictionary.Dir(), 0o755); err != nil {
		return options, fmt.Errorf("dictionary: %w", err)
	}
	options.Settings, err = translation.OpenSettings(console.settings.Process, channel, console.log)
	if err != nil {
		return options, err
	}
	options.Settings.Dictionary = dictionary
	options.Pack, err = console.settings.Packs.Find(channel.Pack)
	if err != nil {
		return options, err
	}
	options.Runtime, err = c.ProvideRuntime(console)
	if err != nil {
		return options, err
	}
	options.Poses, err = c.poseCache(options.Runtime, channel)
	return options, err
}

func (c *learnCommand) poseCache(runtime *inference.Runtime, channel settings.Channel) (learn.PoseCache, error) {
	cache := learn.PoseCache{Dir: c.Poses}
	if cache.Dir == "" {
		users, err := os.UserCacheDir()
		if err != nil {
			return cache, fmt.Errorf("name a folder for the poses with --poses: %w", err)
		}
		cache.Dir = filepath.Join(users, "signwire", "learn")
	}
	version, err := tracker.Version(os.DirFS(runtime.Assets()))
	if err != nil {
		return cache, err
	}
	models, err := tracker.LoadModels(runtime)
	cache.Tracking = fmt.Sprint(version, " ", channel.Region, " ", channel.VideoStream)
	cache.Track = func(ctx context.Context, path string, from time.Duration, take func([]*pb.Pose, time.Duration) error) error {
		file, err := video.OpenStream(ctx, path, channel.VideoStream)
		if err != nil {
			return err
		}
		next := func() (frame *video.Frame, err error) {
			for frame == nil || frame.Time < from {
				frame, err = file.Next()
				if err != nil {
					return nil, err
				}
			}
			return frame, nil
		}
		follower := tracker.New(models, tracker.Options{Region: channel.Region.Box()})
		err = trackFrames(follower, next, func(_ time.Duration, result tracker.Result) error { return take(result.Poses, file.Duration()) })
		return errors.Join(err, file.Close())
	}
	return cache, err
}

// learnReporter writes a line when a step ends, and one now and then while it goes on.
type learnReporter struct {
	*captionReporter
	reporting sync.Mutex
	last      time.Time
}

func (r *learnReporter) Failed(path string, cause error) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.captionReporter.Failed(path, cause)
}

func (r *learnReporter) Progress(step string, share float64) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if share == 1 || time.Since(r.last) >= learnProgressInterval {
		r.last = time.Now()
		_, _ = fmt.Fprintf(r.stderr, "%3.0f%%  %s\n", 100*share, printable(step))
	}
}
