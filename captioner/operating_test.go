package captioner

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
)

func TestNothingSignedDuringAHoldAirsAfterIt(t *testing.T) {
	s := newStudio(Policy{Delay: 10 * time.Second})
	s.until(4)
	s.read(sentence("before", 1, 2, true, "Before"))
	s.Hold(true)
	s.until(6)
	s.read(sentence("across", 3, 4.5, true, "Across"))
	s.Word(spelled("During", 5, 6))
	s.until(7)
	require.Equal(t, Stopped, s.entries["across"].Fate, "the operator is told at once")
	s.Hold(false)
	s.Gate = restored(t, s.Gate)
	s.until(9)
	s.read(sentence("during", 5, 6, true, "During"))
	s.read(sentence("after", 7.5, 8.5, true, "After"))
	require.Equal(t, []string{`before true "Before"`, `after true "After"`}, s.until(30))
	require.Empty(t, s.words)
	require.Equal(t, seconds(5), s.uncaptioned, "the hold's own notice has gone by then")
}

func TestAnOpenEditHoldsItsSentenceAndTheNextBack(t *testing.T) {
	s, ann := newStudio(Policy{Delay: 10 * time.Second}), Target{ID: "a", By: "Ann"}
	s.until(2)
	s.read(sentence("a", 1, 2, false, "Per"))
	done(t)(s.Open(ann))
	s.until(4)
	s.read(sentence("a", 1, 3, true, "Perch floods"))
	s.until(5)
	require.Equal(t, seconds(23), s.entries["a"].Expires)
	s.until(7)
	s.read(sentence("b", 4, 6, true, "Roads close"))
	require.Empty(t, s.until(17))
	require.Equal(t, seconds(7.5), s.entries["a"].Expires)
	done(t)(s.Edit(ann, "Perth floods"))
	require.Equal(t, []string{`a true "Perth floods"`, `b true "Roads close"`}, s.until(18))
}

func TestAnEditThatIsClosedAirsAndOneLeftOpenExpires(t *testing.T) {
	s := newStudio(Policy{Delay: 10 * time.Second})
	s.until(9)
	for i, id := range []string{"a", "b", "c"} {
		s.read(sentence(id, float64(1+3*i), float64(2+3*i), true, "Word"))
	}
	for _, target := range []Target{{ID: "a", By: "Ann"}, {ID: "a", By: "Bo"}, {ID: "b", By: "Ann"}} {
		done(t)(s.Open(target))
	}
	done(t)(s.Close(Target{ID: "a", By: "Bo"}))
	require.Empty(t, s.until(13))
	done(t)(s.Close(Target{ID: "a", By: "Ann"}))
	require.Equal(t, []string{`a true "Word"`}, s.until(19.5))
	require.Equal(t, []string{`c true "Word"`}, s.until(20))
	require.Equal(t, Expired, s.entries["b"].Fate)
}

func TestAnEditOfAnUnfinishedSentenceStandsForAllOfIt(t *testing.T) {
	for name, rest := range map[string]*pb.Sentence{
		"its final":        sentence("a", 1, 5, true, "Perch floods again"),
		"no words":         {Id: "a", Final: true},
		"a later sentence": {Id: "b", Start: durationpb.New(seconds(5)), Final: true},
	} {
		s := newStudio(Policy{Delay: 10 * time.Second})
		s.until(2)
		s.read(sentence("a", 1, 2, false, "Per"))
		require.False(t, done(t)(s.Edit(Target{ID: "a"}, "Perth floods.")).Final)
		s.until(6)
		s.read(rest)
		require.Equal(t, []string{`a true "Perth floods."`}, s.until(30), name)
	}
}

