package translator

import (
	"fmt"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/script"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	// No word takes longer than this to spell, even at a beginner's pace.
	slowestWord = 30 * time.Second
	// searchInterval spaces out the searches for partial sentences, which were half of the translator's work.
	// It is less than a sign takes, and a final sentence has a search of its own.
	searchInterval = 240 * time.Millisecond
)

// Spotter compares one channel's poses with the signs that it knows. It stays usable after an error and after Flush.
type Spotter interface {
	Read(*pb.Pose) (sign.Spotted, error)
	Flush() (sign.Spotted, error)
	// Chances gives the probability of each of the candidates that the search found at a place.
	Chances(sign.Evidence) []float64
}

// Options are one channel's settings.
type Options struct {
	// The channel's own names and terms. May be nil.
	Glossary *spelled.Glossary
	// Without one, only fingerspelling is captioned.
	Spotter Spotter
	// Script gives what is expected to be signed, as it is now. It may be nil, or give nil.
	Script func() *script.Script
}

// Result is what one call completed.
type Result struct {
	// Partial and final sentences as they were read, in order, for a [Writer].
	Drafts []Draft
	// Every final spelling, and the signs of every final sentence, doubtful ones too. A run of lone letters comes as one.
	// A word's text is empty when it is unfit to show.
	Words []*pb.Word
	// Why the spotter failed. Fingerspelling goes on.
	Err error
}

// Translator follows one channel. It is not safe for concurrent use.
type Translator struct {
	lexicon  *spelled.Lexicon
	resolver *spelled.Resolver
	spotter  Spotter
	pauses   pauses
	brows    Brows
	runs     spelled.Runs
	read     timeline
	story    story
	joining  joining
	// follower keeps the place in script, which is what scriptNow gave last.
	scriptNow func() *script.Script
	script    *script.Script
	follower  *script.Follower
	// The places of the sentences under way, as of the media time searchedAt. They are stale once a spelling has
	// changed or a sentence has closed. New stretches make them so only after searchInterval.
	places         []*place
	searchedAt     time.Duration
	stale, spotted bool
	// The media times of the last reading, of the last message of either kind, and of the last partials.
	lastReading, now, partialsAt time.Duration
}

// New returns a translator for one channel. Channels can share a lexicon.
func New(lexicon *spelled.Lexicon, options Options) *Translator {
	t := &Translator{lexicon: lexicon, resolver: spelled.NewResolver(lexicon, options.Glossary), spotter: options.Spotter, scriptNow: options.Script}
	t.followScript()
	if t.spotter == nil {
		t.read.spottedUntil = never
	}
	return t
}

// Pose takes the channel's next pose.
func (t *Translator) Pose(pose *pb.Pose) Result {
	if t.joining.startsLate(pose) {
		return t.PoseAfterLoss(pose)
	}
	t.followScript()
	t.pauses.observe(pose)
	t.brows.Add(pose)
	t.now = max(t.now, t.pauses.now)
	if t.story.lapses(t.pauses.now, t.pauses.moving) {
		t.resolver.ForgetHeard()
	}
	var result Result
	result.Err = t.spot(func() (sign.Spotted, error) { return t.spotter.Read(pose) })
	return t.complete(result, 0)
}

// Reading takes fsdetect's next reading. It may come before or after the pose that it answers.
func (t *Translator) Reading(reading *pb.Reading) Result {
	news, gap := t.joining.spellings(reading)
	if gap {
		t.Gap()
	}
	at := reading.GetHeader().GetMediaTime().AsDuration()
	t.pauses.begin(at)
	t.now, t.lastReading = max(t.now, at), max(t.lastReading, at)
	var spellings []*pb.Spelling
	for _, spelling := range news {
		spellings = append(spellings, t.runs.Take(spelling)...)
	}
	until := reading.GetReadUntil().AsDuration()
	words := t.resolve(append(spellings, t.runs.EndBefore(until)...))
	t.read.spelledUntil = max(t.read.spelledUntil, t.runs.HoldBack(until))
	return t.complete(Result{Words: words}, 0)
}

