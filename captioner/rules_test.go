package captioner

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

// TestMain fixes the seed of the property tests, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The flag is rapid's own, and takes any number.
	m.Run()
}

// These tests write the guidelines' figures out, so that a change to rules.go cannot pass unseen.

func anyWords(t *rapid.T, most int) []string {
	return rapid.SliceOfN(rapid.StringMatching(`the|in|[a-qé]{1,12}[,.]?|[a-q]{30,45}`), 1, most).Draw(t, "words")
}

// onScreen is a cue as a viewer meets it.
type onScreen struct {
	*pb.Cue
	from, until time.Duration
}

// broadcast airs final sentences that come late by different amounts, and returns what viewers see, in order.
func broadcast(t *rapid.T, delay time.Duration) (seen []onScreen) {
	s, arrivals := newStudio(Policy{Delay: delay}), map[time.Duration][]*pb.Sentence{}
	var end, arrival time.Duration
	for n := range rapid.IntRange(1, 8).Draw(t, "sentences") {
		start := end + ticks(t, 1, 40, "pause")
		end = start + ticks(t, 2, 80, "length")
		arrival = max(arrival, end+ticks(t, 0, 60, "lateness"))
		arrivals[arrival] = append(arrivals[arrival], sentence(fmt.Sprint("s", n), start.Seconds(), end.Seconds(), true, strings.Join(anyWords(t, 25), " ")))
	}
	for ; s.live <= arrival+delay+20*time.Second; s.live += tick {
		for _, made := range arrivals[s.live] {
			s.read(made)
		}
		output := s.step()
		for _, cue := range output.Cues {
			seen = append(seen, onScreen{cue.Cue, max(cue.Show.AsDuration(), s.clock.Air), cue.Clear.AsDuration()})
		}
	}
	return seen
}

func requireShape(t *rapid.T, cue *pb.Cue) {
	lines := strings.Split(cue.Text, "\n")
	require.LessOrEqual(t, len(lines), 2)
	require.Len(t, cue.Lines, len(lines))
	for _, line := range lines {
		require.LessOrEqual(t, utf8.RuneCountInString(line), 37)
		require.Equal(t, strings.TrimSpace(line), line, "lines are left-aligned")
	}
}

func TestALiveScreenKeepsTheRules(t *testing.T) {
	const perWord, slack = time.Minute / 180, time.Millisecond
	rapid.Check(t, func(t *rapid.T) {
		delay := rapid.SampledFrom([]time.Duration{0, 4 * time.Second, 15 * time.Second}).Draw(t, "delay")
		seen := broadcast(t, delay)
		// A viewer reads each line in turn at 180 words a minute. A line leaves with its cue, or when two more have come.
		type line struct{ from, read time.Duration }
		var lines []line
		var reading, cleared time.Duration
		for _, cue := range seen {
			requireShape(t, cue.Cue)
			for _, words := range cue.Lines {
				reading = max(reading, cue.from) + time.Duration(len(words.Words))*perWord
				lines = append(lines, line{cue.from, reading})
			}
			require.GreaterOrEqual(t, cue.until, reading, "%q leaves unread", cue.Text)
			// A cue may also stay for as long as its signing does, which is its time in the record.
			require.LessOrEqual(t, cue.until, max(reading+1500*time.Millisecond+slack, cue.End.AsDuration()), "%q lingers", cue.Text)
			// Only a delay that is longer than a sentence takes to come lets the gap be foreseen.
			if gap := cue.from - cleared; delay == 15*time.Second && cleared > 0 {
				require.True(t, gap <= 0 || gap >= time.Second-slack, "a gap of %v before %q", gap, cue.Text)
			}
			cleared = max(cleared, cue.until)
		}
		for i := 2; i < len(lines); i++ {
			require.GreaterOrEqual(t, lines[i].from, lines[i-2].read, "line %d is pushed off unread", i-2)
		}
	})
}

func TestWhatCannotBeReadInTimeIsSkippedAndCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := sentence("a", 0, rapid.Float64Range(0.2, 20).Draw(t, "length"), true, strings.Join(anyWords(t, 120), " "))
		var layout layout
		cues := layout.Sentence(made, made.End.AsDuration())
		require.Equal(t, (len(breakLines(shownWords(made)))+1)/2, len(cues)+layout.skipped)
		for _, cue := range cues {
			require.LessOrEqual(t, cue.Start.AsDuration(), made.End.AsDuration()+4500*time.Millisecond)
		}
	})
}

