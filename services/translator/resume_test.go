package translator

import (
	"context"
	"log/slog"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/fsdetect"
	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	fsdetectservice "signwire/services/fsdetect"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/translator/translation"
	"signwire/test/feedtest"
	"signwire/test/posetest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/translator"
)

// spelledWord is the poses of the drawn figure as it spells PERTH, and what reads them.
type spelledWord struct {
	poses []*pb.Pose
	// The pose in the middle of the word.
	middle  int
	letters *fsdetect.Model
	parts   *translation.Parts
}

func spellPerth(t *testing.T) (word spelledWord) {
	runtime, err := inference.Open(testkit.AssetsWithout(t, "language"), inference.CPU, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, runtime.Close()) })
	word.letters, err = fsdetect.LoadModel(runtime, models.Fingerspelling())
	require.NoError(t, err)
	word.parts, err = translation.Load(runtime, packs.Pack{}, translation.Settings{}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	word.poses, word.middle = posetest.Sentence(t, runtime, "PERTH")
	return word
}

// chain is fsdetect and the translator on a bus, with a test in the tracker's place.
type chain struct {
	*testing.T
	spelledWord
	wiring    stage.Wiring
	sent      *stage.Recent[*pb.Pose]
	statuses  <-chan bus.Delivery[*pb.Status]
	sentences <-chan bus.Delivery[*pb.Sentence]
	leases    uint64
	frames    int
}

// faultless fails the test if a core panics, which the stage would outlive.
type faultless struct{ t *testing.T }

func (f faultless) Write(line []byte) (int, error) {
	f.t.Errorf("%s", line)
	return len(line), nil
}

func newChain(t *testing.T, word spelledWord) *chain {
	r := &chain{T: t, spelledWord: word, wiring: stagetest.Wire(t)}
	r.wiring.Log = slog.New(slog.NewTextHandler(faultless{t}, &slog.HandlerOptions{Level: slog.LevelError}))
	r.sent = &stage.Recent[*pb.Pose]{Publisher: r.wiring.Bus.Publisher(bus.Pose)}
	require.NoError(t, r.wiring.Bus.Answer(t.Context(), bus.RecentPoses, func() proto.Message { return &pb.RecentPoses{Poses: r.sent.All()} }))
	var err error
	r.statuses, err = bus.Subscribe[pb.Status](t.Context(), r.wiring.Bus, bus.Status, 1024)
	require.NoError(t, err)
	r.sentences, err = bus.Subscribe[pb.Sentence](t.Context(), r.wiring.Bus, bus.Sentence, 1024)
	require.NoError(t, err)
	return r
}

// start returns once a new owner of a stage is listening.
func (r *chain) start(name string) (lose, handOver func()) {
	r.leases++
	lose, handOver = stagetest.Own(r.T, r.wiring, name, r.leases, func(ctx context.Context, w stage.Wiring) error {
		if name == pipeline.Fsdetect {
			return fsdetectservice.Run(ctx, w, r.letters)
		}
		return Run(ctx, w, r.parts)
	})
	for feedtest.Receive(r.T, r.statuses).Message.GetHeader().GetLease() != r.leases {
		continue
	}
	return lose, handOver
}

// play sends poses at the next media times. A nil one is lost.
func (r *chain) play(poses ...*pb.Pose) {
	for _, pose := range poses {
		r.frames++
		if pose != nil {
			pose = proto.CloneOf(pose)
			pose.Header = feedtest.Frame(r.frames).Header
			r.sent.Publish(pose)
		}
	}
}

func (r *chain) await(match func(*pb.Sentence) bool) *pb.Sentence {
	for {
		if sentence := feedtest.Receive(r.T, r.sentences).Message; match(sentence) {
			return sentence
		}
	}
}

func wordsIn(sentence *pb.Sentence) string {
	var texts []string
	for _, word := range sentence.GetWords() {
		texts = append(texts, word.GetText())
	}
	return strings.Join(texts, " ")
}

func TestNewOwnersAndBadMessages(t *testing.T) {
	word := spellPerth(t)
	for _, name := range []string{pipeline.Fsdetect, pipeline.Translator} {
		t.Run("a word outlives its "+name, func(t *testing.T) { wordOutlives(newChain(t, word), name) })
	}
	t.Run("part of a word is not a word", func(t *testing.T) { partOfAWord(newChain(t, word)) })
	t.Run("nonsense stops nothing", func(t *testing.T) { nonsense(newChain(t, word)) })
}

func wordOutlives(r *chain, name string) {
	r.start(map[string]string{pipeline.Fsdetect: pipeline.Translator, pipeline.Translator: pipeline.Fsdetect}[name])
	lose, _ := r.start(name)
	r.play(r.poses[:r.middle]...)
	partial := r.await(func(s *pb.Sentence) bool { return strings.HasPrefix(wordsIn(s), "PE") })
	lose()
	r.play(r.poses[r.middle : r.middle+25]...)
	_, handOver := r.start(name)
	r.play(r.poses[r.middle+25:]...)
	first := r.await((*pb.Sentence).GetFinal)
	require.Equal(r, "Perth", wordsIn(first))
	require.Equal(r, partial.GetId(), first.GetId())
	require.False(r, first.GetFragment())

	// That word is among the poses that the next owner reads again.
	handOver()
	r.start(name)
	r.play(r.poses...)
	second := r.await((*pb.Sentence).GetFinal)
	require.Equal(r, "Perth", wordsIn(second))
	require.Greater(r, second.GetStart().AsDuration(), first.GetEnd().AsDuration())
	require.NotEqual(r, first.GetId(), second.GetId())
	require.False(r, second.GetFragment())
}

