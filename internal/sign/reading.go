package sign

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/dictionary"
	pb "signwire/proto/signwire/v1"
)

const (
	// shownFrom is the confidence from which a sign is good enough to show.
	shownFrom = 0.5
	// A sign that comes again within repeatGap is the same sign, repeated.
	repeatGap = time.Second
	// alike is the similarity from which a doubtful stretch is more of its neighbour.
	alike = 0.5
)

// A reading is what a stretch was found to be.
type reading struct {
	interval
	embedding  []float32
	candidates []entry
	chances    []float64
	evidence   Evidence
	headshake  bool
}

func (r *reading) confident() bool { return r.chances[0] >= shownFrom }

// repeats says whether r is the sign before it again. A sign made twice, once with a headshake, is not a repeat.
func (r *reading) repeats(before *reading) bool {
	if before == nil || r.start-before.end > repeatGap {
		return false
	}
	if r.confident() && r.headshake != before.headshake {
		return false
	}
	return dictionary.Key(r.candidates[0].gloss) == dictionary.Key(before.candidates[0].gloss) ||
		(!r.confident() || !before.confident()) && dot(r.embedding, before.embedding) >= alike
}

// merged is the surer of two readings, over the time of both.
func merged(first, second *reading) *reading {
	both := *first
	if second.chances[0] > first.chances[0] {
		both = *second
	}
	both.interval, both.headshake = interval{first.start, second.end}, first.headshake || second.headshake
	return &both
}

func (r *reading) sign() *pb.Sign {
	sign := &pb.Sign{
		Start: durationpb.New(r.start), End: durationpb.New(r.end), Headshake: r.headshake,
		Gloss: r.candidates[0].gloss, Language: r.candidates[0].language, Confidence: float32(r.chances[0]),
	}
	for i, candidate := range r.candidates {
		sign.Candidates = append(sign.Candidates, &pb.SignCandidate{Gloss: candidate.gloss, Score: float32(r.chances[i])})
	}
	return sign
}
