package stage

import (
	"context"
	"fmt"
	"sync"
	"time"

	"signwire/fsdetect"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// poseQueue holds three times the burst that the tracker sends once it has chosen a signer.
const poseQueue = 256

// Fsdetect reads fingerspelling in a channel's poses, and publishes one reading for each.
func Fsdetect(ctx context.Context, w Wiring, model *fsdetect.Model) error {
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	if err != nil {
		return err
	}
	status, stamper, readings := w.reporter(NameFsdetect), w.Metrics.Stamper(w.Bus.Name(), NameFsdetect), w.Bus.Publisher(bus.Spelling)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { status.run(ctx) })

	reader := fsdetect.New(model)
	var cursor bus.Cursor
	for {
		var delivery bus.Delivery[*pb.Pose]
		select {
		case delivery = <-poses:
		case <-ctx.Done():
			return nil
		}
		pose, started := delivery.Message, time.Now()
		switch cursor.Advance(pose.GetHeader()) {
		case bus.Rewind:
			reader = fsdetect.New(model)
		case bus.Gap:
			readings.Skip()
		case bus.Next:
		}
		reading, err := reader.Read(pose)
		if err != nil {
			status.result(fmt.Errorf("reading fingerspelling failed: %w", err))
			reader = fsdetect.New(model)
			readings.Skip()
			continue
		}
		status.result(nil)
		reading.Header = stamper.Follow(pose.GetHeader(), delivery.Received, started)
		readings.Publish(reading)
	}
}
