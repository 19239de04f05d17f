package translator

import (
	"context"
	"errors"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/translator/corrected"
)

// listenForCorrections subscribes, and returns a function that teaches the operator's corrections until ctx ends.
// It has queues of its own, so that a slow disk never holds a sentence up.
func listenForCorrections(ctx context.Context, w stage.Wiring, teacher *corrected.Teacher) (func(), error) {
	poses, noPoses := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, stage.PoseQueue)
	resolutions, noResolutions := bus.Subscribe[pb.Resolution](ctx, w.Bus, bus.Resolution, stage.PoseQueue)
	airings, noAirings := bus.Subscribe[pb.Airing](ctx, w.Bus, bus.Airing, stage.PoseQueue)
	return func() {
		for {
			select {
			case delivery := <-poses:
				if stage.WellFormed(delivery.Message) {
					teacher.Pose(delivery.Message)
				}
			case delivery := <-resolutions:
				if word := delivery.Message.GetWord(); word != nil {
					teacher.Word(word)
				}
			case delivery := <-airings:
				teachFrom(w, teacher, delivery.Message.GetSentences())
			case <-ctx.Done():
				return
			}
		}
	}, errors.Join(noPoses, noResolutions, noAirings)
}

func teachFrom(w stage.Wiring, teacher *corrected.Teacher, sentences []*pb.DeskSentence) {
	for _, sentence := range sentences {
		taught, err := teacher.Sentence(sentence, sentence.GetFate() == string(captioner.Dropped), time.Now())
		if err != nil {
			w.Log.Warn("a correction was not taught", "channel", w.Bus.Name(), "sentence", sentence.GetId(), "error", err)
		}
		if len(taught.Words) > 0 {
			w.Log.Info("taught a correction", "channel", w.Bus.Name(), "words", len(taught.Words), "batch", taught.Batch)
		}
	}
}
