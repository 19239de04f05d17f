package captioner

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"signwire/captioner/corrections"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
)

// RecordingCorrections returns a stage that runs the gate, and meanwhile saves the operator's corrections in a folder.
// It listens as a replica does, so that a slow disk never holds a cue up. With no folder it is the gate alone.
func RecordingCorrections(folder string, gate func(context.Context, stage.Wiring) error) func(context.Context, stage.Wiring) error {
	if folder == "" {
		return gate
	}
	return func(ctx context.Context, w stage.Wiring) error {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		airings, noAirings := bus.Subscribe[pb.Airing](ctx, w.Bus, bus.Airing, airingQueue)
		poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
		if err := errors.Join(noAirings, noPoses); err != nil {
			return err
		}
		recorder := corrections.NewRecorder(filepath.Join(folder, w.Bus.Name()))
		running.Go(func() {
			for {
				select {
				case delivery := <-poses:
					if stage.WellFormed(delivery.Message) {
						recorder.Pose(delivery.Message)
					}
				case delivery := <-airings:
					take := recorder.Sentence
					if delivery.Message.GetRecap() != nil {
						take = recorder.Recap
					}
					for _, sentence := range delivery.Message.GetSentences() {
						if err := take(sentence); err != nil {
							w.Log.Warn("a correction was not saved for training", "channel", w.Bus.Name(), "sentence", sentence.GetId(), "error", err)
						}
					}
				case <-ctx.Done():
					return
				}
			}
		})
		return gate(ctx, w)
	}
}
