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

	"signwire/ingest/media"
	"signwire/internal/ffmpeg"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
)

const (
	// Longer than a feed may take to send its first frame, so that its own reason is the one given.
	probePatience = 30 * time.Second
	// Enough to reach a keyframe that is 10 s away, at 25 Mbit/s.
	largestSample = 32 << 20
	// Enough for a minute at 30 Mbit/s.
	maxProbeBytes = 256 << 20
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
	p := &prober{length: length, stop: stop, ivf: ffmpeg.IVF{Tick: time.Millisecond}}
	out := newOutput(source, NewClock(time.Time{}), p)
	out.tap = p.tap
	err := source.Play(playing, out)
	switch {
	case ctx.Err() != nil:
		return Report{}, ctx.Err()
	case p.complete:
		err = nil
	case errors.Is(err, context.DeadlineExceeded) && playing.Err() != nil:
		err = fmt.Errorf("gave up after %v: %s", length+probePatience, cmp.Or(strings.TrimPrefix(p.reason, source.String()+": "), "too few frames came"))
	}
	if len(p.report.Frames) > 0 {
		p.report.Picture = p.describe(ctx, out.inspected)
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
	ivf         ffmpeg.IVF
	codec       media.Codec
	inTransport bool
}

func (p *prober) Video(video *pb.Video, _ time.Time) {
	if p.complete {
		return
	}
	p.report.Frames, p.bytes = append(p.report.Frames, video), p.bytes+len(video.GetData())
	p.complete = video.GetHeader().GetMediaTime().AsDuration() >= p.length || p.bytes > maxProbeBytes
	if p.complete {
		p.stop()
	}
}

func (p *prober) Audio(audio *pb.Audio) { p.report.Heard += media.OpusLength(audio.GetData()) }
func (p *prober) Original(*pb.Original) {}
func (p *prober) AudioDropped()         {}
func (p *prober) Waiting(reason string) { p.reason = reason }

func (p *prober) Treating(track, treatment string) {
	if track == media.VideoTrack {
		p.report.Video = treatment
	} else {
		p.report.Sound = treatment
	}
}

// sampleForm gives ffmpeg's name for a codec's bare stream, or for one that has none, its tag in IVF.
func sampleForm(codec media.Codec) (format, ivfTag string) {
	if tag := map[media.Codec]string{media.VP8: "VP80", media.VP9: "VP90", media.AV1: "AV01"}[codec]; tag != "" {
		return "ivf", tag
	}
	return cmp.Or(map[media.Codec]string{media.MPEG2: "mpegvideo", media.MPEG4: "m4v"}[codec], string(codec)), ""
}

func (p *prober) tap(frame media.Frame) {
	if !frame.IsPicture() {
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
	case frame.Codec == media.H264 || frame.Codec == media.H265:
		p.sample = append(p.sample, media.AnnexB(units)...)
	case tag == "":
		p.sample = append(p.sample, bytes.Join(units, nil)...)
	default:
		p.ivf.Tag = tag
		p.sample = p.ivf.Append(p.sample, bytes.Join(units, nil), frame.Time)
	}
}

// describe words what the source knows of its picture, or else what ffprobe finds in the sample.
func (p *prober) describe(ctx context.Context, v video.Stream) string {
	if v.Width == 0 {
		format, _ := sampleForm(p.codec)
		input := []string{"-analyzeduration", "60000000", "-probesize", fmt.Sprint(largestSample), "-f", format, "-i", "pipe:0"}
		found, err := video.Inspect(ctx, input, bytes.NewReader(p.sample), 0)
		if err != nil || found.Picture.Width == 0 {
			return "of unknown size"
		}
		v = found.Picture
	}
	facts := []string{fmt.Sprintf("%dx%d", v.Width, v.Height)}
	for _, fact := range []struct {
		holds bool
		text  string
	}{
		{v.Interlaced(), "interlaced"},
		{v.Oblong(), "pixels of " + v.Aspect},
		{v.Rotation() != 0, fmt.Sprintf("rotated by %.0f degrees", v.Rotation())},
		{strings.Trim(v.Profile, "0123456789") != "", v.Profile + " profile"},
		{p.inTransport, "in MPEG-TS"},
	} {
		if fact.holds {
			facts = append(facts, fact.text)
		}
	}
	return strings.Join(facts, ", ")
}