func TestAStaleEditIsRefusedAndAnUnchangedOneAirsNothing(t *testing.T) {
	s := newStudio(Policy{})
	s.until(3)
	s.read(sentence("a", 1, 2, true, "In Perch."))
	s.until(3)
	seen := s.entries["a"].Revision
	require.False(t, done(t)(s.Edit(Target{ID: "a", Revision: &seen}, " In  Perch.")).Edited)
	require.Empty(t, s.until(4))

	done(t)(s.Edit(Target{ID: "a", By: "Ann", Revision: &seen}, "In Perth."))
	s.until(5)
	require.ErrorContains(t, refusal(s.Edit(Target{ID: "a", By: "Bo", Revision: &seen}, "In Parkes.")), `Ann has just changed the sentence to "In Perth."`)
	require.ErrorContains(t, refusal(s.Pick(Target{ID: "a", Revision: &seen}, 0, "On", nil)), "has just changed")
	require.Empty(t, s.until(10))
}

func TestAPickTakesTheMendedGrammarOrLeavesAFragment(t *testing.T) {
	at := func(second float64) *durationpb.Duration { return durationpb.New(seconds(second)) }
	whole := []*pb.MendedWord{{Text: "It"}, {Text: "is"}, {Text: "my", Start: at(1)}, {Text: "school.", Start: at(2)}}
	for _, c := range []struct {
		mended []*pb.MendedWord
		want   string
	}{
		{whole, "It is my school."},
		{nil, "my… school…"},
		{whole[:3], "my… school…"},
		{append(whole, &pb.MendedWord{Text: "unseen", Start: at(9)}), "my… school…"},
		{append(whole, &pb.MendedWord{Text: "rude"}), "my… school…"},
	} {
		s := newStudio(Policy{Delay: 10 * time.Second, Approval: true})
		made := sentence("a", 1, 3, true, "Is that a school?")
		made.Words[1].Sign = &pb.Sign{Start: at(1), End: at(2), Candidates: []*pb.SignCandidate{{Gloss: "my", Score: 0.3}, {Gloss: "cat", Score: 0.02}}}
		made.Words[3].Sign = &pb.Sign{Start: at(2), End: at(3)}
		s.until(4)
		s.read(made)
		s.until(5)
		require.Equal(t, []string{"my"}, s.entries["a"].Words[1].Alternatives)
		done(t)(s.Pick(Target{ID: "a"}, 1, "my", &pb.Mended{Words: c.mended}))
		require.Equal(t, []string{fmt.Sprintf("a true %q", c.want)}, s.until(20), "a pick approves")
	}
}

func TestACorrectionOfAnOlderSentenceSaysSoAndFillsTheScreen(t *testing.T) {
	s := newStudio(Policy{})
	s.until(3)
	s.read(sentence("a", 1, 2, true, "In Perch."))
	s.until(9)
	s.read(sentence("b", 7, 8, true, "Roads close."))
	s.until(9)
	done(t)(s.Edit(Target{ID: "a"}, "In Perth."))
	cue := s.step().Cues[0]
	require.Equal(t, "-- Earlier caption, corrected:\nIn Perth.", cue.Text)
	require.Equal(t, []string{"In", "Perth."}, strings.Fields(cue.Text)[cue.MarkWords:])
	require.Equal(t, "a", cue.Corrects)
}

func TestALateDropLeavesTheRecordWhatViewersSaw(t *testing.T) {
	s := newStudio(Policy{Delay: 10 * time.Second})
	s.until(10.5)
	s.read(sentence("a", 1, 9.6, true, "Not for air"))
	s.read(sentence("b", 10, 10.4, true, "In time"))
	s.until(11.4)
	done(t)(s.Drop("a"))
	done(t)(s.Drop("b"))
	s.until(30)
	require.Equal(t, [2]time.Duration{seconds(1), seconds(1.4)}, [2]time.Duration{s.entries["a"].ShownFrom, s.entries["a"].ShownUntil})
	require.Zero(t, s.entries["b"].ShownUntil)
	require.Equal(t, []string{`a true "Not for air"`}, summary(s.takenOff))
	require.Equal(t, seconds(1.4), s.takenOff[0].End.AsDuration())
	require.Equal(t, seconds(1.4), s.omitted[0].Start.AsDuration())
}

