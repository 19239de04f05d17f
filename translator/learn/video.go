package learn

import (
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/sign"
)

// Span is a period of a video.
type Span struct{ Start, End time.Duration }

func (s Span) length() time.Duration { return s.End - s.Start }

func (s Span) middle() time.Duration { return s.Start + s.length()/2 }

func (s Span) holds(at time.Duration) bool { return s.Start <= at && at < s.End }

func (s Span) overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// coincides reports whether two spans share a third of the shorter, which two signs in a row do not.
func (s Span) coincides(other Span) bool {
	return 3*(min(s.End, other.End)-max(s.Start, other.Start)) >= min(s.length(), other.length())
}

// Sentence is something that was said, at the times of its subtitles.
type Sentence struct {
	Span
	Text string
	// Spelled lists what is spelled in it, if that is known. Otherwise its names are looked for.
	Spelled []Name
	// HeldBack keeps anything from being found in its signing. It still helps to tell the lag.
	HeldBack bool
}

// Video is one video's sentences, and what was read in its signing. Everything is in order of time.
type Video struct {
	Sentences []Sentence
	// Lag is nil unless it is known beforehand.
	Lag *time.Duration

	// steps are the sign encoder's, for the moments of signing.
	steps     []sign.Feature
	sightings []sighting
	spellings []spelling
	// moving has the periods in which the hands are up.
	moving []Span
	end    time.Duration
}

// A sighting is one sign that a place may hold, with its calibrated probability.
type sighting struct {
	Span
	gloss  string
	chance float64
}

// A spelling is some letters as they were read.
type spelling struct {
	Span
	letters    string
	confidence float64
}

// AddPose takes the video's next pose.
func (v *Video) AddPose(pose *pb.Pose) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	if last := len(v.moving) - 1; pose.GetActive() && last >= 0 && v.moving[last].End == v.end {
		v.moving[last].End = at
	} else if pose.GetActive() {
		v.moving = append(v.moving, Span{at, at})
	}
	v.end = at
}

// AddFeatures takes what the spotter gave next.
func (v *Video) AddFeatures(features []sign.Feature) {
	for _, feature := range features {
		if feature.Signing {
			v.steps = append(v.steps, feature)
		}
	}
}

// AddWords takes the next signs and spellings that the translator read, doubtful ones too.
func (v *Video) AddWords(words []*pb.Word) {
	for _, word := range words {
		if read := word.GetSpelling(); read != nil {
			span := Span{read.GetStart().AsDuration(), read.GetEnd().AsDuration()}
			v.spellings = append(v.spellings, spelling{span, read.GetLetters(), float64(read.GetConfidence())})
		}
		seen := word.GetSign()
		for _, candidate := range seen.GetCandidates() {
			span := Span{seen.GetStart().AsDuration(), seen.GetEnd().AsDuration()}
			v.sightings = append(v.sightings, sighting{span, candidate.GetGloss(), float64(candidate.GetScore())})
		}
	}
}
