package latency

import (
	"slices"
	"strings"
	"time"
	"unicode"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

const (
	// More than the longest delay can hold.
	sourcesKept = 64
	// These keep a cue's header small.
	maxLinks      = 12
	maxSceneWords = 24
)

// source is a spelling or a scene that cues can link to.
type source struct {
	link *pb.Link
	// The way that it came, under the link's trace context.
	header *pb.Header
	// Of a spelling.
	start time.Duration
	// Owned by Run.
	exported bool
}

// Resolution notes a spelling or a scene, and gives it a trace of its own.
func (r *Recorder) Resolution(resolution *pb.Resolution) {
	came, spelling := resolution.GetHeader(), resolution.GetWord().GetSpelling()
	if spelling == nil && resolution.GetScene() == nil {
		return
	}
	next := &source{link: &pb.Link{Traceparent: telemetry.NewTraceparent()}, start: spelling.GetStart().AsDuration()}
	next.header = &pb.Header{
		Channel: r.bus.Name(), MediaTime: came.GetMediaTime(), Traceparent: next.link.GetTraceparent(),
		Stamps: came.GetStamps(), Skews: r.metrics.Skews(came.GetStamps()),
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if spelling != nil {
		next.link.Kind, next.link.Read, next.link.Word = telemetry.LinkSpelling, spelling.GetLetters(), resolution.GetWord().GetText()
		r.spellings = keepLast(r.spellings, next, sourcesKept)
		return
	}
	words := resolution.GetScene().GetWords()
	next.link.Kind, next.link.Read = telemetry.LinkScene, strings.Join(words[:min(len(words), maxSceneWords)], " ")
	// A scene is sent again every few seconds, and it was the first that brought its words.
	if len(r.scenes) == 0 || r.scenes[len(r.scenes)-1].link.GetRead() != next.link.GetRead() {
		r.scenes = keepLast(r.scenes, next, sourcesKept)
	}
}

// Sentence puts into a sentence's header the links to its spellings, and to the scene that the translator had then.
func (r *Recorder) Sentence(sentence *pb.Sentence) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var links []*pb.Link
	for _, word := range sentence.GetWords() {
		spelling := word.GetSpelling()
		if spelling == nil {
			continue
		}
		link := &pb.Link{Kind: telemetry.LinkSpelling, Read: spelling.GetLetters(), Word: word.GetText()}
		for _, heard := range r.spellings {
			if heard.start == spelling.GetStart().AsDuration() && heard.link.GetRead() == spelling.GetLetters() {
				link.Traceparent = heard.link.GetTraceparent()
			}
		}
		links = append(links, link)
	}
	for _, scene := range slices.Backward(r.scenes) {
		if !translatedAt(scene.header).After(translatedAt(sentence.GetHeader())) {
			if scene.link.GetRead() != "" {
				links = append(links, scene.link)
			}
			break
		}
	}
	sentence.Header.Links = links
}

func translatedAt(header *pb.Header) (at time.Time) {
	for _, stamp := range header.GetStamps() {
		if stamp.GetStage() == pipeline.Translator {
			at = stamp.GetFinished().AsTime()
		}
	}
	return at
}

// Made completes the header of a cue that is about to be stored. The header must be the cue's own.
func (r *Recorder) Made(cue *pb.Cue) {
	header := cue.GetHeader()
	if last := len(header.GetStamps()) - 1; last >= 0 && header.Stamps[last].GetReplica() == r.metrics.Replica() {
		// It was stamped before the gate did its work.
		begun := header.Stamps[last]
		whole := r.metrics.Stamp(begun.GetStage(), begun.GetReceived().AsTime(), begun.GetStarted().AsTime(), time.Now())
		header.Stamps = append(header.Stamps[:last:last], whole)
	}
	header.Skews = r.metrics.Skews(header.GetStamps())

	// A sentence can take several cues, and a word that is unsure or was edited away is in none.
	words := wordsOf(cue.GetText())
	links := slices.DeleteFunc(slices.Clone(header.GetLinks()), func(link *pb.Link) bool {
		inCue := func(word string) bool { return slices.Contains(words, word) }
		return len(words) == 0 || link.GetKind() == telemetry.LinkSpelling && !slices.ContainsFunc(wordsOf(link.GetWord()), inCue)
	})
	header.Links = links[max(0, len(links)-maxLinks):]
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Stored stamps a cue that has been stored, or needed no storing, and is about to go to the replicas.
func (r *Recorder) Stored(cue *pb.Cue) {
	header, began := cue.GetHeader(), time.Now()
	stamps := header.GetStamps()
	if len(stamps) == 0 {
		return
	}
	if maker := makerOf(stamps); maker == r.metrics.Replica() {
		began = stamps[len(stamps)-1].GetFinished().AsTime()
	} else {
		header.Skews = withSkew(cue, r.skewFrom(maker))
	}
	header.Stamps = r.record.Follow(header, began, began).GetStamps()
}
