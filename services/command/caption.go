package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"signwire/captioner/subtitle"
	"signwire/services/offline"
	"signwire/services/overlay"
	"signwire/services/settings"
	"signwire/services/translator/translation"
)

// captionCommand captions files as fast as it can.
type captionCommand struct {
	Format subtitle.Format `default:"vtt" placeholder:"FORMAT" help:"Write one of ${formats} (default: ${default})."`
	batchFlags
}

func (c *captionCommand) Run(ctx context.Context, console *console) error {
	return c.runBatch(console, func(load modelLoader, options offline.Options, reporter *captionReporter) error {
		options.Format = c.Format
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
	case f.Overlay == "" || len(f.Videos) == 0:
		return nil
	case len(f.Videos) > 1:
		return fmt.Errorf("--overlay draws one video, and %d were given", len(f.Videos))
	case piped == 1:
		return overlay.CheckPaths("/dev/stdin", f.Overlay)
	default:
		return overlay.CheckPaths(f.Videos[0], f.Overlay)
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
