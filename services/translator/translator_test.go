package translator

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/translator"
	"signwire/translator/english"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

// everyTwoSeconds reads a sign in the first half second of every two.
type everyTwoSeconds struct{}

func (everyTwoSeconds) Read(pose *pb.Pose) (sign.Spotted, error) {
	at := stage.MediaTime(pose)
	spotted := sign.Spotted{ReadUntil: at - 480*time.Millisecond}
	if spotted.ReadUntil%(2*time.Second) == 0 {
		rain := []sign.Choice{{Keywords: []string{"rain"}, Share: 0.9}}
		spotted.Stretches = []sign.Stretch{{Start: spotted.ReadUntil, End: at, Score: 10, Choices: rain}}
	}
	return spotted, nil
}

func (everyTwoSeconds) Flush() (sign.Spotted, error) { return sign.Spotted{}, nil }

func (everyTwoSeconds) Chances(sign.Evidence) []float64 { return []float64{0.9} }

type composerFunc func(context.Context) error

func (f composerFunc) Compose(ctx context.Context, _ english.Input) (english.Draft, error) {
	return english.Draft{Words: []english.Word{{Text: "It rains", Punctuation: ".", Confidence: 0.9}}}, f(ctx)
}

// studio feeds the translator stage as the tracker and fsdetect would.
type studio struct {
	*translating
	tracker, fsdetect telemetry.Stamper
	frames            int
}

func newStudio(t *testing.T, composer composerFunc) *studio {
	t.Helper()
	w := stagetest.Wire(t)
	lexicon, err := spelled.LoadLexicon(filepath.Join(testkit.Assets(t), "words"))
	require.NoError(t, err)
	status := w.Reporter(pipeline.Translator)
	start := func() *translator.Translator {
		return translator.New(lexicon, translator.Options{Spotter: everyTwoSeconds{}})
	}
	writer := newWriting(w, status, stagetest.Shedding(pb.Shed_SHED_UNSPECIFIED), &translator.Writer{Lexicon: lexicon, Composer: composer})
	return &studio{translating: newTranslating(w, status, start, writer), tracker: w.Metrics.Stamper("news", pipeline.Tracker), fsdetect: w.Metrics.Stamper("news", pipeline.Fsdetect)}
}

func (s *studio) play(length time.Duration, withReadings bool, spellings ...*pb.Spelling) {
	for end := s.frames + int(length/(40*time.Millisecond)); s.frames < end; s.frames++ {
		now, frame := time.Now(), feedtest.Frame(s.frames)
		pose := &pb.Pose{Header: s.tracker.Follow(frame.Header, now, now), Signer: &pb.Person{Id: 1}, Active: s.frames%50 < 12}
		pose.Header.Sequence = frame.Header.Sequence
		s.pose(bus.Delivery[*pb.Pose]{Message: pose, Received: time.Now()})
		now = time.Now()
		if withReadings {
			reading := &pb.Reading{Header: s.fsdetect.Follow(pose.Header, now, now), ReadUntil: frame.Header.MediaTime, Spellings: spellings}
			reading.Header.Sequence = frame.Header.Sequence
			s.reading(bus.Delivery[*pb.Reading]{Message: reading, Received: time.Now()})
		}
	}
}

// written empties the outbox, as if each draft had been waiting for some time.
func (s *studio) written(t *testing.T, waited time.Duration) (sentences []*pb.Sentence) {
	for len(s.writer.outbox) > 0 {
		next := <-s.writer.outbox
		next.at = next.at.Add(-waited)
		sentences = append(sentences, s.writer.write(t.Context(), next))
	}
	return sentences
}

func stagesOf(t *testing.T, sentence *pb.Sentence) (stages []string) {
	t.Helper()
	var times []int64
	for _, stamp := range sentence.GetHeader().GetStamps() {
		stages = append(stages, stamp.GetStage())
		times = append(times, stamp.GetReceived().AsTime().UnixNano(), stamp.GetStarted().AsTime().UnixNano(), stamp.GetFinished().AsTime().UnixNano())
	}
	require.IsNonDecreasing(t, times)
	return stages
}

