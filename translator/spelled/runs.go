package spelled

import (
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

// Lone letters this close together are one word.
const letterGap = time.Second

// Runs joins the lone letters of a careful speller, whose hands drop after each, into one spelling.
type Runs struct {
	open *pb.Spelling // not final; nil between runs
}

// Take gives the spellings that stand for one of fsdetect's.
func (r *Runs) Take(spelling *pb.Spelling) []*pb.Spelling {
	if !spelling.GetFinal() || spelling.GetLetters() == "" {
		return []*pb.Spelling{spelling}
	}
	lone, sure := len(spelling.GetLetters()) == 1, spelling.GetConfidence() >= confidence.Showable
	var out []*pb.Spelling
	if !lone || len(r.open.GetLattice()) >= longestKey {
		out = r.End()
	} else {
		out = r.EndBefore(spelling.GetStart().AsDuration())
	}
	switch {
	case lone && sure && r.open == nil:
		r.open = proto.CloneOf(spelling)
		r.open.Final, r.open.Lattice = false, latticeOf(spelling)
		return append(out, proto.CloneOf(r.open))
	case lone && sure:
		count := float32(len(r.open.GetLetters()))
		r.open.Confidence = (r.open.GetConfidence()*count + spelling.GetConfidence()) / (count + 1)
		r.open.Letters += spelling.GetLetters()
		r.open.End, r.open.Alternatives, r.open.Frames = spelling.GetEnd(), nil, nil
		r.open.Lattice = append(r.open.Lattice, latticeOf(spelling)...)
		withdrawal := &pb.Spelling{Start: spelling.GetStart(), End: spelling.GetEnd(), Final: true}
		return append(out, withdrawal, proto.CloneOf(r.open))
	case lone && r.open != nil:
		// A doubtful letter is not taken as read, but the resolver may find that the word needs it.
		r.open.End, r.open.Frames = spelling.GetEnd(), nil
		r.open.Lattice = append(r.open.Lattice, &pb.LetterSlot{Choices: []*pb.Alternative{
			{Probability: 1 - spelling.GetConfidence()}, {Letters: spelling.GetLetters(), Probability: spelling.GetConfidence()},
		}})
	}
	return append(out, spelling)
}

func latticeOf(lone *pb.Spelling) []*pb.LetterSlot {
	if len(lone.GetLattice()) > 0 {
		return proto.CloneOf(lone).GetLattice()
	}
	return []*pb.LetterSlot{{Choices: []*pb.Alternative{{Letters: lone.GetLetters(), Probability: 1}}}}
}

// EndBefore ends the run if a letter that starts at a time would be too late to join it.
func (r *Runs) EndBefore(at time.Duration) []*pb.Spelling {
	if at-r.open.GetEnd().AsDuration() < letterGap {
		return nil
	}
	return r.End()
}

// End ends the run, if there is one.
func (r *Runs) End() []*pb.Spelling {
	run := r.open
	if run == nil {
		return nil
	}
	run.Final, r.open = true, nil
	return []*pb.Spelling{run}
}

// HoldBack keeps a sentence open while a run in it may still grow.
func (r *Runs) HoldBack(readUntil time.Duration) time.Duration {
	if r.open == nil {
		return readUntil
	}
	return min(readUntil, r.open.GetStart().AsDuration())
}
