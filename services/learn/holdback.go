package learn

import (
	"errors"
	"math"
	"slices"
	"time"

	"signwire/captioner/subtitle"
	"signwire/translator/learn"
)

const (
	// One sentence in heldBackPart is held back, up to longestHeldBack of them. More would make each trial slow.
	heldBackPart    = 5
	longestHeldBack = 20 * time.Minute
)

// errTooLittle is why one sentence teaches nothing.
var errTooLittle = errors.New("the subtitles hold under two sentences, and one must be held back to score on: give more video, or teach a sign with `signwire dictionary add`")

// holdBack marks the last sentences of the last videos, since a station learns from the past to caption what comes later.
func holdBack(programmes []*programme) error {
	var sentences []*learn.Sentence
	for _, p := range programmes {
		for i := range p.video.Sentences {
			p.video.Sentences[i].HeldBack = false
			sentences = append(sentences, &p.video.Sentences[i])
		}
	}
	if len(sentences) < 2 {
		return errTooLittle
	}
	var length time.Duration
	for _, each := range slices.Backward(sentences[len(sentences)-max(len(sentences)/heldBackPart, 1):]) {
		if length < longestHeldBack {
			each.HeldBack = true
		}
		length += each.End - each.Start
	}
	return nil
}

// heldBack gives the part of a video that is not learnt from, and its subtitles. It has none if all is learnt from.
func (p *programme) heldBack() (learn.Span, []subtitle.Cue) {
	sentences := p.video.Sentences
	first := slices.IndexFunc(sentences, func(s learn.Sentence) bool { return s.HeldBack })
	if first < 0 {
		return learn.Span{}, nil
	}
	if first == 0 {
		return learn.Span{End: math.MaxInt64}, p.Subtitles
	}
	// The middle of the pause cuts neither sentence.
	start := p.aligned.SigningOf(sentences[first]).Start
	start = min(start, (p.aligned.SigningOf(sentences[first-1]).End+start)/2)
	cues := slices.DeleteFunc(slices.Clone(p.Subtitles), func(cue subtitle.Cue) bool { return cue.Start < sentences[first].Start })
	return learn.Span{Start: start, End: math.MaxInt64}, cues
}
