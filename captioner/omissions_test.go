package captioner

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

// sign plays on to a moment of the live picture, with the signer's hands moving or at rest.
func (s *studio) sign(until float64, active bool) {
	for s.live < seconds(until) {
		s.live += tick
		s.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(s.live)}, Signer: &pb.Person{Id: 1}, Active: active})
		s.step()
	}
}

func (s *studio) omittedTimes() string {
	var times []string
	for _, cue := range slices.Concat(s.omitted, s.Flush()) {
		times = append(times, fmt.Sprintf("%.1f-%.1f", cue.Start.AsDuration().Seconds(), cue.End.AsDuration().Seconds()))
	}
	return strings.Join(times, " ")
}

func TestSigningWithoutACaptionIsAnOmission(t *testing.T) {
	doubted := func(sureness float32) func(*studio) {
		return func(s *studio) {
			s.rules.Threshold = 0.8
			s.sign(2, true)
			made := sentence("a", 1, 2, true, "Perth")
			made.Words[0].Confidence = sureness
			s.read(made)
		}
	}
	for name, test := range map[string]struct {
		play func(*studio)
		want string
	}{
		"a short movement":            {func(s *studio) { s.sign(2, true) }, ""},
		"unread signing":              {func(s *studio) { s.sign(5, true) }, "1.0-5.0"},
		"long signing, in pieces":     {func(s *studio) { s.sign(14, true) }, "1.0-7.0 7.0-13.0 13.0-14.0"},
		"a word under the threshold":  {doubted(0.7), "1.0-3.0"},
		"a word that may be anything": {doubted(0.3), ""},
		"around one word": {func(s *studio) {
			s.sign(7, true)
			s.read(sentence("a", 5, 6, true, "Perth"))
			s.sign(11, true)
		}, "1.0-5.0 7.0-11.0"},
		"a held sentence": {func(s *studio) {
			s.Hold(true)
			s.sign(2, true)
			s.read(sentence("a", 1, 2, true, "Perth"))
		}, "1.0-3.0"},
		"a dropped sentence": {func(s *studio) {
			s.rules.Delay = 10 * time.Second
			s.sign(2, true)
			s.read(sentence("a", 1, 2, true, "Perth"))
			s.sign(9, false)
			done(t)(s.Drop("a"))
		}, "1.0-3.0"},
		"a sentence that waits for its picture": {func(s *studio) {
			s.rules.Delay = 15 * time.Second
			s.sign(6, true)
			s.read(sentence("a", 1, 6, true, "Perth floods"))
		}, ""},
		"hands that are held up and still": {func(s *studio) {
			for ; s.live < seconds(9); s.live += tick {
				s.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(s.live)}, Signer: &pb.Person{}, Active: true, Still: durationpb.New(s.live)})
			}
		}, ""},
	} {
		s := newStudio(Policy{})
		s.sign(1, false)
		test.play(s)
		s.sign(30, false)
		require.Empty(t, s.Flush(), "%s: a live channel has no end to wait for", name)
		require.Equal(t, test.want, s.omittedTimes(), name)
	}
}

func TestSkippedCuesLeaveRoomToSaySo(t *testing.T) {
	s := newStudio(Policy{})
	s.until(4)
	s.read(sentence("a", 1, 4, true, strings.Repeat("word ", 70)))
	s.step()
	s.until(4)
	s.read(sentence("b", 6, 7, true, "Next"))
	s.live = seconds(8)
	next := s.step().Cues[0]
	require.Equal(t, "10.3-11.3", s.omittedTimes())
	require.InDelta(t, 11.33, next.Start.AsDuration().Seconds(), 0.01)
}

func TestOmissionsDoNotDependOnTheDelayOrOnHowLateSentencesCome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var signing []span
		var read []*pb.Sentence
		var end time.Duration
		for n := range rapid.IntRange(1, 6).Draw(t, "stretches") {
			start := end + ticks(t, 8, 40, "rest")
			end = start + ticks(t, 2, 80, "length")
			signing = append(signing, span{start, end})
			if rapid.Bool().Draw(t, "read") {
				made := sentence(fmt.Sprint("s", n), 0, 0, true, "Rain in Perth")
				made.Start, made.End = durationpb.New(max(start, end-2*time.Second)), durationpb.New(end)
				read = append(read, made)
			}
		}
		play := func(delay, lateness time.Duration) string {
			s, waiting := newStudio(Policy{Delay: delay}), read
			for s.live < end+delay+20*time.Second {
				s.sign((s.live + tick/2).Seconds(), slices.ContainsFunc(signing, func(during span) bool { return during.from <= s.live && s.live < during.to }))
				if len(waiting) > 0 && waiting[0].End.AsDuration()+lateness <= s.live {
					s.read(waiting[0])
					waiting = waiting[1:]
				}
			}
			return s.omittedTimes()
		}
		require.Equal(t, play(0, 0), play(ticks(t, 0, 150, "delay"), ticks(t, 0, 20, "lateness")))
	})
}

func TestCandidatesUnderTheThresholdStayWithTheOperator(t *testing.T) {
	s := newStudio(Policy{Threshold: 0.7})
	signed := func(gloss string, sureness float32) *pb.Word {
		candidates := []*pb.SignCandidate{{Gloss: gloss, Score: sureness}, {Gloss: "cut", Score: 0.1}}
		return &pb.Word{Text: gloss, Confidence: sureness, Sign: &pb.Sign{Gloss: gloss, Confidence: sureness, Candidates: candidates}}
	}
	helped := spelled("Hobart", 1, 2)
	helped.Spelling.Confidence = 0.6
	sure := spelled("Bob", 3, 4)
	sure.Spelling.Alternatives = []*pb.Alternative{{Letters: "ROB"}}
	for _, word := range []*pb.Word{signed("cream", 0.9), signed("milk", 0.6), helped, sure} {
		s.Word(word)
	}
	s.until(1)
	require.Len(t, s.words, 2)
	require.Empty(t, s.words[1].Spelling.Alternatives)
	require.Equal(t, "cream", s.words[0].Text)
	require.Len(t, s.words[0].Sign.Candidates, 1)
}

func TestALineLeavesRoomForItsMarksOfDoubt(t *testing.T) {
	made := sentence("a", 1, 4, true, "Heavy rain is still falling today")
	made.Words[0].Confidence, made.Words[1].Confidence = 0.6, 0.6
	require.Equal(t, "Heavy rain is still falling\ntoday", new(layout).Sentence(made, seconds(5))[0].Text)
}

func TestPosesWaitForTheirPicture(t *testing.T) {
	var waiting PoseQueue
	for _, at := range []float64{50, 1, 2} {
		waiting.Add(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(seconds(at))}})
	}
	require.Len(t, waiting.Due(Policy{Delay: time.Second}, Clock{Air: seconds(1)}), 1)
	require.Len(t, waiting.Due(Policy{}, Clock{}), 1)
}
