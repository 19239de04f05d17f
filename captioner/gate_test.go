package captioner

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

const tick = 100 * time.Millisecond

func rude(text string) bool { return strings.Contains(strings.ToLower(text), "rude") }

// studio runs a gate against a clock, and keeps what comes out.
type studio struct {
	*Gate
	rules    Policy
	live     time.Duration
	cues     []Cue
	words    []*pb.Word
	omitted  []*pb.Cue
	takenOff []*pb.Cue
	first    time.Duration
	entries  map[string]Entry
	// Where the picture on air was when viewers were last told of signing without a caption.
	uncaptioned time.Duration
}

func newStudio(policy Policy) *studio {
	return &studio{Gate: NewGate(rude), rules: policy, entries: map[string]Entry{}}
}

func (s *studio) step() Result {
	output := s.Advance(s.rules, Clock{Live: s.live, Air: s.live - s.rules.Delay, First: s.first})
	s.cues, s.words = append(s.cues, output.Cues...), append(s.words, output.Words...)
	s.omitted = append(s.omitted, output.Omissions...)
	s.takenOff = append(s.takenOff, output.TakenOff...)
	for _, entry := range output.Changed {
		s.entries[entry.ID] = entry
	}
	if output.Uncaptioned {
		s.uncaptioned = s.clock.Air
	}
	return output
}

// until plays on to a moment of the live picture, and returns the cues that have aired since it was last called.
func (s *studio) until(live float64) []string {
	for s.step(); s.live < seconds(live); s.step() {
		s.live += tick
	}
	var cues []*pb.Cue
	for _, cue := range s.cues {
		cues = append(cues, cue.Cue)
	}
	s.cues = nil
	return summary(cues)
}

func (s *studio) read(made *pb.Sentence) {
	made.Header = &pb.Header{MediaTime: durationpb.New(s.live)}
	s.Sentence(made)
}

func spelled(text string, from, to float64) *pb.Word {
	return &pb.Word{Text: text, Confidence: 0.9, Spelling: &pb.Spelling{
		Start: durationpb.New(seconds(from)), End: durationpb.New(seconds(to)), Letters: strings.ToUpper(text), Final: true, Confidence: 0.9,
	}}
}

func done(t *testing.T) func(Entry, error) Entry {
	return func(entry Entry, err error) Entry {
		t.Helper()
		require.NoError(t, err)
		return entry
	}
}

func refusal(_ Entry, err error) error { return err }

func TestADelayedSentenceAppearsWhileItIsSigned(t *testing.T) {
	s := newStudio(Policy{Delay: 8 * time.Second})
	s.until(4)
	s.read(sentence("a", 2, 4, false, "Per"))
	s.until(6)
	s.read(sentence("a", 2, 5, true, "Perth floods"))
	require.Empty(t, s.until(9.9))
	require.Equal(t, Waiting, s.entries["a"].Fate)
	require.LessOrEqual(t, s.entries["a"].Deadline, seconds(2))

	s.live += tick
	cue := s.step().Cues[0]
	require.Equal(t, "Perth floods", cue.Text, "the partial never shows")
	require.Equal(t, seconds(2), cue.Show.AsDuration())
	require.Equal(t, seconds(6), cue.Clear.AsDuration())
	require.Equal(t, Aired, s.entries["a"].Fate)
}

func TestASentenceLongerThanTheDelayComesWordByWord(t *testing.T) {
	s := newStudio(Policy{Delay: 3 * time.Second})
	s.until(3.5)
	partial := sentence("a", 1, 3, false, "")
	partial.Words = []*pb.Word{spelled("Tony", 1, 2), spelled("Burke", 2, 3)}
	s.read(partial)
	require.Equal(t, []string{`a false "Tony"`}, s.until(4.9))
	require.Equal(t, []string{`a false "Tony Burke"`}, s.until(5))
}

func TestAHoldStopsTheLaterPagesOfASentence(t *testing.T) {
	s := newStudio(Policy{Delay: 10 * time.Second})
	s.until(9.5)
	s.read(sentence("a", 1, 9, true, strings.Repeat("parliament ", 12)))
	require.Len(t, s.until(12), 1)
	s.Hold(true)
	withdrawn := s.step().Cues
	require.Len(t, withdrawn, 1)
	require.Empty(t, withdrawn[0].Text)
	require.True(t, withdrawn[0].ScreenOnly, "the record keeps what was seen")
	s.Hold(false)
	require.Equal(t, []string{`a true ""`}, s.until(30))
}

