package ingest

import (
	"context"
	"sync"
	"time"

	"signwire/ingest"
	"signwire/ingest/gop"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

// A connection outlives its standing by for this long, in case that ended because the lease has come.
const standbyLinger = 2 * time.Second

// Ingester is one replica's ingest of a channel, as its owner or as the standby that takes over without losing a frame.
type Ingester struct {
	open       func(context.Context) (ingest.Source, error)
	testSignal bool

	mutex   sync.Mutex
	waiting *standing
}

// standing is a connection to the source, and what is known of the owner's frames.
type standing struct {
	*ingest.Standby
	// Each returns once its work has stopped.
	stopFollowing, disconnect func()
	taken                     chan struct{}

	recent gop.Cache
	last   *pb.Header
}

// NewIngester does not connect. testSignal says that the source is the test bulletin.
func NewIngester(open func(context.Context) (ingest.Source, error), testSignal bool) *Ingester {
	return &Ingester{open: open, testSignal: testSignal}
}

// StandBy reads the source and the owner's frames, and publishes nothing. It returns a little after ctx is done, or
// then at once if Run has taken its connection over. The wiring needs no lease.
func (i *Ingester) StandBy(ctx context.Context, w stage.Wiring) error {
	// A source that cannot be opened needs no standby, and its owner reports why.
	source, _ := i.open(ctx)
	if standby := ingest.NewStandby(source); standby != nil {
		i.stand(ctx, w, &standing{Standby: standby, taken: make(chan struct{})})
	}
	<-ctx.Done()
	return nil
}

func (i *Ingester) stand(ctx context.Context, w stage.Wiring, s *standing) {
	s.disconnect = background(ctx, s.Run)
	s.stopFollowing = background(ctx, func(ctx context.Context) {
		// Without the owner's frames, the take-over waits for a keyframe.
		_ = stage.FollowVideo(ctx, w, func(video *pb.Video, came stage.Arrival) {
			s.last = video.GetHeader()
			s.recent.Add(video, w.Delay.Load())
			s.Saw(video, came.Received.Add(-came.Behind))
		})
	})
	i.mutex.Lock()
	i.waiting = s
	i.mutex.Unlock()

	select {
	case <-s.taken:
		return
	case <-ctx.Done():
	}
	select {
	case <-s.taken:
		return
	case <-time.After(standbyLinger):
	}
	i.mutex.Lock()
	defer i.mutex.Unlock()
	select {
	case <-s.taken:
	default:
		if i.waiting == s {
			i.waiting = nil
		}
		s.stopFollowing()
		s.disconnect()
	}
}

// Run publishes until ctx is done: from where the last owner stopped if this replica was standing by, and else as [Run].
func (i *Ingester) Run(ctx context.Context, w stage.Wiring) error {
	s := i.take()
	if s == nil {
		return i.startAfresh(ctx, w)
	}
	defer s.disconnect()
	s.stopFollowing()
	sink := newFeedSink(w, i.testSignal, &s.recent)
	sink.publisher.Continue(s.last.GetSequence())
	return sink.run(ctx, func() {
		var origin time.Time
		if s.last == nil {
			origin = awaitOrigin(ctx, w, sink.status)
			if ctx.Err() != nil {
				return
			}
		}
		w.Log.Info("taking over the feed", "channel", w.Bus.Name(), "in_step", s.InStep())
		sink.originNow = s.Origin
		s.TakeOver(origin, sink)
		<-ctx.Done()
		s.disconnect()
	})
}

func (i *Ingester) startAfresh(ctx context.Context, w stage.Wiring) error {
	var source ingest.Source
	opened := stage.Await(ctx, w, pipeline.Ingest, func() (err error) {
		source, err = i.open(ctx)
		return err
	})
	if !opened {
		return nil
	}
	return Run(ctx, w, source, i.testSignal)
}

func (i *Ingester) take() (s *standing) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	s, i.waiting = i.waiting, nil
	if s != nil {
		close(s.taken)
	}
	return s
}

// background runs work beyond the end of ctx, until stop is called. stop waits for it, and can be called twice.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
