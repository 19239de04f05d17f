package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"signwire/captioner/subtitle"
	"signwire/services/offline"
	"signwire/services/overlay"
	"signwire/services/settings"
	"signwire/services/translator/translation"
)

// captionCommand captions files as fast as it can.
type captionCommand struct {
	Format        subtitle.Format `default:"vtt" placeholder:"FORMAT" help:"Write one of ${formats} (default: ${default})."`
	StartTimecode string          `placeholder:"HH:MM:SS:FF" help:"Give the video's first frame this timecode, such as 10:00:00:00."`
	Burn          string          `placeholder:"OUT.mp4" help:"Also write a copy of the video with the captions in a band below the picture."`
	batchFlags
}

// Validate is called by kong, so that these count as mistakes of usage.
func (c *captionCommand) Validate() (err error) {
	c.Format, err = c.Format.Stamped(c.StartTimecode, time.Now())
	if err != nil {
		return fmt.Errorf("--start-timecode: %w", err)
	}
	if c.Burn != "" && c.Overlay != "" && filepath.Clean(c.Burn) == filepath.Clean(c.Overlay) {
		return errors.New("--burn and --overlay name the same file")
	}
	if c.Format.Binary && isTerminal(os.Stdout) {
		return fmt.Errorf("%s is not text: send it to a file, with > captions.%[1]s", c.Format.Name)
	}
	return cmp.Or(c.batchFlags.Validate(), c.checkCopy("--burn", c.Burn))
}

func (c *captionCommand) Run(ctx context.Context, console *console) error {
	return c.runBatch(console, func(load modelLoader, options offline.Options, reporter *captionReporter) error {
		options.Format, options.Burn = c.Format, c.Burn
		return offline.Caption(ctx, reporter.above(console.stdout), c.Videos, load, options, reporter)
	})
}

// batchFlags are embedded by the commands that caption video files.
type batchFlags struct {
	Videos []string `arg:"" name:"video" sep:"none" help:"Any files that ffmpeg can read. For caption, - is standard input."`
	deviceFlag
	Overlay string `placeholder:"OUT.mp4" help:"Also write a copy of the video that shows the people found, the signer's skeleton and the letters read."`
}

func (*batchFlags) takes(s settings.Setting) bool { return s.Batch }

// Validate is called by kong, so that these count as mistakes of usage.
func (f *batchFlags) Validate() error {
	files := slices.DeleteFunc(slices.Clone(f.Videos), offline.IsStdin)
	piped := len(f.Videos) - len(files)
	switch {
	case piped > 1:
		return errors.New("standard input holds one video, and - was given more than once")
	case piped == 1 && isTerminal(os.Stdin):
		return errors.New("- reads a video from standard input, which is a terminal: pipe one in, or name a file")
	}
	return f.checkCopy("--overlay", f.Overlay)
}

// checkCopy checks a flag that names a copy of the video to write.
func (f *batchFlags) checkCopy(flag, out string) error {
	switch {
	case out == "" || len(f.Videos) == 0:
		return nil
	case len(f.Videos) > 1:
		return fmt.Errorf("%s draws one video, and %d were given", flag, len(f.Videos))
	case offline.IsStdin(f.Videos[0]):
		return overlay.CheckPaths("/dev/stdin", out)
	default:
		return overlay.CheckPaths(f.Videos[0], out)
	}
}

type modelLoader = func() (offline.Models, error)

// runBatch opens what the flags name and calls work. It fails if the reporter heard of a failed file.
func (f *batchFlags) runBatch(console *console, work func(modelLoader, offline.Options, *captionReporter) error) error {
	channel := console.settings.Main
	opened, err := translation.OpenSettings(console.settings.Process, channel, console.log)
	if err != nil {
		return err
	}
	pack, err := console.settings.Packs.Find(channel.Pack)
	if err != nil {
		return err
	}
	reporter := newCaptionReporter(console.stderr)
	defer reporter.clear()

	load := func() (loaded offline.Models, err error) {
		reporter.clear()
		runtime, err := f.ProvideRuntime(console)
		if err != nil {
			return loaded, err
		}
		return offline.LoadModels(runtime, pack, opened, console.log)
	}
	options := offline.Options{
		Threshold: channel.Threshold, Region: channel.Region.Box(), VideoStream: channel.VideoStream, Scene: !channel.NoScene,
		Stdin: os.Stdin, Overlay: f.Overlay,
	}
	err = work(load, options, reporter)
	if err == nil && reporter.failed {
		return errReported
	}
	return err
}