func TestAHoldSparesWhatWasSignedBeforeItAndAirsAfterIt(t *testing.T) {
	s := newStudio(Policy{Delay: 8 * time.Second})
	s.until(7)
	s.read(sentence("a", 1, 2, true, "Lost"))
	s.read(sentence("b", 5, 6, true, "Kept"))
	s.Hold(true)
	typed := done(t)(s.Type("Back soon"))
	require.Empty(t, s.until(11))
	s.Hold(false)
	require.Equal(t, []string{`b true "Kept"`, typed.ID + ` true "Back soon"`}, s.until(20))
	require.Equal(t, Stopped, s.entries["a"].Fate)
}

func TestWhatIsTypedDuringAHoldAirs(t *testing.T) {
	s := newStudio(Policy{})
	s.until(5)
	s.Hold(true)
	first, second := done(t)(s.Type("<b>One</b>")), done(t)(s.Type("Two"))
	require.Equal(t, []string{first.ID + ` true "<b>One</b>"`, second.ID + ` true "Two"`}, s.until(5))
	require.NotEqual(t, first.ID, second.ID)
}

func TestWhatIsNotApprovedExpiresUnshown(t *testing.T) {
	s := newStudio(Policy{Delay: 5 * time.Second, Approval: true})
	s.until(3)
	s.read(sentence("a", 1, 2, true, "Ignored"))
	s.read(sentence("b", 2.5, 3, false, "App"))
	require.ErrorIs(t, refusal(s.Approve("b")), ErrNotNow, "the rest of it is unknown")
	require.Empty(t, s.until(11.5))
	require.Equal(t, Unapproved, s.entries["a"].Fate)
	require.Equal(t, seconds(6.5), s.entries["a"].Deadline)
	require.Empty(t, s.until(11.6))
	require.Equal(t, Expired, s.entries["a"].Fate)
	require.Equal(t, seconds(6.6), s.uncaptioned)
	require.ErrorIs(t, refusal(s.Approve("a")), ErrNotNow)
	require.ErrorIs(t, refusal(s.Approve("z")), ErrUnknown)

	s.read(sentence("b", 2.5, 4, true, "Approved"))
	done(t)(s.Approve("b"))
	require.Equal(t, []string{`b true "Approved"`}, s.until(11.6))
}

func TestAnEditWithinTheDelayLeavesNoTraceOfTheMachine(t *testing.T) {
	s := newStudio(Policy{Delay: 8 * time.Second})
	s.until(3)
	wrong := sentence("a", 1, 2, true, "")
	wrong.Words = []*pb.Word{spelled("Perch", 1, 2)}
	s.Word(wrong.Words[0])
	s.read(wrong)
	entry := done(t)(s.Edit(Target{ID: "a"}, " Perth\nfloods. "))
	require.Equal(t, [2]string{"Perch", "Perth floods."}, [2]string{entry.Machine, entry.Text})
	require.Equal(t, []string{`a true "Perth floods."`}, s.until(20))
	require.Empty(t, s.words)
}

func TestACorrectionOnAirHasTwoDashes(t *testing.T) {
	s := newStudio(Policy{})
	s.until(3)
	wrong := sentence("a", 1, 2, true, "In Perch.")
	wrong.Words[1].Spelling = &pb.Spelling{Letters: "PERCH", Alternatives: []*pb.Alternative{
		{Letters: "PERCH", Probability: 0.4}, {Letters: "RUDE", Probability: 0.2}, {Letters: "PPERCH", Probability: 0.2},
		{Letters: "PERTH", Probability: 0.03}, {Letters: "PERSH", Probability: 0.02},
	}}
	s.read(wrong)
	s.until(4)
	require.Equal(t, []string{"Perth"}, s.entries["a"].Words[1].Alternatives)
	for place, text := range map[int]string{1: "Rude", 0: "Perth", 2: "Perth", -1: "Perth"} {
		require.ErrorIs(t, refusal(s.Pick(Target{ID: "a"}, place, text, nil)), ErrInvalid)
	}

	done(t)(s.Pick(Target{ID: "a"}, 1, "Perth", nil))
	fixed := s.step().Cues[1]
	require.Equal(t, []string{`a true ""`, `a-c1 true "-- In Perth."`}, s.until(4))
	require.True(t, fixed.Correction && fixed.Edited)
	require.Equal(t, seconds(4), fixed.Show.AsDuration())
	require.Equal(t, []string{"Perch"}, s.entries["a"].Words[1].Alternatives)

	done(t)(s.Edit(Target{ID: "a"}, "In Perth today."))
	require.Equal(t, []string{`a-c1 true ""`, `a-c2 true "-- In Perth today."`}, s.until(4))
}