func TestWhatARestartLeavesWithoutAPictureDoesNotAir(t *testing.T) {
	s := newStudio(Policy{Delay: 20 * time.Second})
	s.until(19)
	s.read(sentence("pages", 1, 9, true, strings.Repeat("parliament ", 12)))
	s.read(sentence("lost", 12, 14, true, "Lost"))
	require.Len(t, s.until(22), 1)
	s.first = seconds(25)
	s.until(27)
	s.read(sentence("across", 24, 26, true, "Across"))
	require.Empty(t, s.until(44.9))
	require.Equal(t, Missed, s.entries["lost"].Fate)
	require.Equal(t, []string{`across true "Across"`}, s.until(45))
}

func TestAThresholdChangesOnlyWhatHasYetToAir(t *testing.T) {
	s := newStudio(Policy{Delay: 5 * time.Second})
	s.until(5.5)
	s.read(sentence("a", 1, 2, true, "Aired"))
	s.read(sentence("b", 4, 5, true, "Waiting"))
	s.until(7)
	s.rules.Threshold = 1
	s.until(7)
	require.Equal(t, "Aired", restored(t, s.Gate).Entries(2)[0].Text)
	require.Empty(t, s.entries["b"].Text)
}

func TestTheLongestDelayLosesNothingAcrossARestore(t *testing.T) {
	s, poses := newStudio(Policy{Delay: time.Minute}), PoseQueue{}
	var aired []string
	for n := range 90 {
		from := 1.5 * float64(n)
		aired = append(aired, s.until(from+1)...)
		made := sentence(fmt.Sprint("s", n), from, from+0.4, true, "")
		made.Words = []*pb.Word{spelled("Perth", from, from+0.4)}
		s.read(made)
	}
	s.step()
	s.Gate = restored(t, s.Gate)
	require.Len(t, append(aired, s.until(200)...), 90)

	for frame := range 60 * 60 {
		poses.Add(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(time.Duration(frame) * time.Second / 60)}})
	}
	require.Len(t, poses.Due(s.rules, Clock{Air: time.Minute}), 60*60)
}

// The operator opens every third sentence as it is finished, reads it, and types all of it again.
func TestAnOperatorAtSixtyWordsAMinuteKeepsUpWithABulletin(t *testing.T) {
	const signing, typing, recognising, reading = time.Minute / 150, time.Minute / 60, 2 * time.Second, time.Second
	s, events := newStudio(Policy{Delay: 20 * time.Second}), map[time.Duration][]func(){}
	var start, free time.Duration
	var want []string
	for n := range 60 {
		count := []int{6, 12, 9, 14, 4, 11, 8}[n%7]
		id, end := fmt.Sprint("s", n), start+time.Duration(count)*signing
		right := strings.Repeat("right ", count)
		made, came := sentence(id, start.Seconds(), (end-signing).Seconds(), true, right), end+recognising
		events[came] = append(events[came], func() { s.read(made) })
		if n%3 == 2 {
			made.Words[0].Text = "wrong"
			opened := max(came, free) + reading
			free = opened + time.Duration(count)*typing
			events[opened] = append(events[opened], func() { done(t)(s.Open(Target{ID: id})) })
			events[free] = append(events[free], func() { done(t)(s.Edit(Target{ID: id}, right)) })
		}
		want, start = append(want, strings.Fields(right)...), end
	}
	var got []string
	for ; s.live < start+time.Minute; s.live += tick {
		for _, event := range events[s.live] {
			event()
		}
		for _, cue := range s.step().Cues {
			got = append(got, strings.Fields(cue.Text)...)
			require.Less(t, max(cue.Show.AsDuration(), s.clock.Air)-cue.Start.AsDuration(), 2*longestLag, cue.Id)
		}
	}
	require.Equal(t, want, got)
}
