package offline

import (
	"context"
	"errors"

	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

// Passage is signing that has already been tracked.
type Passage struct {
	Poses []*pb.Pose
	// In order of time.
	Scenes []*pb.Scene
	// The sentence before it.
	Previous string
	// The least confidence of a word that is shown.
	Threshold float32
}

// Replayed is what a passage was read as.
type Replayed struct {
	// Signs and spellings, doubtful ones too.
	Words []*pb.Word
	// The final cues, and apart from them the notices of signing that got none.
	Cues, Notices []subtitle.Cue
}

// Replay takes a passage through the stages that follow the tracker. Cues are made only if they are wanted, since they
// need the language model. A model that fails is an error, because a measurement without it would mislead.
func Replay(ctx context.Context, loaded Models, passage Passage, cues bool) (replayed Replayed, err error) {
	s := newStages(loaded, Options{Threshold: passage.Threshold}, "", func(next item) {
		if next.hasWords() {
			replayed.Cues = append(replayed.Cues, *next.cue)
		} else if next.cue != nil {
			replayed.Notices = append(replayed.Notices, *next.cue)
		}
	})
	s.replayed = &replayed
	if len(passage.Poses) > 0 {
		s.translator.Recall(passage.Poses[0].GetHeader().GetMediaTime().AsDuration(), passage.Previous)
		s.writer.Correct(0, passage.Previous)
	}
	if !cues {
		s.writer = nil
	}
	spelt, err := s.spell(passage.Poses)
	if err != nil {
		return replayed, err
	}
	scenes := passage.Scenes
	for i, pose := range passage.Poses {
		for len(scenes) > 0 && scenes[0].GetHeader().GetMediaTime().AsDuration() <= pose.GetHeader().GetMediaTime().AsDuration() {
			s.takeScene(scenes[0])
			scenes = scenes[1:]
		}
		s.takePoses(ctx, spelt[i:i+1])
	}
	err = s.flush(ctx, false)
	return replayed, errors.Join(err, ctx.Err(), errors.Join(s.degraded...))
}
