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
}

// run captions a file to its end, or as far as it can be read. Decoding, tracking, scene words and the rest each have
// a goroutine. Steps keep their order and nothing flows back, so the number of cores cannot change a caption.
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
	tracked, watched := make(chan []step, burstsAhead), make(chan []step, burstsAhead)
	running.Go(func() { track(ctx, follower, decoded, spare, tracked) })
	running.Go(func() { s.watch(ctx, tracked, watched) })

	for burst := range watched {
		for _, next := range burst {
			err := cmp.Or(ctx.Err(), next.trackErr)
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
	if errors.Is(next.ending, io.EOF) {
		return s.flush(ctx, next.Poses, false)
	}
	if next.ending != nil {
		return errors.Join(next.ending, s.flush(ctx, next.Poses, true))
	}
	for _, err := range next.sceneErrs {
		s.degrade(err)
	}
	for _, seen := range next.scenes {
		s.takeScene(seen)
	}
	return s.takePoses(ctx, next.Poses)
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

// watch turns backdrops into scenes. It is the only user of the watcher.
func (s *stages) watch(ctx context.Context, in <-chan []step, out chan<- []step) {
	defer close(out)
	for burst := range in {
		for i, next := range burst {
			if next.Backdrop != nil && s.watcher != nil && ctx.Err() == nil {
				burst[i].scenes, burst[i].sceneErrs = s.see(ctx, next.Backdrop)
			}
			burst[i].Backdrop = nil
		}
		if !send(ctx, out, burst) {
			return
		}
	}
}

func (s *stages) see(ctx context.Context, backdrop *tracker.Backdrop) ([]*pb.Scene, []error) {
	seen, readErr := s.watcher.See(backdrop.Time, backdrop.Picture)
	if seen.Shot == nil {
		return []*pb.Scene{seen.Scene}, []error{readErr}
	}
	description, err := s.describer.Describe(ctx, seen.Shot, nil)
	return []*pb.Scene{seen.Scene, s.watcher.Add(description)}, []error{readErr, err}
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
