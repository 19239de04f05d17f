package ingest

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"

	"signwire/ingest/media"
	"signwire/ingest/transcode"
)

const (
	// B-frames step back by a few frames. A larger step, either way, is a jump of the source's clock.
	largestReorder = time.Second
	largestStep    = 10 * time.Second
	// The least that is left between the frames on either side of a jump.
	usualFrame = 40 * time.Millisecond
)

// router passes on the frames of one connection that a browser can play, and transcodes the others.
type router struct {
	out    *Output
	sound  soundRouter
	stream media.H264Stream

	// What is added to the source's times to close up its jumps, and with that the last time and the highest.
	shift, last, highest time.Duration
	videoAt, soundAt     time.Time
	// When a frame last came that was too large to keep.
	tooLargeAt time.Time

	// The stream has shown B-frames or recovery points, whatever its SPS says.
	obstacle string
	// Frames are passing untouched, and none is missing since their keyframe.
	passing bool
	// The first frame need not be a keyframe.
	midstream  bool
	transcoder *transcode.Video
	// The header that gives the size of the transcoder's input.
	shape []byte
}

func newRouter(out *Output) *router {
	standby, found := out.sink.(standbySink)
	return &router{out: out, sound: soundRouter{out: out}, midstream: found && standby.joinsMidstream()}
}

func (r *router) route(ctx context.Context, frame media.Frame) error {
	if frame.TooLarge {
		r.leaveOut(frame)
		return nil
	}
	if r.out.tap != nil {
		r.out.tap(frame)
	}
	frame.Time += r.shift
	if frame.Data {
		// Teletext inserters often have a clock of their own, and their packets belong where they came.
		if (frame.Time - r.last).Abs() > largestStep {
			frame.Time = r.last
		}
		r.out.Original(frame)
		return nil
	}
	if frame.Sound {
		r.soundAt = frame.Arrived
		r.out.Original(frame)
		r.sound.route(ctx, frame)
		return nil
	}
	reordered := r.follow(&frame)
	if frame.Codec == media.H264 {
		if reordered {
			r.obstacle = media.BFrames
		}
		return r.routeH264(ctx, frame)
	}
	r.out.Treating(media.VideoTrack, media.VideoTreatment(frame.Stream, frame.Codec, media.OtherCodec))
	units := slices.Concat(frame.Parameters, frame.Units)
	if frame.Codec == media.H265 {
		return r.transcode(ctx, frame, media.AnnexB(units), shapeOf(frame.Codec, units))
	}
	return r.transcode(ctx, frame, bytes.Join(units, nil), shapeOf(frame.Codec, units))
}

// leaveOut says why a frame was not kept. The next one comes as damaged.
func (r *router) leaveOut(frame media.Frame) {
	if len(frame.Parameters) > 0 && frame.Codec == media.H264 {
		r.stream.Describe(frame.Parameters)
	}
	r.tooLargeAt = frame.Arrived
}

// follow closes up a jump, which ffmpeg could not cross, and reports whether the frame is shown before the last.
func (r *router) follow(frame *media.Frame) (reordered bool) {
	step := frame.Time - r.last
	switch {
	case r.videoAt.IsZero():
		r.highest = frame.Time
	case step < -largestReorder || step > largestStep:
		next := r.highest + max(frame.Arrived.Sub(r.videoAt), usualFrame)
		r.shift, frame.Time = r.shift+next-frame.Time, next
	default:
		reordered = step < 0
	}
	r.last, r.highest, r.videoAt = frame.Time, max(r.highest, frame.Time), frame.Arrived
	return reordered
}

func (r *router) routeH264(ctx context.Context, frame media.Frame) error {
	if len(frame.Parameters) > 0 {
		r.stream.Describe(frame.Parameters)
	}
	unit := r.stream.Next(frame.Units)
	r.passing = r.passing && !frame.Damaged
	if len(unit.Units) == 0 {
		return nil
	}
	if unit.RecoveryPoint {
		r.obstacle = cmp.Or(r.obstacle, media.RecoveryPoints)
	}
	obstacle := cmp.Or(r.stream.Obstacle, r.obstacle)
	r.out.Treating(media.VideoTrack, media.VideoTreatment(frame.Stream, frame.Codec, obstacle))
	if obstacle != "" {
		r.passing, r.midstream = false, false
		if r.transcoder == nil && !unit.Keyframe && !unit.RecoveryPoint {
			return nil
		}
		frame.Units = unit.Units
		return r.transcode(ctx, frame, media.AnnexB(unit.Units), r.stream.SPS)
	}
	r.stopTranscoder()
	r.passing = r.passing || (unit.Keyframe || r.midstream) && unit.Whole
	if r.passing {
		r.midstream = false
		r.out.Picture(media.Picture{AnnexB: media.AnnexB(unit.Units), Keyframe: unit.Keyframe, Time: frame.Time, Arrived: frame.Arrived})
	}
	return nil
}

// transcode starts a new ffmpeg when the picture's shape changes, since one would stretch it to the first shape.
func (r *router) transcode(ctx context.Context, frame media.Frame, data, shape []byte) (err error) {
	reshaped := shape != nil && r.shape != nil && !bytes.Equal(shape, r.shape)
	if reshaped || r.transcoder != nil && r.transcoder.Codec != frame.Codec {
		r.stopTranscoder()
	}
	if shape != nil {
		r.shape = bytes.Clone(shape)
	}
	r.out.Original(frame)
	if r.transcoder == nil {
		r.transcoder, err = transcode.StartVideo(ctx, frame, func(p media.Picture) {
			if frame.Codec.Broadcast() {
				p.Original = frame.Codec
			}
			r.out.Picture(p)
		})
		if err != nil {
			return err
		}
	}
	return r.transcoder.Write(data, frame.Time, frame.Arrived)
}

// shapeOf returns the part of a keyframe's header that holds its size, for the codecs whose senders change it.
func shapeOf(codec media.Codec, units [][]byte) []byte {
	for _, unit := range slices.Backward(units) {
		switch {
		case len(unit) < 10:
		case codec == media.H265 && h265.NALUType(unit[0]>>1&0x3f) == h265.NALUType_SPS_NUT:
			return unit
		case codec == media.MPEG2 && string(unit[:4]) == "\x00\x00\x01\xb3": // ITU-T H.262, 6.2.2.1
			return unit[4:8]
		case codec == media.VP8 && unit[0]&1 == 0: // RFC 6386, 9.1
			return unit[6:10]
		}
	}
	return nil
}

// awaited names what keeps the picture from going out.
func (r *router) awaited() string {
	switch {
	case time.Since(r.tooLargeAt) < largestStep:
		return "a keyframe within the limit of 8 MiB: lower the feed's bit rate"
	case time.Since(r.videoAt) < latePicture && r.transcoder != nil:
		return "a keyframe, or for the transcoder to catch up"
	case time.Since(r.videoAt) < latePicture:
		return "a keyframe"
	case time.Since(r.soundAt) < latePicture:
		return "video: only sound comes"
	}
	return "video"
}

func (r *router) stopTranscoder() {
	if r.transcoder != nil {
		r.transcoder.Close()
		r.transcoder, r.shape = nil, nil
	}
}

func (r *router) close() {
	r.stopTranscoder()
	r.sound.stop()
}
