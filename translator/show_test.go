package translator

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
	"signwire/translator/english"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	frame     = 40 * time.Millisecond
	lookAhead = 400 * time.Millisecond
	ms        = time.Millisecond
)

// A signed word, with the hands up from a little before it to a little after.
type signed struct {
	letters    string
	start, end time.Duration
	confidence float32
}

func (s signed) spelling(letters int) *pb.Spelling {
	return &pb.Spelling{
		Start: durationpb.New(s.start), End: durationpb.New(s.end),
		Letters: s.letters[:letters], Confidence: s.confidence, Final: letters == len(s.letters),
	}
}

// perform gives the two streams for some words, as the tracker and fsdetect would.
func perform(length time.Duration, words ...signed) (poses []*pb.Pose, readings []*pb.Reading) {
	sent := make([]int, len(words))
	for at := time.Duration(0); at < length; at += frame {
		header := &pb.Header{MediaTime: durationpb.New(at)}
		pose := &pb.Pose{Header: header, Signer: &pb.Person{Id: 1}}
		seen := at - lookAhead
		reading := &pb.Reading{Header: header, ReadUntil: durationpb.New(max(seen, 0))}
		for i, word := range words {
			pose.Active = pose.GetActive() || (at >= word.start-100*ms && at <= word.end+100*ms)
			letters := min(int((seen-word.start)*time.Duration(len(word.letters))/(word.end-word.start)), len(word.letters))
			if letters > sent[i] {
				sent[i], reading.Spellings = letters, append(reading.Spellings, word.spelling(letters))
			}
			if seen >= word.start && letters < len(word.letters) {
				reading.ReadUntil = durationpb.New(min(word.start, reading.GetReadUntil().AsDuration()))
			}
		}
		poses, readings = append(poses, pose), append(readings, reading)
	}
	return poses, readings
}

var errModel = errors.New("the model broke")

type transcript struct {
	// Needed only where there are signs.
	writer    *Writer
	Sentences []*pb.Sentence
	Words     []*pb.Word
	err       error
}

func (tr *transcript) add(result Result) {
	tr.Words, tr.err = append(tr.Words, result.Words...), cmp.Or(tr.err, result.Err)
	for _, draft := range result.Drafts {
		sentence, err := cmp.Or(tr.writer, &Writer{}).Write(context.Background(), draft)
		tr.Sentences, tr.err = append(tr.Sentences, sentence), cmp.Or(tr.err, err)
	}
}

func (tr *transcript) play(translator *Translator, poses []*pb.Pose, readings []*pb.Reading) {
	for i := range max(len(poses), len(readings)) {
		if i < len(poses) {
			tr.add(translator.Pose(poses[i]))
		}
		if i < len(readings) {
			tr.add(translator.Reading(readings[i]))
		}
	}
}

// lines shows a partial as "text..." and a fragment as "text?".
func (tr *transcript) lines(partials bool) []string {
	var lines []string
	for _, sentence := range tr.Sentences {
		switch {
		case !sentence.GetFinal() && partials:
			lines = append(lines, textOf(sentence)+"...")
		case sentence.GetFinal() && sentence.GetFragment():
			lines = append(lines, textOf(sentence)+"?")
		case sentence.GetFinal():
			lines = append(lines, textOf(sentence))
		}
	}
	return lines
}

func smallTranslator(t *testing.T) *Translator {
	t.Helper()
	dir := t.TempDir()
	words := "signwire words 1\nPerth\t4\tp\nflood\t4\tw\nrain\t4\tw\nruin\t4\tw\nSmith\t4\tf\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "words.tsv"), []byte(words), 0o600))
	lexicon, err := spelled.LoadLexicon(dir)
	require.NoError(t, err)
	return New(lexicon, Options{})
}

func realLexicon(t *testing.T) *spelled.Lexicon {
	t.Helper()
	lexicon, err := spelled.LoadLexicon(filepath.Join(testkit.Assets(t), "words"))
	require.NoError(t, err)
	return lexicon
}

func glossaryOf(t *testing.T, lines string) *spelled.Glossary {
	t.Helper()
	glossary := &spelled.Glossary{}
	require.NoError(t, glossary.SetAdded(slices.Collect(strings.Lines(lines))))
	return glossary
}

// scriptedSpotter gives each of its stretches a little after the stretch has ended.
type scriptedSpotter struct {
	stretches  []sign.Stretch
	headshakes []sign.Interval
	// It fails on the poses of this period.
	failsFrom, failsUntil time.Duration
	// What it was last asked to calibrate.
	evidence sign.Evidence
}

