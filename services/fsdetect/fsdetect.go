package fsdetect

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/fsdetect"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
)

// Run reads fingerspelling in a channel's poses, and publishes one reading for each. It reads the last seconds'
// poses again as it starts, so it has nothing to finish when it hands over.
func Run(ctx context.Context, w stage.Wiring, model *fsdetect.Model) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
	if err != nil {
		return err
	}
	s := newSpelling(w, model)
	if err := w.Bus.Answer(ctx, bus.RecentReadings, func() proto.Message { return &pb.RecentReadings{Readings: s.readings.All()} }); err != nil {
		return err
	}
	running.Go(func() { s.status.Run(ctx) })

	var silence <-chan time.Time
	for {
		select {
		case delivery := <-poses:
			if !w.Accepts(bus.Pose, delivery.Message) {
				continue
			}
			var earlier pb.RecentPoses
			if s.last.Message == nil && delivery.Message.GetHeader().GetSequence() > 1 {
				stage.AskRecent(ctx, w, bus.RecentPoses, &earlier)
			}
			s.take(stage.Before(stage.Since(earlier.GetPoses(), 0), stage.MediaTime(delivery.Message)), delivery)
			silence = time.After(fsdetect.Patience)
		case <-silence:
			s.readings.Skip()
			s.answer(s.core.Withdraw)
		case <-w.Bus.Leaving():
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

type spelling struct {
	wiring   stage.Wiring
	model    *fsdetect.Model
	core     *fsdetect.WholeReader
	status   *stage.Reporter
	stamper  telemetry.Stamper
	readings *stage.Recent[*pb.Reading]

	cursor bus.Cursor
	last   bus.Delivery[*pb.Pose]
}

func newSpelling(w stage.Wiring, model *fsdetect.Model) *spelling {
	return &spelling{
		wiring: w, model: model, core: fsdetect.NewWhole(model), status: w.Reporter(pipeline.Fsdetect).WorksOn("poses"),
		stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Fsdetect), readings: &stage.Recent[*pb.Reading]{Publisher: w.Bus.Publisher(bus.Spelling)},
	}
}

// take answers a pose. The spellings in any earlier ones, which another owner has answered, go into the same reading.
func (s *spelling) take(earlier []*pb.Pose, delivery bus.Delivery[*pb.Pose]) {
	defer s.status.Work()()
	s.answer(func() (reading *pb.Reading, err error) {
		var spellings []*pb.Spelling
		for _, pose := range append(earlier, delivery.Message) {
			reading, err = s.read(bus.Delivery[*pb.Pose]{Message: pose, Received: delivery.Received})
			if err != nil {
				return nil, err
			}
			for _, next := range reading.GetSpellings() {
				spellings = append(slices.DeleteFunc(spellings, func(old *pb.Spelling) bool { return proto.Equal(old.GetStart(), next.GetStart()) }), next)
			}
		}
		reading.Spellings = spellings
		if len(earlier) > 0 {
			reading.RereadFrom = durationpb.New(s.core.WholeFrom())
		}
		return reading, nil
	})
}

func (s *spelling) read(delivery bus.Delivery[*pb.Pose]) (*pb.Reading, error) {
	pose, last := delivery.Message, s.last.Message
	step := s.cursor.Advance(pose.GetHeader())
	s.last = delivery
	joinedLate := last == nil && pose.GetHeader().GetSequence() > 1
	switch {
	case step == bus.Rewind:
		s.core = fsdetect.NewWhole(s.model)
	case joinedLate, step == bus.Gap && pose.GetSigner().GetId() != last.GetSigner().GetId():
		s.core.Interrupt()
	}
	reading, afterGap, err := s.core.Read(pose)
	if afterGap && !joinedLate || step == bus.Gap {
		s.readings.Skip()
	}
	return reading, err
}

func (s *spelling) answer(read func() (*pb.Reading, error)) {
	started := time.Now()
	var reading *pb.Reading
	err := s.wiring.Contain(func() (err error) {
		reading, err = read()
		return err
	})
	if err != nil {
		s.status.Result(fmt.Errorf("reading fingerspelling failed: %w", err))
		s.core = fsdetect.NewWhole(s.model)
		s.core.Interrupt()
		s.readings.Skip()
		return
	}
	s.status.Result(nil)
	reading.Header = s.stamper.Follow(s.last.Message.GetHeader(), s.last.Received, started)
	s.readings.Publish(reading)
}