func TestLiveTextGrowsWordByWordAndFinishedLinesStay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := anyWords(t, 30)
		var layout layout
		screen := map[string]string{}
		var ids, before []string
		for count := 1; count <= len(words); count++ {
			for _, cue := range layout.Sentence(sentence("a", 0, float64(2*count), false, strings.Join(words[:count], " ")), seconds(float64(2*count))) {
				requireShape(t, cue)
				screen[cue.Id] = cue.Text
				if !slices.Contains(ids, cue.Id) {
					ids = append(ids, cue.Id)
				}
			}
			var lines []string
			for _, id := range ids {
				lines = append(lines, strings.Split(screen[id], "\n")...)
			}
			require.Equal(t, strings.Join(words[:count], ""), strings.NewReplacer(" ", "", "-", "").Replace(strings.Join(lines, "")))
			finished := max(len(before)-1, 0)
			require.True(t, slices.Equal(before[:finished], lines[:finished]), "%q became %q", before, lines)
			before = lines
		}
	})
}

func TestLinesEndAtNaturalPointsWhereTheyCan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := shownWords(sentence("a", 0, 1, true, strings.Join(anyWords(t, 40), " ")))
		for lines := breakLines(words); len(lines) > 1; words, lines = words[len(lines[0]):], lines[1:] {
			fit, kept := wordsThatFit(words), len(lines[0])
			require.GreaterOrEqual(t, 2*kept, fit, "a line is at least half full")
			choices, last := words[(fit+1)/2-1:fit], words[kept-1].text
			punctuated := func(w word) bool { return strings.ContainsAny(w.text, ",.") }
			if slices.ContainsFunc(choices, punctuated) {
				require.True(t, punctuated(words[kept-1]), last)
			} else if slices.ContainsFunc(choices, func(w word) bool { return !leadsOn(w.text) }) {
				require.NotContains(t, []string{"the", "in"}, last)
			}
		}
	})
}

func TestEveryWordIsHiddenDoubtfulOrSureByItsConfidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStudio(Policy{Threshold: rapid.Float32Range(0, 1).Draw(t, "threshold")})
		made, want := sentence("a", 0, 20, true, ""), []bool(nil)
		for _, confidence := range rapid.SliceOfN(rapid.Float32Range(0, 1), 1, 12).Draw(t, "confidences") {
			made.Words = append(made.Words, &pb.Word{Text: "word", Confidence: confidence})
			if confidence >= max(0.5, s.rules.Threshold) {
				want = append(want, confidence < 0.75)
			}
		}
		s.read(made)
		var doubtful []bool
		for _, cue := range s.step().Cues {
			require.Equal(t, len(want) < len(made.Words), cue.Fragment)
			for _, line := range cue.Lines {
				for _, word := range line.Words {
					doubtful = append(doubtful, word.Doubtful)
				}
			}
		}
		require.Equal(t, want, doubtful)
	})
}

func TestOnlyACorrectionThatFollowsOnAirHasTwoDashes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStudio(Policy{Delay: ticks(t, 0, 150, "delay")})
		s.until(4)
		s.read(sentence("a", 1, 3, true, "The wrong words"))
		aired := len(s.until(4+ticks(t, 0, 200, "reaction").Seconds())) > 0
		text := strings.Join(anyWords(t, 4), " ")
		_, err := s.Edit(Target{ID: "a"}, text)
		require.NoError(t, err)

		var shown string
		for end := s.live + 30*time.Second; s.live < end; s.live += tick {
			for _, cue := range s.step().Cues {
				if cue.Text != "" {
					requireShape(t, cue.Cue)
					reading := time.Duration(len(strings.Fields(cue.Text))) * time.Minute / 180
					require.GreaterOrEqual(t, cue.Clear.AsDuration()-max(cue.Show.AsDuration(), s.clock.Air), reading)
					shown += cue.Text
				}
			}
		}
		require.Equal(t, aired, strings.HasPrefix(shown, "--"))
		bare := strings.NewReplacer(" ", "", "-", "", "\n", "").Replace
		require.Equal(t, bare(text), bare(shown))
	})
}

func TestViewersCanTellSilenceFromSigningThatWasNotRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		now, m := time.Unix(1_000_000, 0), NewMonitor()
		m.Video(now)
		var at time.Duration
		play := func(length time.Duration, signing bool) Notice {
			for end := at + length; at < end; {
				at += tick
				m.Pose(&pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(at)}, Signer: &pb.Person{Id: 1}, Active: signing})
			}
			return m.Notice(now)
		}
		for range rapid.IntRange(1, 6).Draw(t, "stretches") {
			require.Equal(t, Live, play(ticks(t, 20, 100, "rest"), false))
			// The first pose after a rest only starts the count.
			play(tick, true)
			for range rapid.IntRange(1, 4).Draw(t, "captions") {
				unread := ticks(t, 1, 60, "unread")
				require.Equal(t, unread >= 3*time.Second, play(unread, true) == NotCaptioned)
				m.Cue(&pb.Cue{Text: "Perth"})
			}
		}
	})
}
