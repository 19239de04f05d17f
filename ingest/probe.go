package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"signwire/ingest/rtsp"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// Longer than a feed may take to send its first frame, so that its own reason is the one given.
	probePatience = 30 * time.Second
	// Enough to reach a keyframe that is 10 s away, at 25 Mbit/s.
	largestSample = 32 << 20
	// Enough for a minute at 30 Mbit/s.
	mostProbeBytes = 256 << 20
)

// Report is what a source held while it was played for a moment.
type Report struct {
	// The picture as it came, such as "1920x1080, interlaced".
	Picture string
	// Each track's codec and what is done to it. Sound is empty if there is none.
	Video, Sound string
	// What viewers would have got.
	Frames []*pb.Video
	Heard  time.Duration
	// Frames before which packets were lost.
	Losses int
}

// Probe plays a source once, for a length of media time. If it fails after the first frame, it returns both the
// report so far and the error.
func Probe(ctx context.Context, source Source, length time.Duration) (Report, error) {
	playing, stop := context.WithTimeout(ctx, length+probePatience)
	defer stop()
	p := &prober{length: length, stop: stop}
	out := newOutput(NewClock(time.Time{}), p)
	out.tap = p.tap
	err := source.play(playing, out)
	switch {
	case ctx.Err() != nil:
		return Report{}, ctx.Err()
	case p.complete:
		err = nil
	case errors.Is(err, context.DeadlineExceeded) && playing.Err() != nil:
		err = fmt.Errorf("gave up after %v: %s", length+probePatience, cmp.Or(strings.TrimPrefix(p.reason, source.String()+": "), "too few frames came"))
	}
	if len(p.report.Frames) > 0 {
		p.report.Picture = p.describe(ctx, source)
	}
	return p.report, err
}

// prober is a sink that keeps what it gets.
type prober struct {
	length time.Duration
	stop   func()

	report   Report
	bytes    int
	complete bool
	reason   string
	// A feed's first frames, in a form that ffprobe reads.
	sample      []byte
	codec       rtsp.Codec
	inTransport bool
}

func (p *prober) Video(video *pb.Video, _ time.Time) {
	if p.complete {
		return
	}
	p.report.Frames, p.bytes = append(p.report.Frames, video), p.bytes+len(video.GetData())
	if p.complete = video.GetHeader().GetMediaTime().AsDuration() >= p.length || p.bytes > mostProbeBytes; p.complete {
		p.stop()
	}
}

func (p *prober) Audio(audio *pb.Audio) { p.report.Heard += lengthOf(audio.GetData()) }
func (p *prober) AudioDropped()         {}
func (p *prober) Waiting(reason string) { p.reason = reason }

func (p *prober) Treating(track, treatment string) {
	if track == videoTrack {
		p.report.Video = treatment
	} else {
		p.report.Sound = treatment
	}
}

// sampleForm gives ffmpeg's name for a codec's bare stream, or for one that has none, its tag in IVF.
func sampleForm(codec rtsp.Codec) (format, ivfTag string) {
	if tag := map[rtsp.Codec]string{rtsp.VP8: "VP80", rtsp.VP9: "VP90", rtsp.AV1: "AV01"}[codec]; tag != "" {
		return "ivf", tag
	}
	return cmp.Or(map[rtsp.Codec]string{rtsp.MPEG2: "mpegvideo", rtsp.MPEG4: "m4v"}[codec], string(codec)), ""
}

func (p *prober) tap(frame rtsp.Frame) {
	if frame.Sound {
		return
	}
	if frame.Damaged && p.codec != "" {
		p.report.Losses++
	}
	p.codec, p.inTransport = frame.Codec, frame.InTransport
	if len(p.sample) > largestSample {
		return
	}
	units := slices.Concat(frame.Parameters, frame.Units)
	switch _, tag := sampleForm(frame.Codec); {
	case frame.Codec == rtsp.H264 || frame.Codec == rtsp.H265:
		p.sample = append(p.sample, annexB(units)...)
	case tag == "":
		p.sample = append(p.sample, bytes.Join(units, nil)...)
	default:
		if p.sample == nil {
			p.sample = []byte(ivfHeader[:8] + tag + ivfHeader[12:])
		}
		p.sample = appendIVF(p.sample, bytes.Join(units, nil), frame.Time)
	}
}

func (p *prober) inspect(ctx context.Context, source Source) (contents, error) {
	if f, isFile := source.(file); isFile {
		_, found, err := f.inspect(ctx)
		return found, err
	}
	format, _ := sampleForm(p.codec)
	input := []string{"-analyzeduration", "60000000", "-probesize", fmt.Sprint(largestSample), "-f", format, "-i", "pipe:0"}
	return inspect(ctx, input, bytes.NewReader(p.sample), video.Selection{Sound: video.NoSound})
}

func (p *prober) describe(ctx context.Context, source Source) string {
	found, err := p.inspect(ctx, source)
	v := found.video
	if err != nil || v.Width == 0 {
		return "of unknown size"
	}
	facts := []string{fmt.Sprintf("%dx%d", v.Width, v.Height)}
	for _, fact := range []struct {
		holds bool
		text  string
	}{
		{v.interlaced(), "interlaced"},
		{v.oblong(), "pixels of " + v.Aspect},
		{v.rotation() != 0, fmt.Sprintf("rotated by %.0f degrees", v.rotation())},
		{strings.Trim(v.Profile, "0123456789") != "", v.Profile + " profile"},
		{p.inTransport, "in MPEG-TS"},
	} {
		if fact.holds {
			facts = append(facts, fact.text)
		}
	}
	return strings.Join(facts, ", ")
}