func TestADroppedPartialStaysDroppedAndViewersAreTold(t *testing.T) {
	s := newStudio(Policy{Delay: 5 * time.Second})
	s.until(2)
	s.read(sentence("a", 1, 2, false, "Per"))
	done(t)(s.Drop("a"))
	s.Word(spelled("Perth", 1, 3))
	s.until(4)
	s.read(sentence("a", 1, 3, true, "Perth"))
	s.Word(spelled("Hobart", 5, 6))
	require.Empty(t, s.until(20))
	require.Equal(t, seconds(1), s.uncaptioned)
	require.Len(t, s.words, 1)
	require.Equal(t, "Hobart", s.words[0].Text)
}

func TestAWordUnderTheThresholdLeavesAFragment(t *testing.T) {
	s := newStudio(Policy{Threshold: 0.8})
	composed := sentence("a", 1, 4, true, "It will not rain tomorrow.")
	for _, word := range composed.Words[2:] {
		word.Sign = &pb.Sign{}
	}
	composed.Words[2].Confidence = 0.7
	s.read(composed)
	require.Equal(t, []string{`a true "rain… tomorrow…"`}, s.until(0))
	require.True(t, s.entries["a"].Words[2].Hidden)
}

func TestTextThatCannotAirIsRefused(t *testing.T) {
	s := newStudio(Policy{Delay: 15 * time.Second})
	s.read(sentence("a", 1, 2, true, "Mr Rudel"))
	for text, want := range map[string]error{
		"so rude": ErrSwears, " ": ErrInvalid, strings.Repeat("é", 201): ErrInvalid, "a\x00b": ErrInvalid, "a\u202eb": ErrInvalid,
		"\u200b \u3164": ErrInvalid,
	} {
		require.ErrorIs(t, refusal(s.Type(text)), want)
		require.ErrorIs(t, refusal(s.Edit(Target{ID: "a"}, text)), want)
	}
	done(t)(s.Edit(Target{ID: "a"}, "Dr Rudel."))
	for range maxTyped {
		done(t)(s.Type("again"))
	}
	require.ErrorIs(t, refusal(s.Type("again")), ErrNotNow)
}

func TestALatePartialNeverBeatsItsFinal(t *testing.T) {
	s := newStudio(Policy{})
	s.until(30)
	s.read(sentence("a", 27, 29, true, "Perth"))
	late := sentence("a", 27, 28, false, "Pert")
	late.Header = &pb.Header{MediaTime: durationpb.New(seconds(1))}
	s.Sentence(late)
	require.Equal(t, []string{`a true "Perth"`}, s.until(31))
}

func TestAHoldOutlastsAClockThatStartsAgain(t *testing.T) {
	s := newStudio(Policy{})
	s.live = time.Hour
	s.Hold(true)
	s.step()
	s.live = 0
	s.until(2)
	s.read(sentence("a", 1, 2, true, "Held"))
	require.Empty(t, s.until(3))
	s.Hold(false)
	s.until(5)
	s.read(sentence("b", 4, 5, true, "Shown"))
	require.Equal(t, []string{`b true "Shown"`}, s.until(5))
}

func TestASentenceWhoseFinalIsLostIsWithdrawn(t *testing.T) {
	s := newStudio(Policy{})
	s.until(2)
	s.read(sentence("a", 1, 2, false, "Per"))
	s.until(3)
	s.read(sentence("b", 2.5, 3, true, "Hobart"))
	require.Equal(t, []string{`a true ""`, `b true "Hobart"`}, s.until(3))
	require.Equal(t, Withdrawn, s.entries["a"].Fate)
}

func TestWhatWaitsIsForgottenWithItsClock(t *testing.T) {
	s := newStudio(Policy{Delay: 5 * time.Second})
	s.until(20)
	s.read(sentence("a", 18, 19, true, "Old"))
	s.live = 0
	require.Empty(t, s.until(40))
	require.Equal(t, Withdrawn, s.entries["a"].Fate)
}
