package tracker

import (
	"bytes"
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/tracker/pace"
)

const (
	// Decoded frames that may wait for the tracker: the pacer's longest wait at 30 frames a second.
	decodedQueue = 32
	// More frames than fit in the pipe to a decoder that works.
	maxUndecoded = 4096
	// A decoder that is this far behind gives up the frames until the next keyframe.
	longestDecoderLag = 2 * pace.LongestWait
)

// decoded is a picture with the header of the frame that it came from.
type decoded struct {
	frame  video.Frame
	header *pb.Header
	stage.Arrival
	keyframe bool
	// When it came out of the decoder.
	ready time.Time
}

// decoder turns a channel's frames into pictures, and replaces its ffmpeg when that fails or the SPS changes.
type decoder struct {
	wiring  stage.Wiring
	status  *stage.Reporter
	stamper telemetry.Stamper
	// When pictures is full its oldest goes. Give each back through recycle.
	pictures chan decoded
	spare    sync.Pool

	process  *video.Decoder
	readers  sync.WaitGroup
	written  chan written
	sps      []byte
	last     time.Duration
	skipping bool
	// Since when every frame has been too old to track. Zero while they are fresh.
	lateSince time.Time
}

// written is a frame inside ffmpeg. An unwanted one is decoded only for the sake of later ones.
type written struct {
	header *pb.Header
	stage.Arrival
	started          time.Time
	wanted, keyframe bool
}

func newDecoder(w stage.Wiring, status *stage.Reporter) *decoder {
	return &decoder{wiring: w, status: status, stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Decoder), pictures: make(chan decoded, decodedQueue)}
}

// write blocks while ffmpeg is busy.
func (d *decoder) write(ctx context.Context, frame *pb.Video, came stage.Arrival) {
	at, age := stage.MediaTime(frame), came.Age()
	if frame.GetKeyframe() {
		d.skipping = d.process != nil && age > longestDecoderLag && at > d.last
		if sps := video.FirstUnit(frame.GetData()); d.process == nil || at <= d.last || !bytes.Equal(sps, d.sps) {
			d.restart(ctx, bytes.Clone(sps))
		}
	}
	wanted := d.noteAge(age)
	if d.process == nil || d.skipping {
		d.wiring.Dropped(bus.Video, "awaiting_keyframe")
		return
	}
	d.last = at
	err := errors.New("the decoder gives no pictures")
	if len(d.written) < cap(d.written) {
		d.written <- written{header: frame.GetHeader(), Arrival: came, started: time.Now(), wanted: wanted, keyframe: frame.GetKeyframe()}
		err = d.process.Write(frame.GetData(), at)
	}
	if err != nil && ctx.Err() == nil {
		d.close()
		d.status.Result(err)
	}
}

// noteAge reports whether a frame is fresh enough to track. A run of old ones is over quickly if it is a catch-up,
// and otherwise means that even decoding is too much.
func (d *decoder) noteAge(age time.Duration) bool {
	switch {
	case age < pace.LongestWait/2:
		d.lateSince = time.Time{}
		return true
	case d.lateSince.IsZero():
		d.lateSince = time.Now()
	case time.Since(d.lateSince) > longestDecoderLag:
		d.status.Set(pb.State_STATE_OVERLOADED, "captions are suspended: this machine cannot decode the video as fast as it comes")
	}
	return false
}

func (d *decoder) restart(ctx context.Context, sps []byte) {
	d.close()
	process, err := video.NewDecoder(ctx)
	if err != nil {
		d.status.Result(err)
		return
	}
	d.process, d.sps, d.skipping, d.written = process, sps, false, make(chan written, maxUndecoded)
	d.readers.Go(func() {
		// Closing makes the next write fail, and so reports a decoder that has died.
		defer process.Close()
		for {
			frame, err := process.Next()
			if err != nil {
				return
			}
			d.take(frame)
		}
	})
}

func (d *decoder) take(frame *video.Frame) {
	var source written
	// A damaged frame gives no picture.
	for len(d.written) > 0 && (source.header == nil || source.header.GetMediaTime().AsDuration() < frame.Time) {
		source = <-d.written
	}
	if !source.wanted {
		d.wiring.Dropped(bus.Pose, "stale")
		return
	}
	if len(d.pictures) == cap(d.pictures) {
		select {
		case oldest := <-d.pictures:
			d.recycle(oldest)
			d.wiring.Dropped(bus.Pose, "stale")
		default:
		}
	}
	picture := video.Frame{Time: source.header.GetMediaTime().AsDuration(), Image: d.copyOf(frame.Image)}
	header := d.stamper.Follow(source.header, source.Received, source.started)
	d.pictures <- decoded{frame: picture, header: header, Arrival: source.Arrival, keyframe: source.keyframe, ready: time.Now()}
}

func (d *decoder) copyOf(original *image.YCbCr) *image.YCbCr {
	picture, _ := d.spare.Get().(*image.YCbCr)
	if picture == nil || picture.Rect != original.Rect {
		picture = image.NewYCbCr(original.Rect, original.SubsampleRatio)
	}
	copy(picture.Y, original.Y)
	copy(picture.Cb, original.Cb)
	copy(picture.Cr, original.Cr)
	return picture
}

func (d *decoder) recycle(picture decoded) { d.spare.Put(picture.frame.Image) }

func (d *decoder) close() {
	if d.process != nil {
		_ = d.process.Close()
		d.readers.Wait()
		d.process = nil
	}
}