func partOfAWord(r *chain) {
	r.start(pipeline.Fsdetect)
	r.start(pipeline.Translator)
	r.play(r.poses[:r.middle-6]...)
	r.play(make([]*pb.Pose, 12)...)
	r.play(r.poses[r.middle+6:]...)
	r.play(r.poses...)
	sentence := r.await(func(s *pb.Sentence) bool { return s.GetFinal() && len(s.GetWords()) > 0 })
	require.Equal(r, "Perth", wordsIn(sentence))
	require.Greater(r, sentence.GetStart().AsDuration(), stage.MediaTime(feedtest.Frame(len(r.poses))))
}

func nonsense(r *chain) {
	r.start(pipeline.Fsdetect)
	r.start(pipeline.Translator)
	random := rand.New(rand.NewPCG(8, 2))
	number := func() float32 {
		return []float32{0, 0.5, 1, -1, 1e30, float32(math.NaN()), float32(math.Inf(1))}[random.IntN(7)]
	}
	moment := func() *durationpb.Duration {
		return []*durationpb.Duration{nil, {Seconds: -5}, {Seconds: math.MaxInt64}, {Seconds: 1e9}, {Seconds: 1, Nanos: -7}, {Seconds: 3}}[random.IntN(6)]
	}
	text := func() string { return []string{"", "A", "é7", "\x00", strings.Repeat("Z", 500)}[random.IntN(5)] }
	points := func(sound []float32) []float32 {
		values := make([]float32, []int{0, 3, len(sound), len(sound) + 4}[random.IntN(4)])
		for i := range values {
			values[i] = number()
		}
		return values
	}
	readings, scenes := r.wiring.Bus.Publisher(bus.Spelling), r.wiring.Bus.Publisher(bus.Scene)
	for range 60 {
		pose := proto.CloneOf(r.poses[r.middle])
		pose.Body, pose.LeftHand, pose.Face, pose.Still = points(pose.Body), points(pose.LeftHand), points(pose.Face), moment()
		pose.Width, pose.Height = pose.Width*random.Uint32N(2), pose.Height*random.Uint32N(2)
		// A field from a later release.
		pose.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1})
		r.play(pose)
		r.sent.Send(&pb.Pose{})
		if random.IntN(8) == 0 {
			r.sent.Send(&pb.Pose{Header: &pb.Header{MediaTime: moment()}, Signer: &pb.Person{Id: 1}, Active: true})
		}
		choices := []*pb.Alternative{{Letters: text(), Probability: number()}}
		readings.Publish(&pb.Reading{Header: feedtest.Frame(r.frames).Header, ReadUntil: moment(), RereadFrom: moment(), Spellings: []*pb.Spelling{{
			Start: moment(), End: feedtest.Frame(r.frames).Header.MediaTime, Letters: text(), Confidence: number(), Final: random.IntN(2) == 0,
			Alternatives: choices, Lattice: []*pb.LetterSlot{{Choices: choices}, {}},
		}}})
		scenes.Publish(&pb.Scene{Header: &pb.Header{MediaTime: moment()}, Words: []string{text()}, Phrases: []string{text()}, StoryStart: moment()})
	}
	r.wiring.Bus.Publisher(bus.Status).Publish(&pb.Status{Header: &pb.Header{}, Stage: pipeline.Tracker, Host: r.wiring.Metrics.Host(), State: 99, Shed: -99})
	resolutions, err := bus.Subscribe[pb.Resolution](r.Context(), r.wiring.Bus, bus.Resolution, 1024)
	require.NoError(r, err)
	// Poses overtake the readings of the nonsense, which are past only once a real word has been resolved.
	r.play(r.poses...)
	for feedtest.Receive(r.T, resolutions).Message.GetWord().GetText() != "Perth" {
		continue
	}
	r.play(r.poses...)
	r.await(func(s *pb.Sentence) bool { return s.GetFinal() && strings.Contains(wordsIn(s), "Perth") })
}

func TestANewTranslatorHasThePreviousSentence(t *testing.T) {
	s, composer := newStudio(t, nil), &recordingComposer{}
	record := s.wiring.Bus.Publisher(bus.Sentence)
	s.writer.core.Composer = composer
	// Each sentence has a translator of its own.
	next := func() {
		state, _, _ := awaitContext(t.Context(), s.wiring)
		fresh := translator.Writer{Lexicon: s.writer.core.Lexicon, Composer: composer}
		s.translating = newTranslating(s.wiring, s.status, s.start, newWriting(s.wiring, s.status, stagetest.Shedding(pb.Shed_SHED_UNSPECIFIED), &fresh))
		if state != nil {
			s.frames = int(state.GetOpenFrom().AsDuration() / (40 * time.Millisecond))
			s.replay(state, nil, nil)
		}
	}
	sign := func() {
		s.play(time.Duration((50-s.frames%50)%50)*40*time.Millisecond+2*time.Second, true)
		for len(s.writer.outbox) > 0 {
			draft := <-s.writer.outbox
			draft.at = draft.at.Add(time.Hour)
			require.NoError(t, s.writer.store(t.Context(), record, s.writer.write(t.Context(), draft)))
		}
	}
	sign()
	next()
	sign()
	require.Equal(t, []string{"", "It rains."}, composer.previous)

	correction := &pb.Correction{Made: timestamppb.New(time.Now().Add(time.Hour)), Start: durationpb.New(2 * time.Second), Text: "It snows."}
	settings := &pb.Settings{Correction: correction}
	for _, want := range []string{"It snows.", "It rains."} {
		next()
		desk := &operator{corrected: s.resumed.GetCorrectionMade()}
		if fresh := desk.take(settings); fresh != nil {
			s.correct(fresh)
		}
		sign()
		require.Equal(t, want, composer.previous[len(composer.previous)-1], "a correction counts once")
	}
}
