package ingest

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
)

const (
	// Two seconds of packets of 20 ms.
	aacQueue = 100
	// The source's own AAC counts as ended once this much Opus has gone out without it.
	ownAACLasts = time.Second
)

// originalSender publishes the source's own streams, and the costly ones only while somebody wants them. It is safe for
// concurrent use.
type originalSender struct {
	wiring stage.Wiring
	sounds chan *pb.Audio

	mutex     sync.Mutex
	publisher *bus.Publisher
	// When each was last wanted.
	pictureWanted, aacWanted time.Time
	// Every picture since a keyframe has been sent.
	sendingPicture bool
	// The media time up to which the source's own AAC serves.
	ownAACUntil time.Duration
}

func newOriginalSender(w stage.Wiring) *originalSender {
	return &originalSender{wiring: w, sounds: make(chan *pb.Audio, aacQueue), publisher: w.Bus.Publisher(bus.Original)}
}

// run blocks until ctx is done.
func (s *originalSender) run(ctx context.Context, wants <-chan bus.Delivery[*pb.Want]) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		ingest.MakeAAC(ctx, s.sounds, s.send, func(err error) {
			s.wiring.Log.Warn("the sound cannot be made into AAC", "channel", s.wiring.Bus.Name(), "error", err)
		})
	})
	for {
		select {
		case want := <-wants:
			s.want(want.Message, want.Received)
		case <-ctx.Done():
			return
		}
	}
}

func (s *originalSender) want(want *pb.Want, now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if want.GetPicture() {
		s.pictureWanted = now
	}
	if want.GetAac() {
		s.aacWanted = now
	}
}

func (s *originalSender) send(original *pb.Original) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch track := original.GetTrack(); {
	case track == pb.Original_TRACK_PICTURE:
		s.sendingPicture = time.Since(s.pictureWanted) < bus.WantLasts && (s.sendingPicture || original.GetKeyframe())
		if !s.sendingPicture {
			return
		}
	case track == pb.Original_TRACK_SOUND && media.Codec(original.GetCodec()) == media.AAC:
		s.ownAACUntil = stage.MediaTime(original) + ownAACLasts
	case track == pb.Original_TRACK_MADE_AAC && s.ownAACUntil > 0 && stage.MediaTime(original) < s.ownAACUntil:
		return
	}
	original.Header.CaptureTime = timestamppb.Now()
	s.publisher.Publish(original)
}

// heard takes each packet of Opus that has gone out.
func (s *originalSender) heard(audio *pb.Audio) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.aacWanted) >= bus.WantLasts || stage.MediaTime(audio) < s.ownAACUntil {
		return
	}
	select {
	case s.sounds <- audio:
	default:
		s.wiring.Dropped(bus.Original, "queue_full")
	}
}
