package captioner

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

// maxDetails of each kind wait for the picture: the longest delay at 60 poses a second, and some to spare.
const maxDetails = 4096

// details are what viewers can get besides cues, while they wait for their picture.
type details struct {
	scenes         []*pb.Scene
	words, letters []*pb.Word
	sceneOnAir     bool
}

// Scene takes the scene's words.
func (g *Gate) Scene(scene *pb.Scene) { g.details.scenes = queue(g.details.scenes, scene) }

// SceneOnAir reports whether viewers may have a scene's words.
func (g *Gate) SceneOnAir() bool { return g.details.sceneOnAir }

// Word takes a sign or a finished spelling.
func (g *Gate) Word(word *pb.Word) {
	word = g.Printable(word)
	if word != nil {
		g.details.words = queue(g.details.words, word)
	}
}

// Printable returns a word without the candidates for it that are swear words, or nil if its best candidate is one.
// The translator has passed the word's text, but not the letters that it was resolved from.
func (g *Gate) Printable(word *pb.Word) *pb.Word {
	unfit := func(text string) bool { return !strings.EqualFold(text, word.GetText()) && g.swears(text) }
	if word.GetText() == "" || unfit(word.GetSpelling().GetLetters()) || unfit(word.GetSign().GetGloss()) {
		return nil
	}
	word = proto.CloneOf(word)
	if spelling := word.Spelling; spelling != nil {
		spelling.Alternatives = slices.DeleteFunc(spelling.Alternatives, func(other *pb.Alternative) bool { return unfit(other.GetLetters()) })
	}
	if sign := word.Sign; sign != nil {
		sign.Candidates = slices.DeleteFunc(sign.Candidates, func(other *pb.SignCandidate) bool { return unfit(other.GetGloss()) })
	}
	return word
}

func (g *Gate) queueLetters(partial *pb.Sentence) {
	for _, word := range partial.GetWords() {
		if spelling := word.GetSpelling(); spelling != nil && !spelling.GetFinal() {
			g.details.letters = queue(g.details.letters, word)
		}
	}
}

func queue[T any](waiting []T, next T) []T {
	return append(waiting[max(0, len(waiting)+1-maxDetails):], next)
}

func (g *Gate) releaseDetails() {
	r, out := &g.details, &g.result
	for len(r.scenes) > 0 && g.reached(r.scenes[0].GetHeader().GetMediaTime().AsDuration()) {
		if at := r.scenes[0].GetHeader().GetMediaTime().AsDuration(); !g.silences(span{at, at}) {
			out.Scenes, r.sceneOnAir = append(out.Scenes, r.scenes[0]), true
		}
		r.scenes = r.scenes[1:]
	}
	if r.sceneOnAir && (g.hold.on || g.policy.Approval) {
		out.Scenes, r.sceneOnAir = append(out.Scenes, &pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(g.clock.Air)}}), false
	}
	r.words, out.Words = g.part(r.words)
	r.letters, out.Letters = g.part(r.letters)
}

// part splits words into those that still wait and those that air, and loses the rest. A word goes once the
// picture has shown all of it, and shares the fate of its sentence.
func (g *Gate) part(words []*pb.Word) (waiting, due []*pb.Word) {
	for _, word := range words {
		signed := span{startOf(word).AsDuration(), endOf(word).AsDuration()}
		inOne := func(such func(*entry) bool) bool {
			return slices.ContainsFunc(g.entries, func(e *entry) bool { return e.covers(signed) && such(e) })
		}
		switch {
		case !g.reached(signed.to):
			waiting = append(waiting, word)
		case g.silences(signed) || inOne((*entry).overruled) || !readSurely(word, g.policy.LeastShown()):
		case inOne((*entry).editing), g.policy.Delay > 0 && inOne(func(e *entry) bool { return e.fate == Waiting && e.read.GetFinal() }):
			waiting = append(waiting, word)
		default:
			due = append(due, withoutRivals(word, g.policy.LeastShown()))
		}
	}
	return waiting, due
}

// readSurely reports whether a word reaches a threshold, and so does the sign or the spelling that it was read from.
func readSurely(word *pb.Word, threshold float32) bool {
	return reaches(word, threshold) && max(word.GetSign().GetConfidence(), word.GetSpelling().GetConfidence()) >= threshold
}

// withoutRivals leaves out what else a word may have been, which is for the operator. A sign keeps its own gloss
// among its candidates, and any other that reaches the threshold.
func withoutRivals(word *pb.Word, threshold float32) *pb.Word {
	word = proto.CloneOf(word)
	word.Alternatives = nil
	if spelling := word.Spelling; spelling != nil {
		spelling.Alternatives, spelling.Lattice = nil, nil
	}
	if sign := word.Sign; sign != nil {
		sign.Candidates = slices.DeleteFunc(sign.Candidates, func(other *pb.SignCandidate) bool {
			return other.GetGloss() != sign.GetGloss() && other.GetScore() < threshold
		})
	}
	return word
}

// overruled reports whether what the machine read of a sentence is not to be shown.
func (e *entry) overruled() bool {
	return e.changes != nil || e.fate == Dropped || e.fate == Stopped || e.fate == Expired || e.fate == Missed
}

func (g *Gate) reached(at time.Duration) bool { return g.policy.Delay == 0 || at <= g.clock.Air }

// silences reports whether what was read during a span stays off the air. Only sentences can be approved.
func (g *Gate) silences(signed span) bool {
	return g.hold.reached(signed.from) || g.hold.signed(signed) || g.policy.Approval
}
