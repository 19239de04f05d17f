package translator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const (
	// From this confidence up, a word is good enough to show.
	goodEnough = 0.5
	// No word takes longer than this to spell, even at a beginner's pace.
	slowestWord = 30 * time.Second
)

// Options are one channel's settings.
type Options struct {
	// The channel's own names and terms. May be nil.
	Glossary *Glossary
}

// Result is what one call completed.
type Result struct {
	// Partial and final sentences, in order. A final without words withdraws its partials.
	Sentences []*pb.Sentence
	// Every final spelling, doubtful ones too. A run of lone letters comes as one.
	// A word's text is empty when it is unfit to show.
	Words []*pb.Word
}

// Translator follows one channel. It is not safe for concurrent use.
type Translator struct {
	resolver *resolver
	pauses   pauses
	runs     runs
	// Words that are in no final sentence yet, in order of their start.
	words     []*pb.Word
	readUntil time.Duration
	// The media times of the last reading, and of the last message of either kind.
	lastReading, now time.Duration
}

// New returns a translator for one channel. Channels can share a lexicon.
func New(lexicon *Lexicon, options Options) *Translator {
	return &Translator{resolver: newResolver(lexicon, options.Glossary)}
}

// Pose takes the channel's next pose.
func (t *Translator) Pose(pose *pb.Pose) Result {
	t.pauses.observe(pose)
	t.now = max(t.now, t.pauses.now)
	return Result{Sentences: t.sentences()}
}

// Reading takes fsdetect's next reading. It may come before or after the pose that it answers.
func (t *Translator) Reading(reading *pb.Reading) Result {
	at := reading.GetHeader().GetMediaTime().AsDuration()
	t.pauses.begin(at)
	t.now, t.lastReading = max(t.now, at), max(t.lastReading, at)
	var spellings []*pb.Spelling
	for _, spelling := range reading.GetSpellings() {
		spellings = append(spellings, t.runs.take(spelling)...)
	}
	until := reading.GetReadUntil().AsDuration()
	words := t.resolve(append(spellings, t.runs.endBefore(until)...))
	t.readUntil = max(t.readUntil, t.runs.holdBack(until))
	return Result{Sentences: t.sentences(), Words: words}
}

// resolve places the words of some spellings, and returns the final ones.
func (t *Translator) resolve(spellings []*pb.Spelling) (finals []*pb.Word) {
	for _, spelling := range spellings {
		word := t.resolver.resolve(spelling)
		t.place(word)
		if spelling.GetFinal() && spelling.GetLetters() != "" {
			finals = append(finals, word)
		}
	}
	return finals
}

// Scene takes the words seen in the picture at a media time. They help to resolve later spellings.
// An entry may be a phrase, such as a name strap.
func (t *Translator) Scene(at time.Duration, words []string) {
	t.resolver.context.see(at, words)
}

// Recall takes a sentence that went to air at a media time and was not made here, such as an operator's.
// Its words help to resolve later spellings, as those of the translator's own sentences do.
func (t *Translator) Recall(at time.Duration, sentence string) {
	t.resolver.context.said.noteText(at, sentence)
}

// Gap reports that poses or readings were lost. The sentences under way become fragments.
func (t *Translator) Gap() {
	if !t.pauses.begun {
		return
	}
	t.pauses.open.fragment = true
	for _, waiting := range t.pauses.ended {
		waiting.fragment = true
	}
}

// Expire stops waiting for messages from before a media time, and closes as fragments the sentences that
// waited for them. A live service calls it on a timer, with the present media time less its deadline.
func (t *Translator) Expire(before time.Duration) Result {
	if !t.pauses.begun {
		return Result{}
	}
	if before > t.pauses.now {
		t.pauses.open.fragment = true
		t.pauses.cut(before)
	}
	var words []*pb.Word
	if t.lastReading < before {
		words = t.resolve(t.runs.end())
	} else {
		// The reader is keeping up, so what a sentence waits for is a long word.
		before -= slowestWord
	}
	for _, waiting := range t.pauses.ended {
		waiting.fragment = waiting.fragment || waiting.end <= before
	}
	return Result{Sentences: append(t.closeUntil(before), t.partials()...), Words: words}
}

