package stage

import (
	"context"
	"fmt"
	"sync"
	"time"

	"signwire/fsdetect"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
)

const (
	// poseQueue holds three times the burst that the tracker sends once it has chosen a signer.
	poseQueue = 256
	// After this long without a pose, the word under way is withdrawn. That is longer than the tracker holds poses
	// back, and within the translator's deadline.
	wordDeadline = 3 * time.Second
)

// Fsdetect reads fingerspelling in a channel's poses, and publishes one reading for each.
func Fsdetect(ctx context.Context, w Wiring, model *fsdetect.Model) error {
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	if err != nil {
		return err
	}
	s := &spelling{
		model: model, core: fsdetect.New(model), status: w.reporter(NameFsdetect),
		stamper: w.Metrics.Stamper(w.Bus.Name(), NameFsdetect), readings: w.Bus.Publisher(bus.Spelling),
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.status.run(ctx) })

	var cursor bus.Cursor
	var last bus.Delivery[*pb.Pose]
	var silence <-chan time.Time
	for {
		select {
		case last = <-poses:
			switch cursor.Advance(last.Message.GetHeader()) {
			case bus.Rewind:
				s.core = fsdetect.New(model)
			case bus.Gap:
				s.readings.Skip()
			case bus.Next:
			}
			s.answer(last, func() (*pb.Reading, error) { return s.core.Read(last.Message) })
			silence = time.After(wordDeadline)
		case <-silence:
			s.readings.Skip()
			s.answer(last, func() (*pb.Reading, error) { return withdrawn(s.core.Flush()) })
			s.core = fsdetect.New(model)
		case <-ctx.Done():
			return nil
		}
	}
}

// withdrawn empties the spellings of a reading. A word that was cut short is not the word that was signed.
func withdrawn(reading *pb.Reading, err error) (*pb.Reading, error) {
	for i, cut := range reading.GetSpellings() {
		reading.Spellings[i] = &pb.Spelling{Start: cut.GetStart(), End: cut.GetEnd(), Final: true}
	}
	return reading, err
}

type spelling struct {
	model    *fsdetect.Model
	core     *fsdetect.Reader
	status   *reporter
	stamper  telemetry.Stamper
	readings *bus.Publisher
}

func (s *spelling) answer(pose bus.Delivery[*pb.Pose], read func() (*pb.Reading, error)) {
	started := time.Now()
	reading, err := read()
	if err != nil {
		s.status.result(fmt.Errorf("reading fingerspelling failed: %w", err))
		s.core = fsdetect.New(s.model)
		s.readings.Skip()
		return
	}
	s.status.result(nil)
	reading.Header = s.stamper.Follow(pose.Message.GetHeader(), pose.Received, started)
	s.readings.Publish(reading)
}
