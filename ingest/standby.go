package ingest

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// A standby holds this much of its own feed, which has a keyframe in it even if they are 10 s apart.
	longestHeld  = 12 * time.Second
	maxHeldBytes = 32 << 20
	// The owner's last frame is known by the run of frames that ends in it, since one frame of a still picture is
	// much like another. A standby that has just connected may have only the shortest run.
	longestRun, shortestRun = 32, 4
	// Two connections to a source get the same frame within this time.
	largestOffset = 3 * time.Second
)

// Standby reads a feed that another replica is sending, so that it can go on with the very next frame. A new
// connection would have to wait for a keyframe. It is safe for concurrent use.
type Standby struct {
	source Source
	clock  *Clock

	mutex      sync.Mutex
	own, owner []heldFrame
	heldBytes  int
	waiting    string
	treatments map[string]string
	// Set by TakeOver. Until the feed is joined to the owner's, nothing but words reaches the sink.
	sink   Sink
	origin time.Time
	joined bool
	// What turns this clock's time into the channel's, and where the owner's sound has certainly ended.
	offset, soundFrom time.Duration
}

type heldFrame struct {
	*pb.Video
	arrived time.Time
}

func (f heldFrame) time() time.Duration { return f.GetHeader().GetMediaTime().AsDuration() }

// NewStandby returns nil for a source that needs none: a file starts with a keyframe, and a webcam sends to one replica.
func NewStandby(source Source) *Standby {
	if source == nil || !source.Shared() {
		return nil
	}
	return &Standby{source: source, clock: NewClock(time.Time{}), treatments: map[string]string{}}
}

// Run is like the package's, and goes on through the take-over.
func (s *Standby) Run(ctx context.Context) { Run(ctx, s.source, s.clock, standbySink{s}) }

// Saw takes each frame that the owner sends, in order, and when it would have come had it not been held up.
func (s *Standby) Saw(video *pb.Video, arrived time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.owner = append(s.owner[max(0, len(s.owner)+1-longestRun):], heldFrame{video, arrived})
}

// InStep reports whether a take-over now would go on with the owner's next frame.
func (s *Standby) InStep() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.findLast() >= 0
}

// TakeOver sends the sink all that follows the owner's last frame. Where that frame is not among the standby's own, as
// when both transcode, it starts at a later keyframe. The origin is as in [NewClock], and counts if no frame was seen.
func (s *Standby) TakeOver(origin time.Time, sink Sink) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sink, s.origin = sink, origin
	for track, treatment := range s.treatments {
		sink.Treating(track, treatment)
	}
	if s.waiting != "" {
		sink.Waiting(s.waiting)
	}
}

// Origin is as the clock's. Only the sink's Video may call it.
func (s *Standby) Origin() time.Time { return s.clock.Origin().Add(-s.offset) }

func (s *Standby) hold(frame heldFrame) {
	s.own, s.heldBytes = append(s.own, frame), s.heldBytes+len(frame.GetData())
	for len(s.own) > 1 && (s.heldBytes > maxHeldBytes || frame.arrived.Sub(s.own[0].arrived) > longestHeld) {
		s.heldBytes -= len(s.own[0].GetData())
		s.own[0], s.own = heldFrame{}, s.own[1:]
	}
}

// join sets the offset and returns the frames to send, if it can yet.
func (s *Standby) join() (frames []heldFrame, joined bool) {
	// The channel's media time at some moment.
	known, at := time.Duration(0), s.origin
	if len(s.owner) > 0 {
		last := s.owner[len(s.owner)-1]
		known, at = last.time(), last.arrived
		s.soundFrom = known + 2*soundLead
	}
	if same := s.findLast(); same >= 0 {
		s.offset = known - s.own[same].time()
		return s.own[same+1:], true
	}
	for i, frame := range slices.Backward(s.own) {
		if frame.GetKeyframe() && (len(s.owner) == 0 || frame.arrived.After(at)) {
			s.offset = -frame.time()
			if !at.IsZero() {
				s.offset += known + max(frame.arrived.Sub(at).Round(time.Microsecond), smallestStep)
			}
			return s.own[i:], true
		}
	}
	return nil, false
}

// findLast returns the place of the owner's last frame among the standby's own, or -1.
func (s *Standby) findLast() int {
	found, nearest := -1, largestOffset
	for i := range s.own {
		run := min(i+1, len(s.owner))
		if run < shortestRun {
			continue
		}
		offset := s.own[i].arrived.Sub(s.owner[len(s.owner)-1].arrived).Abs()
		same := func(a, b heldFrame) bool { return bytes.Equal(a.GetData(), b.GetData()) }
		if offset < nearest && slices.EqualFunc(s.own[i+1-run:i+1], s.owner[len(s.owner)-run:], same) {
			found, nearest = i, offset
		}
	}
	return found
}

func (s *Standby) send(frame heldFrame) {
	frame.Header.MediaTime = durationpb.New(frame.time() + s.offset)
	s.sink.Video(frame.Video, frame.arrived)
}

// standbySink keeps the methods of a [Sink] out of the standby's own.
type standbySink struct{ *Standby }

// joinsMidstream says that frames are of use without their keyframe, because the owner has sent it.
func (s standbySink) joinsMidstream() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return !s.joined
}

func (s standbySink) Video(video *pb.Video, arrived time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting = ""
	if s.joined {
		s.send(heldFrame{video, arrived})
		return
	}
	s.hold(heldFrame{video, arrived})
	if s.sink == nil {
		return
	}
	frames, joined := s.join()
	if !joined {
		s.sink.Waiting(s.source.String() + ": connected, and waiting for a keyframe")
		return
	}
	for _, frame := range frames {
		frame.Held = durationpb.New(max(arrived.Sub(frame.arrived), 0))
		s.send(frame)
	}
	s.joined, s.own, s.owner = true, nil, nil
}

func (s standbySink) Audio(audio *pb.Audio) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if at := audio.GetHeader().GetMediaTime().AsDuration() + s.offset; s.joined && at >= s.soundFrom {
		audio.Header.MediaTime = durationpb.New(at)
		s.sink.Audio(audio)
	}
}

func (s standbySink) Original(original *pb.Original) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if at := original.GetHeader().GetMediaTime().AsDuration() + s.offset; s.joined && at >= s.soundFrom {
		original.Header.MediaTime = durationpb.New(at)
		s.sink.Original(original)
	}
}

func (s standbySink) AudioDropped() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.joined {
		s.sink.AudioDropped()
	}
}

// Waiting also forgets the frames so far, since the next may not follow from them.
func (s standbySink) Waiting(reason string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting, s.own, s.heldBytes = reason, nil, 0
	if s.sink != nil {
		s.sink.Waiting(reason)
	}
}

func (s standbySink) Treating(track, treatment string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.treatments[track] = treatment
	if s.sink != nil {
		s.sink.Treating(track, treatment)
	}
}
