package sign

import (
	"math"
	"slices"
	"time"

	"signwire/internal/inference"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const (
	frameValues = (pose.BodyPoints + 2*pose.HandPoints + pose.FacePoints) * pose.Stride
	// farthest is beyond any picture, in pixels. It also keeps NaN and infinity out.
	farthest = 1e6
	// minWeight is what a step needs to count as signing. Resting hands get less.
	minWeight = 0.05
	// Hands that have kept still for longestHold are holding a sign that is over, and would be read as another.
	longestHold = 500 * time.Millisecond
)

// Feature is the encoder's vector for one moment. It is zeros while no hand is up.
type Feature struct {
	Time   time.Duration
	Values []float32
	// Signing says that the moment counts towards a stretch.
	Signing bool
}

// A step is the encoder's answer for one frame. Its weight, from 0 to 1, is how much the frame tells about a sign.
type step struct {
	Feature
	weight float32
	active bool
}

func (s step) signing() bool { return s.active && s.weight >= minWeight }

// A frame is a pose as the graph takes it: every point's x, y and depth in pixels, and its confidence.
// A missing part is zeros.
type frame struct {
	time          time.Duration
	values        []float32
	active, hands bool
}

func timeOf(p *pb.Pose) time.Duration { return p.GetHeader().GetMediaTime().AsDuration() }

func frameOf(p *pb.Pose) frame {
	active := p.GetActive() && p.GetStill().AsDuration() < longestHold
	taken := frame{time: timeOf(p), values: make([]float32, 0, frameValues), active: active}
	scale := [pose.Stride]float32{float32(p.GetWidth()), float32(p.GetHeight()), float32(p.GetWidth()), 1}
	add := func(points []float32, count int) bool {
		start := len(taken.values)
		taken.values = taken.values[:start+count*pose.Stride]
		part := taken.values[start:]
		if len(points) != len(part) {
			return false
		}
		for i, value := range points {
			part[i] = value * scale[i%pose.Stride]
			if !(math.Abs(float64(part[i])) < farthest) {
				clear(part)
				return false
			}
		}
		return true
	}
	body, left, right := add(p.GetBody(), pose.BodyPoints), add(p.GetLeftHand(), pose.HandPoints), add(p.GetRightHand(), pose.HandPoints)
	add(p.GetFace(), pose.FacePoints)
	taken.hands = body && (left || right)
	return taken
}

// stepper puts poses on the encoder's frame rate, and runs it on the frames around each.
type stepper struct {
	encoder *Encoder
	batch   *inference.Batch
	last    frame
	// context ends with the newest frame. It is empty before the first pose.
	context []frame
}

func newStepper(encoder *Encoder) *stepper {
	s := &stepper{encoder: encoder, batch: encoder.graph.NewBatch()}
	s.batch.Resize(1)
	return s
}

// add takes a pose that is later than the last, and returns the steps that it completes.
func (s *stepper) add(p *pb.Pose) (steps []step, err error) {
	taken, before := frameOf(p), s.last
	s.last = taken
	if len(s.context) == 0 {
		s.context = slices.Repeat([]frame{taken}, s.encoder.behind+1)
		return s.answer(nil)
	}
	for due := s.nextDue(); due <= taken.time && err == nil; due = s.nextDue() {
		nearest := taken
		if due-before.time < taken.time-due {
			nearest = before
		}
		steps, err = s.extend(nearest, steps)
	}
	return steps, err
}

// finish returns the steps that are still due, as if the last pose were held, and starts afresh.
func (s *stepper) finish() (steps []step, err error) {
	for i := 0; i < s.encoder.ahead && len(s.context) > 0 && err == nil; i++ {
		steps, err = s.extend(s.last, steps)
	}
	s.context = nil
	return steps, err
}

// unanswered is the time of the first frame that has no step yet.
func (s *stepper) unanswered() (time.Duration, bool) {
	if len(s.context) <= s.encoder.behind {
		return 0, false
	}
	return s.context[s.encoder.behind].time, true
}

func (s *stepper) nextDue() time.Duration {
	return s.context[len(s.context)-1].time + s.encoder.interval
}

func (s *stepper) extend(next frame, steps []step) ([]step, error) {
	next.time = s.nextDue()
	s.context = append(s.context, next)
	return s.answer(steps)
}

func (s *stepper) answer(steps []step) ([]step, error) {
	context := s.context
	if len(context) <= s.encoder.behind+s.encoder.ahead {
		return steps, nil
	}
	s.context = context[1:]
	own := context[s.encoder.behind]
	answer := step{
		Feature: Feature{Time: own.time, Values: make([]float32, s.encoder.FeatureSize())},
		// The tracker takes a frame or two to see that hands are up.
		active: own.active || context[min(s.encoder.behind+2, len(context)-1)].active,
	}
	if own.hands {
		for i, each := range context {
			copy(s.batch.Input(0, 0)[i*frameValues:], each.values)
		}
		if err := s.batch.Run(); err != nil {
			return steps, err
		}
		if vector := s.batch.Output(vectorOutput, 0); Dot(vector, vector) < math.MaxFloat32 {
			copy(answer.Values, vector)
			answer.weight = s.batch.Output(weightOutput, 0)[0]
		}
	}
	return append(steps, answer), nil
}
