package fsdetect

import (
	"math"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const maxAlternatives = 5

// calibration holds the weights that turn evidence into the share of a spelling's letters that is expected
// to be right. They are fitted on signers whom the model has not seen.
type calibration struct {
	Bias float64 `json:"bias"`
	// Spelled weighs how sure the tags are, and Letters how sure the lattice is, both as log odds.
	Spelled float64 `json:"spelled"`
	Letters float64 `json:"letters"`
	// Count and Seconds weigh the logarithms of the number of letters and of the span's length.
	Count   float64 `json:"count"`
	Seconds float64 `json:"seconds"`
}

// spell reads a span. The spelling has no letters when the span holds none.
func (m *Model) spell(span []frame, final bool) *pb.Spelling {
	start, end := span[0].time, span[len(span)-1].time+m.interval
	spelling := &pb.Spelling{Start: durationpb.New(start), End: durationpb.New(end), Final: final}
	span = steadied(span)
	readings := beamSearch(span)
	if len(readings[0].labels) == 0 {
		return spelling
	}
	spelling.Letters, spelling.Lattice = m.text(readings[0].labels), m.lattice(span, readings)
	if final {
		spelling.Frames = m.pooled(span)
	}
	for _, reading := range readings[:min(len(readings), maxAlternatives)] {
		if len(reading.labels) > 0 && reading.probability() >= faintest/10 {
			spelling.Alternatives = append(spelling.Alternatives, &pb.Alternative{Letters: m.text(reading.labels), Probability: float32(reading.probability())})
		}
	}

	var letters float64
	for _, slot := range spelling.GetLattice() {
		letters += float64(slot.GetChoices()[0].GetProbability()) / float64(len(spelling.GetLattice()))
	}
	weights := m.calibration
	odds := weights.Bias + weights.Spelled*logOdds(spelledAtLetters(span, readings[0].labels)) + weights.Letters*logOdds(letters) +
		weights.Count*math.Log(float64(len(readings[0].labels))) + weights.Seconds*math.Log((end-start).Seconds())
	spelling.Confidence = float32(1 / (1 + math.Exp(-odds)))
	return spelling
}

// spelledAtLetters is the mean tag of the frames that hold a reading's letters. Between them, hands move as in any sign.
func spelledAtLetters(span []frame, reading labels) float64 {
	var spelled, total float64
	for _, f := range span {
		var weight float64
		for _, label := range reading {
			weight = max(weight, float64(f.letters[label]))
		}
		spelled, total = spelled+weight*float64(f.spelled()), total+weight
	}
	return spelled / total
}

func (m *Model) text(reading labels) string {
	letters := make([]rune, len(reading))
	for i, label := range reading {
		letters[i] = m.alphabet[label-1]
	}
	return string(letters)
}

func logOdds(probability float64) float64 {
	probability = max(0.005, min(0.995, probability))
	return math.Log(probability / (1 - probability))
}
