package sign

import (
	"errors"
	"time"

	pb "signwire/proto/signwire/v1"
)

// ErrNoSigning means that a clip cannot be an example of a sign.
var ErrNoSigning = errors.New("no signing was seen: the head, the shoulders and a raised hand must be in the picture")

// Embed returns the embedding of an example's sign, or ErrNoSigning.
func (e *Encoder) Embed(example *pb.SignExample) ([]float32, error) {
	poses := example.GetPoses()
	start, end := example.GetStart().AsDuration(), example.GetEnd().AsDuration()
	steps := newStepper(e)
	sum := make([]float32, e.FeatureSize())
	var signing time.Duration
	take := func(answers []step, err error) error {
		for _, answer := range answers {
			if answer.signing() && (end == 0 || start <= answer.Time && answer.Time < end) {
				addTo(sum, answer.Values)
				signing += e.interval
			}
		}
		return err
	}
	for i, p := range poses {
		if i > 0 && !follows(timeOf(poses[i-1]), timeOf(p)) {
			if err := take(steps.finish()); err != nil {
				return nil, err
			}
		}
		if err := take(steps.add(p)); err != nil {
			return nil, err
		}
	}
	if err := take(steps.finish()); err != nil {
		return nil, err
	}
	if signing < shortestSign || !normalise(sum) {
		return nil, ErrNoSigning
	}
	return sum, nil
}