// Flush ends the stream and closes every sentence. Give it fsdetect's last reading first.
func (t *Translator) Flush() Result {
	if !t.pauses.begun {
		return Result{}
	}
	words := t.resolve(t.runs.end())
	end := max(t.now, t.pauses.open.start)
	if len(t.words) > 0 {
		end = max(end, startOf(t.words[len(t.words)-1]))
	}
	end += time.Millisecond
	t.pauses.cut(end)
	return Result{Sentences: t.closeUntil(end), Words: words}
}

// place puts a word where its earlier version was, or in order among the rest.
func (t *Translator) place(word *pb.Word) {
	at, found := t.index(startOf(word))
	if found {
		t.words[at] = word
		return
	}
	t.words = slices.Insert(t.words, at, word)
}

// index finds the first word that starts at a time or after it.
func (t *Translator) index(start time.Duration) (at int, found bool) {
	return slices.BinarySearchFunc(t.words, start, func(word *pb.Word, start time.Duration) int {
		return cmp.Compare(startOf(word), start)
	})
}

func (t *Translator) sentences() []*pb.Sentence {
	return append(t.closeUntil(t.readUntil), t.partials()...)
}

// closeUntil gives the final sentences of the stretches that have ended by a time.
func (t *Translator) closeUntil(until time.Duration) []*pb.Sentence {
	var finals []*pb.Sentence
	for len(t.pauses.ended) > 0 && t.pauses.ended[0].end <= until {
		closed := t.pauses.ended[0]
		count, _ := t.index(closed.end)
		if sentence := t.sentence(closed, t.words[:count], true); len(sentence.GetWords()) > 0 || closed.announced {
			finals = append(finals, sentence)
		}
		t.pauses.ended = slices.Delete(t.pauses.ended, 0, 1)
		t.words = slices.Delete(t.words, 0, count)
	}
	return finals
}

// partials gives the unfinished sentences whose text has changed.
func (t *Translator) partials() []*pb.Sentence {
	if len(t.words) == 0 {
		return nil
	}
	var changed []*pb.Sentence
	from := 0
	update := func(s *stretch, end time.Duration) {
		to, _ := t.index(end)
		to = max(from, to)
		sentence := t.sentence(s, t.words[from:to], false)
		if text := textOf(sentence); text != s.shown {
			s.shown, s.announced = text, true
			changed = append(changed, sentence)
		}
		from = to
	}
	for _, waiting := range t.pauses.ended {
		update(waiting, waiting.end)
	}
	update(t.pauses.open, t.pauses.settled())
	return changed
}

// sentence is as sure as its weakest word.
func (t *Translator) sentence(s *stretch, words []*pb.Word, final bool) *pb.Sentence {
	sentence := &pb.Sentence{
		Header:   &pb.Header{MediaTime: durationpb.New(t.now)},
		Id:       "s" + strconv.FormatInt(s.start.Milliseconds(), 10),
		Start:    durationpb.New(s.start),
		End:      durationpb.New(s.start),
		Final:    final,
		Fragment: s.fragment,
	}
	for _, word := range words {
		finished := word.GetSpelling().GetFinal()
		switch {
		case final && !finished:
			// Its last letters never came.
			sentence.Fragment = true
		case word.GetSpelling().GetLetters() == "" || !(word.GetConfidence() >= goodEnough):
		case word.GetText() == "":
			// Well read, and withheld.
			sentence.Fragment = sentence.GetFragment() || finished
		default:
			if len(sentence.GetWords()) == 0 {
				sentence.Start, sentence.Confidence = word.GetSpelling().GetStart(), word.GetConfidence()
			}
			sentence.Words = append(sentence.Words, word)
			sentence.End = word.GetSpelling().GetEnd()
			sentence.Confidence = min(sentence.GetConfidence(), word.GetConfidence())
		}
	}
	return sentence
}

func startOf(word *pb.Word) time.Duration {
	return word.GetSpelling().GetStart().AsDuration()
}

func textOf(sentence *pb.Sentence) string {
	texts := make([]string, len(sentence.GetWords()))
	for i, word := range sentence.GetWords() {
		texts[i] = word.GetText()
	}
	return strings.Join(texts, " ")
}