func TestPosesDoNotWaitForTheLanguageModel(t *testing.T) {
	entered, release := make(chan bool, 2), make(chan bool)
	s := newStudio(t, func(context.Context) error {
		entered <- true
		<-release
		return nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	sentences := make(chan *pb.Sentence, 4)
	running.Go(func() { s.writer.run(ctx) })
	running.Go(func() {
		s.writer.wiring.Bus.Follow(ctx, bus.Place{Stored: time.Now().Add(-time.Hour)}, func(input bus.Input) {
			if input.Sentence != nil {
				sentences <- input.Sentence
			}
		})
	})

	s.play(2*time.Second, true)
	feedtest.Receive(t, entered)
	s.play(2*time.Second, true)
	close(release)

	var cursor bus.Cursor
	for _, want := range []string{"rain", "It rains.", "rain", "It rains."} {
		sentence := feedtest.Receive(t, sentences)
		require.Equal(t, want, sentence.GetWords()[0].GetText())
		require.Equal(t, bus.Next, cursor.Advance(sentence.GetHeader()))
		if sentence.GetFinal() {
			require.Equal(t, []string{pipeline.Tracker, pipeline.Fsdetect, pipeline.Translator, pipeline.Composer}, stagesOf(t, sentence))
		}
	}
}

func TestALateOrFailedCompositionGoesOutAsFragments(t *testing.T) {
	var fault error
	s := newStudio(t, func(ctx context.Context) error { return cmp.Or(fault, ctx.Err()) })
	next := func(waited time.Duration) (*pb.Sentence, *pb.Status) {
		s.play(2*time.Second, true)
		return s.written(t, waited)[1], s.status.Status()
	}
	sentence, status := next(composeDeadline)
	require.True(t, sentence.GetFragment())
	require.Contains(t, status.GetDetail(), "not composed within 3s")

	fault = errors.New("the model broke")
	sentence, status = next(0)
	require.Equal(t, "rain", sentence.GetWords()[0].GetText())
	require.Equal(t, pb.State_STATE_DEGRADED, status.GetState())
	require.Equal(t, []pb.Ability{pb.Ability_ABILITY_SENTENCES}, status.GetLost())

	fault = nil
	sentence, status = next(-time.Hour)
	require.False(t, sentence.GetFragment())
	require.Equal(t, pb.State_STATE_WORKING, status.GetState())
}

func TestStampsAndMediaTimeStayInOrderWhileFsdetectComesAndGoes(t *testing.T) {
	s := newStudio(t, func(context.Context) error { return nil })
	var cursor bus.Cursor
	for _, withReadings := range []bool{false, true, false, true} {
		s.play(6*time.Second, withReadings)
		var stages []string
		for _, sentence := range s.written(t, 0) {
			stages = stagesOf(t, sentence)
			require.Equal(t, pipeline.Tracker, stages[0])
			require.NotEqual(t, bus.Rewind, cursor.Advance(sentence.GetHeader()))
		}
		require.Equal(t, withReadings, slices.Contains(stages, pipeline.Fsdetect))
	}
}

func TestUnderLoadOnlyThePartialsThatFinishAWordGoOut(t *testing.T) {
	s := newStudio(t, nil)
	s.writer.sheds = stagetest.Shedding(pb.Shed_SHED_PARTIALS)
	s.frames = 13
	s.play(200*time.Millisecond, true)
	for _, letters := range []string{"P", "PE", "PER", "PERT", "PERTH"} {
		at := durationpb.New(600 * time.Millisecond)
		s.play(40*time.Millisecond, true, &pb.Spelling{Start: at, End: at, Letters: letters, Confidence: 0.9, Final: letters == "PERTH"})
	}
	sentences := s.written(t, 0)
	require.Len(t, sentences, 1)
	require.Equal(t, "Perth", sentences[0].GetWords()[0].GetText())
}

type recordingComposer struct{ previous []string }

func (c *recordingComposer) Compose(_ context.Context, input english.Input) (english.Draft, error) {
	c.previous = append(c.previous, input.Previous)
	return english.Draft{Words: []english.Word{{Text: "It rains", Punctuation: ".", Confidence: 0.9}}}, nil
}

func TestTheOperatorsCorrectionAndTermsReachTheTranslator(t *testing.T) {
	s, composer := newStudio(t, nil), &recordingComposer{}
	s.writer.core.Composer = composer
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	w, glossary, corrections := s.writer.wiring, &spelled.Glossary{}, make(chan *pb.Correction)
	running.Go(func() { (&operator{wiring: w, glossary: glossary}).follow(ctx, corrections) })
	next := func() {
		s.play(2*time.Second, true)
		s.written(t, -time.Hour)
	}
	correct := func(second int64, text string) {
		correction := &pb.Correction{Made: timestamppb.New(time.Now().Add(time.Hour)), Start: &durationpb.Duration{Seconds: second}, Text: text}
		require.NoError(t, w.Bus.SetSettings(ctx, &pb.Settings{Glossary: []string{"Maguire"}, Correction: correction}, func(error) {}))
		s.correct(feedtest.Receive(t, corrections))
	}

	next()
	correct(0, "It snows.")
	next()
	next()
	correct(4, "")
	next()
	require.Equal(t, []string{"", "It snows.", "It rains.", ""}, composer.previous)
	require.True(t, glossary.Has("MAGUIRE"))
}