func (s *scriptedSpotter) Read(pose *pb.Pose) (sign.Spotted, error) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	if at >= s.failsFrom && at < s.failsUntil {
		return sign.Spotted{}, errModel
	}
	seen := at - lookAhead
	spotted := sign.Spotted{ReadUntil: seen, Features: []sign.Feature{{Time: seen, Values: []float32{float32(seen.Seconds())}}}}
	for len(s.headshakes) > 0 && s.headshakes[0].End <= at {
		spotted.Headshakes, s.headshakes = append(spotted.Headshakes, s.headshakes[0]), s.headshakes[1:]
	}
	for len(s.stretches) > 0 && s.stretches[0].End <= seen {
		spotted.Stretches, s.stretches = append(spotted.Stretches, s.stretches[0]), s.stretches[1:]
	}
	for _, next := range s.stretches {
		spotted.ReadUntil = min(spotted.ReadUntil, max(next.Start, seen-sign.Reach))
	}
	return spotted, nil
}

func (s *scriptedSpotter) Flush() (spotted sign.Spotted, err error) {
	spotted.Stretches, s.stretches = s.stretches, nil
	return spotted, nil
}

// Chances takes the search's shares as they are.
func (s *scriptedSpotter) Chances(evidence sign.Evidence) (chances []float64) {
	s.evidence = evidence
	for _, each := range evidence.Candidates {
		chances = append(chances, each.Share)
	}
	return chances
}

// composerFunc stands in for the language model.
type composerFunc func(english.Input) (english.Draft, error)

func (f composerFunc) Compose(_ context.Context, input english.Input) (english.Draft, error) {
	return f(input)
}

// inOrder composes "So WORDS." if every item is good enough to show, and otherwise gives those that are as a fragment.
func inOrder(input english.Input) (english.Draft, error) {
	draft := english.Draft{Fragment: input.Broken}
	for i, item := range input.Read {
		if len(item.Candidates) == 0 || item.Candidates[0].Confidence < confidence.Showable {
			draft.Fragment = true
			continue
		}
		best := item.Candidates[0]
		draft.Words = append(draft.Words, english.Word{Text: best.Text, Item: i, Confidence: best.Confidence})
	}
	if !draft.Fragment {
		draft.Words = slices.Insert(draft.Words, 0, english.Word{Text: "So", Item: english.NoItem, Confidence: 0.7})
		draft.Words[len(draft.Words)-1].Punctuation = "."
	}
	return draft, nil
}

// A show plays a script through a translator and a writer. Words in lower case are signs, and "!" after one is a
// headshake. A sign's other candidates follow it after "/", and its other keywords after "=".
type show struct {
	transcript
	translator *Translator
	spotter    scriptedSpotter
	poses      []*pb.Pose
	readings   []*pb.Reading
	// What the composer was given.
	asked []english.Input
}

func newShow(t *testing.T, length time.Duration, script ...signed) *show {
	t.Helper()
	s := &show{}
	var words []signed
	for _, word := range script {
		if word.letters == strings.ToUpper(word.letters) {
			words = append(words, word)
		} else {
			s.spotter.stretches = append(s.spotter.stretches, word.stretch())
		}
		if strings.HasSuffix(word.letters, "!") {
			s.spotter.headshakes = append(s.spotter.headshakes, sign.Interval{Start: word.start, End: word.end})
		}
	}
	slices.SortStableFunc(s.spotter.stretches, func(a, b sign.Stretch) int { return cmp.Compare(a.End, b.End) })
	s.poses, _ = perform(length, script...)
	_, s.readings = perform(length, words...)
	lexicon := smallTranslator(t).lexicon
	s.translator = New(lexicon, Options{Spotter: &s.spotter})
	s.writer = &Writer{Lexicon: lexicon, Composer: composerFunc(func(input english.Input) (english.Draft, error) {
		s.asked = append(s.asked, input)
		return inOrder(input)
	})}
	return s
}

// stretch is surely a sign, and scores above its floor by as much as its choices leave less to an unknown one.
func (s signed) stretch() sign.Stretch {
	const floor = 25
	made := sign.Stretch{Start: s.start, End: s.end, Seconds: (s.end - s.start).Seconds(), Floor: floor, Score: floor - math.Log(1-float64(s.confidence))}
	for words := range strings.SplitSeq(strings.TrimSuffix(s.letters, "!"), "/") {
		made.Choices = append(made.Choices, sign.Choice{Keywords: strings.Split(words, "="), Share: 0.125})
	}
	made.Choices[0].Share = float64(s.confidence)
	return made
}

// until plays on to a media time.
func (s *show) until(at time.Duration) *show {
	for len(s.poses) > 0 && s.poses[0].GetHeader().GetMediaTime().AsDuration() < at {
		s.play(s.translator, s.poses[:1], s.readings[:1])
		s.poses, s.readings = s.poses[1:], s.readings[1:]
	}
	return s
}

func (s *show) finals() []string { return s.until(never).lines(false) }

func sceneAt(at, storyStart time.Duration, words ...string) *pb.Scene {
	return &pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(at)}, StoryStart: durationpb.New(storyStart), Words: words, Phrases: words}
}
