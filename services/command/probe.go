package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"signwire/ingest"
	"signwire/ingest/sources"
	pb "signwire/proto/signwire/v1"
	"signwire/services/settings"
)

const (
	minProbe = time.Second
	maxProbe = time.Minute
)

// probeCommand tries a source as a channel would use it.
type probeCommand struct {
	Source string        `arg:"" env:"SIGNWIRE_SOURCE" help:"A feed's address, or a video file."`
	For    time.Duration `default:"8s" placeholder:"TIME" help:"Watch for this long, from 1s to 1m (default: ${default})."`
	deviceFlag
}

func (*probeCommand) takes(s settings.Setting) bool {
	return s.Is("source_ca", "region", "video_stream")
}

// Validate is called by kong, so that this counts as a mistake of usage.
func (c *probeCommand) Validate() error {
	if c.For < minProbe || c.For > maxProbe {
		return errors.New("--for must be from 1s to 1m")
	}
	return nil
}

// Run fails if the source cannot be played. One that plays without a signer is no failure.
func (c *probeCommand) Run(ctx context.Context, console *console) error {
	authorities, err := ingest.Authorities(console.settings.SourceCA)
	if err != nil {
		return err
	}
	source, err := sources.Open(ctx, c.Source, ingest.Options{Stream: console.settings.Main.VideoStream, Authorities: authorities})
	if err != nil {
		return err
	}
	report, failure := ingest.Probe(ctx, source, c.For)
	if failure != nil {
		failure = fmt.Errorf("%v: %w", source, failure)
	}
	if len(report.Frames) < 2 {
		return cmp.Or(failure, fmt.Errorf("%v: only one frame came", source))
	}

	say := func(topic, text string) { _, _ = fmt.Fprintf(console.stdout, "%-10s %s\n", topic, text) }
	say("Source", source.String())
	say("Picture", fmt.Sprintf("%s, %.4g frames a second", report.Picture, frameRate(report.Frames)))
	say("Video", report.Video)
	say("Keyframes", keyframeSpacing(report.Frames))
	say("Sound", soundFinding(report))
	if report.Losses > 0 {
		say("Network", fmt.Sprintf("packets were lost %d times: send by TCP or SRT, raise SRT's latency, or mend the network", report.Losses))
	}
	seen, err := c.lookForSigner(ctx, console, report.Frames)
	if err != nil {
		return cmp.Or(failure, fmt.Errorf("look for a signer: %w", err))
	}
	say("Signer", seen.String())
	return failure
}

func timeOf(frame *pb.Video) time.Duration { return frame.GetHeader().GetMediaTime().AsDuration() }

func frameRate(frames []*pb.Video) float64 {
	return float64(len(frames)-1) / (timeOf(frames[len(frames)-1]) - timeOf(frames[0])).Seconds()
}

// keyframeSpacing is of the video that viewers get, and is how long they wait after a loss.
func keyframeSpacing(frames []*pb.Video) string {
	var longest time.Duration
	last := timeOf(frames[0])
	for _, frame := range frames {
		if frame.GetKeyframe() {
			longest, last = max(longest, timeOf(frame)-last), timeOf(frame)
		}
	}
	if since := timeOf(frames[len(frames)-1]) - last; since > longest {
		return fmt.Sprintf("over %.1f s apart", since.Seconds())
	}
	return fmt.Sprintf("up to %.1f s apart", longest.Seconds())
}

func soundFinding(report ingest.Report) string {
	switch {
	case report.Sound == "":
		return "none"
	case report.Heard == 0:
		return report.Sound + "; none came through"
	}
	return report.Sound
}