// Scene takes what the picture says, which helps to resolve later spellings and to compose later sentences.
// It never makes a caption by itself. It returns the scene without the words that are unfit to show.
func (t *Translator) Scene(scene *pb.Scene) *pb.Scene {
	at := scene.GetHeader().GetMediaTime().AsDuration()
	words := slices.DeleteFunc(slices.Clone(scene.GetWords()), t.lexicon.Swears)
	if t.story.see(at, words, scene.GetStoryStart().AsDuration()) {
		t.resolver.ForgetStory()
	}
	t.resolver.See(at, scene.GetPhrases())
	return &pb.Scene{Header: &pb.Header{MediaTime: scene.GetHeader().GetMediaTime()}, Words: words, Confidence: scene.GetConfidence()}
}

// Recall takes a sentence that went to air at a media time and was not made here, such as an operator's.
// Its words help to resolve later spellings, as those of the translator's own sentences do.
func (t *Translator) Recall(at time.Duration, sentence string) {
	t.resolver.Hear(at, sentence)
}

// Gap reports that poses or readings were lost. The sentences under way become fragments.
func (t *Translator) Gap() {
	for _, s := range t.pauses.underWay() {
		s.fragment = true
	}
}

// Expire stops waiting for messages from before a media time, and closes as fragments the sentences that
// waited for them. A live service calls it on a timer, with the present media time less its deadline.
func (t *Translator) Expire(before time.Duration) (result Result) {
	if !t.pauses.begun {
		return result
	}
	if before > t.pauses.now {
		t.pauses.open.fragment = true
		t.pauses.cut(before)
		result.Err = t.spot(func() (sign.Spotted, error) { return t.spotter.Flush() })
	}
	if t.lastReading < before {
		result.Words = t.resolve(t.runs.End())
	} else {
		// The reader is keeping up, so what a sentence waits for is a long word.
		before -= slowestWord
	}
	for _, waiting := range t.pauses.ended {
		waiting.fragment = waiting.fragment || waiting.end <= before
	}
	return t.complete(result, before)
}

// Flush ends the stream and closes every sentence. Give it fsdetect's last reading first.
func (t *Translator) Flush() (result Result) {
	if !t.pauses.begun {
		return result
	}
	result.Err = t.spot(func() (sign.Spotted, error) { return t.spotter.Flush() })
	result.Words = t.resolve(t.runs.End())
	end := max(t.now, t.pauses.open.start, t.read.lastStart()) + time.Millisecond
	t.pauses.cut(end)
	return t.complete(result, end)
}

// resolve places the words of some spellings, and returns the final ones.
func (t *Translator) resolve(spellings []*pb.Spelling) (finals []*pb.Word) {
	for _, spelling := range spellings {
		word := t.resolver.Resolve(spelling)
		t.read.place(word)
		t.stale = true
		if spelling.GetFinal() && spelling.GetLetters() != "" {
			finals = append(finals, word)
		}
	}
	return finals
}

// spot takes the stretches that a call of the spotter gives.
func (t *Translator) spot(call func() (sign.Spotted, error)) error {
	if t.spotter == nil {
		return nil
	}
	spotted, err := call()
	if err != nil {
		spotted, err = sign.Spotted{ReadUntil: t.pauses.now}, fmt.Errorf("reading signs failed: %w", err)
		for _, s := range t.pauses.underWay() {
			s.unsafe = true
		}
	}
	t.pauses.open.unsafe = t.pauses.open.unsafe || len(spotted.Headshakes) > 0
	t.read.add(spotted)
	t.spotted = t.spotted || len(spotted.Stretches) > 0
	return err
}

// complete adds what can now be given out. Sentences that ended by the time overdue wait for nothing more.
func (t *Translator) complete(result Result, overdue time.Duration) Result {
	for len(t.pauses.ended) > 0 {
		closed := t.pauses.ended[0]
		if closed.end > overdue && !t.read.settledUntil(closed.end) {
			break
		}
		draft, signs := t.final(closed)
		result.Words = append(result.Words, signs...)
		t.stale = true
		t.pauses.ended = slices.Delete(t.pauses.ended, 0, 1)
		draft.progress = t.progress()
		if len(draft.read.GetWords()) > 0 || closed.announced {
			result.Drafts = append(result.Drafts, draft)
		}
	}
	result.Drafts = append(result.Drafts, t.partials()...)
	return result
}
