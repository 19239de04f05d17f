package offline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/tracker"
)

const (
	// framesAhead lets the decoder work on while the tracker searches a frame. An 8K frame takes 50 MiB.
	framesAhead = 4
	// burstSteps go on from the tracker together. The later models then find their weights still in the CPU's caches,
	// which halves their time.
	burstSteps = 32
	// burstsAhead lets the tracker work on while a picture is described or a sentence is composed.
	burstsAhead = 8
)

// A step is one frame on its way through the stages. Each stage fills in its own part.
type step struct {
	at time.Duration
	// frame is nil in the last step, whose ending is io.EOF or says why the rest cannot be read.
	frame  *video.Frame
	ending error

	tracker.Result
	trackErr error

	scenes    []*pb.Scene
	sceneErrs []error

	spelt    []speltPose
	spellErr error
}

// run captions a file to its end, or as far as it can be read. Decoding, tracking, scene words, fingerspelling and the
// rest each have a goroutine. Steps keep their order and nothing flows back, so the number of cores cannot change a caption.
func (s *stages) run(ctx context.Context, follower *tracker.Tracker, file *video.File, reached func(time.Duration)) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	spare := make(chan *video.Frame, framesAhead)
	for range framesAhead {
		spare <- &video.Frame{}
	}
	decoded := make(chan step, framesAhead+1)
	running.Go(func() { decode(ctx, file, spare, decoded) })
	tracked := make(chan []step, burstsAhead)
	watched := make(chan []step, burstsAhead)
	spelt := make(chan []step, burstsAhead)
	running.Go(func() { track(ctx, follower, decoded, spare, tracked) })
	running.Go(func() { passOn(ctx, tracked, watched, func(next *step) { s.watch(ctx, next) }) })
	running.Go(func() {
		passOn(ctx, watched, spelt, func(next *step) { next.spelt, next.spellErr = s.spell(next.Poses) })
	})

	for burst := range spelt {
		for _, next := range burst {
			err := cmp.Or(ctx.Err(), next.trackErr, next.spellErr)
			if err == nil {
				err = s.takeStep(ctx, next)
			}
			if err != nil || next.ending != nil {
				return err
			}
			reached(next.at)
		}
	}
	return ctx.Err()
}

func (s *stages) takeStep(ctx context.Context, next step) error {
	for _, err := range next.sceneErrs {
		s.degrade(err)
	}
	for _, seen := range next.scenes {
		s.takeScene(seen)
	}
	s.takePoses(ctx, next.spelt)
	switch {
	case next.ending == nil:
		return nil
	case errors.Is(next.ending, io.EOF):
		return s.flush(ctx, false)
	default:
		return errors.Join(next.ending, s.flush(ctx, true))
	}
}

// decode fills each spare frame. Out has room for them all and the last step, so sending never blocks.
func decode(ctx context.Context, file *video.File, spare <-chan *video.Frame, out chan<- step) {
	defer close(out)
	for {
		select {
		case frame := <-spare:
			if err := file.Read(frame); err != nil {
				out <- step{ending: err}
				return
			}
			out <- step{at: frame.Time, frame: frame}
		case <-ctx.Done():
			return
		}
	}
}

// track gives each frame back as a spare once it has been tracked.
func track(ctx context.Context, follower *tracker.Tracker, in <-chan step, spare chan<- *video.Frame, out chan<- []step) {
	defer close(out)
	var burst []step
	for next := range in {
		if next.ending == nil {
			next.Result, next.trackErr = follower.Track(next.frame)
			spare <- next.frame
		} else {
			next.Poses = follower.Flush()
		}
		burst = append(burst, next)
		if len(burst) < burstSteps && next.ending == nil {
			continue
		}
		if !send(ctx, out, burst) {
			return
		}
		burst = nil
	}
}

// passOn lets a stage do its work on each step of a burst, and then sends the burst on.
func passOn(ctx context.Context, in <-chan []step, out chan<- []step, work func(*step)) {
	defer close(out)
	for burst := range in {
		for i := range burst {
			if ctx.Err() != nil {
				return
			}
			work(&burst[i])
		}
		if !send(ctx, out, burst) {
			return
		}
	}
}

// watch turns a step's backdrop into scenes. It is the only user of the watcher.
func (s *stages) watch(ctx context.Context, next *step) {
	backdrop := next.Backdrop
	next.Backdrop = nil
	if backdrop == nil || s.watcher == nil {
		return
	}
	seen, err := s.watcher.See(backdrop.Time, backdrop.Picture)
	next.scenes = append(next.scenes, seen.Scene)
	next.sceneErrs = append(next.sceneErrs, err)
	if seen.Shot == nil {
		return
	}
	description, err := s.describer.Describe(ctx, seen.Shot, nil)
	next.scenes = append(next.scenes, s.watcher.Add(description))
	next.sceneErrs = append(next.sceneErrs, err)
}

// send reports false if ctx was done first.
func send(ctx context.Context, out chan<- []step, burst []step) bool {
	select {
	case out <- burst:
		return true
	case <-ctx.Done():
		return false
	}
}
