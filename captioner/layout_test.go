package captioner

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	pb "signwire/proto/signwire/v1"
)

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func sentence(id string, start, end float64, final bool, text string) *pb.Sentence {
	s := &pb.Sentence{Id: id, Start: durationpb.New(seconds(start)), End: durationpb.New(seconds(end)), Final: final}
	for w := range strings.FieldsSeq(text) {
		s.Words = append(s.Words, &pb.Word{Text: w, Confidence: 0.9})
	}
	return s
}

// Sentence lays out a sentence of the machine's.
func (l *layout) Sentence(made *pb.Sentence, now time.Duration) []*pb.Cue {
	return l.lay(made, now, machine)
}

func summary(cues []*pb.Cue) []string {
	var out []string
	for _, cue := range cues {
		out = append(out, fmt.Sprintf("%s %t %q", cue.Id, cue.Final, cue.Text))
	}
	return out
}

func TestFinalReplacesItsPartial(t *testing.T) {
	var layout layout
	require.Equal(t, []string{`a false "Per"`}, summary(layout.Sentence(sentence("a", 1, 2, false, "Per"), seconds(2))))
	require.Empty(t, layout.Sentence(sentence("a", 1, 2.1, false, "Per"), seconds(2.1)), "nothing changed")
	require.Equal(t, []string{`a true "Perth"`}, summary(layout.Sentence(sentence("a", 1, 3, true, "Perth"), seconds(4))))
	require.Empty(t, layout.Sentence(sentence("a", 1, 2.5, false, "Pert"), seconds(4)), "the final wins a race")
}

func TestWithdrawnPartialDisappears(t *testing.T) {
	for name, next := range map[string]*pb.Sentence{
		"by a final without words": sentence("a", 1, 2, true, ""),
		"by a later final":         sentence("b", 5, 6, true, ""),
	} {
		t.Run(name, func(t *testing.T) {
			var layout layout
			layout.Sentence(sentence("a", 1, 2, false, "Per"), seconds(2))
			require.Equal(t, []string{`a true ""`}, summary(layout.Sentence(next, seconds(3))))
		})
	}
}

func TestNextSentenceMayBeginBeforeTheFinal(t *testing.T) {
	var layout layout
	layout.Sentence(sentence("a", 1, 2, false, "Perth"), seconds(2))
	require.Equal(t, []string{`b false "Hob"`}, summary(layout.Sentence(sentence("b", 3, 4, false, "Hob"), seconds(4))))
	require.Equal(t, []string{`a true "Perth"`}, summary(layout.Sentence(sentence("a", 1, 2, true, "Perth"), seconds(4))))
	require.Equal(t, []string{`b true ""`}, summary(layout.Sentence(sentence("b", 3, 4, true, ""), seconds(5))))
}

func TestConfidenceDecidesWhatIsShown(t *testing.T) {
	s := sentence("a", 1, 4, true, "sure doubtful hidden")
	s.Words[1].Confidence, s.Words[2].Confidence = 0.5, 0.49
	cue := new(layout).Sentence(s, seconds(5))[0]
	require.Equal(t, "sure doubtful", cue.Text)
	require.False(t, cue.Lines[0].Words[0].Doubtful)
	require.True(t, cue.Lines[0].Words[1].Doubtful)
	require.InDelta(t, 0.5, cue.Confidence, 0)

	s.Words = s.Words[2:]
	require.Empty(t, new(layout).Sentence(s, seconds(5)))
}

func TestFragmentsAndHeadshakesShowInTheText(t *testing.T) {
	s := sentence("a", 1, 4, true, "name happy tomorrow")
	s.Fragment, s.Words[0].Text, s.Words[1].Sign = true, "Tony Burke", &pb.Sign{Headshake: true}
	require.Equal(t, "Tony Burke… happy(?)… tomorrow…", new(layout).Sentence(s, seconds(5))[0].Text)

	s.Words[2].Text = "tomorrowtomorro"
	require.Equal(t, "Tony Burke… happy(?)…\ntomorrowtomorro…", new(layout).Sentence(s, seconds(5))[0].Text, "the marks take room")
}

func TestReorderedWordsSpanTheWholeSigning(t *testing.T) {
	s := sentence("a", 1, 4, true, "Work tomorrow.")
	s.Words[0].Sign = &pb.Sign{Start: durationpb.New(seconds(3)), End: durationpb.New(seconds(4))}
	s.Words[1].Sign = &pb.Sign{Start: durationpb.New(seconds(1)), End: durationpb.New(seconds(2))}
	cue := new(layout).Sentence(s, seconds(5))[0]
	require.Equal(t, [2]time.Duration{seconds(1), seconds(5)}, [2]time.Duration{cue.Start.AsDuration(), cue.End.AsDuration()})
}

func TestASentenceThatComesAtOnceIsNotPushedOffUnread(t *testing.T) {
	var layout layout
	// Three words fill a line, and take a second to read.
	cues := layout.Sentence(sentence("a", 1, 8, true, strings.Repeat("parliament ", 12)), seconds(9))
	require.Equal(t, seconds(1), cues[0].Show.AsDuration())
	require.InDelta(t, 11, cues[1].Show.AsDuration().Seconds(), 1e-3, "the second page waits for the first")
	next := layout.Sentence(sentence("b", 9, 10, false, "Perth"), seconds(10))[0]
	require.InDelta(t, 12, next.Show.AsDuration().Seconds(), 1e-3, "one line waits for the top line")
	require.Greater(t, next.Clear.AsDuration(), seconds(13))
}

func TestLinesBreakAtNaturalPoints(t *testing.T) {
	for _, want := range []string{
		"Heavy rain is still falling\nin the north of Queensland",
		"The road to Dubbo is shut,\npolice said this morning",
		strings.Repeat("é", 36) + "-\néé",
	} {
		text := strings.ReplaceAll(strings.ReplaceAll(want, "-\n", ""), "\n", " ")
		require.Equal(t, want, new(layout).Sentence(sentence("a", 0, 5, true, text), seconds(6))[0].Text)
	}
}

func TestLiveCueStaysLongEnoughToRead(t *testing.T) {
	var layout layout
	partial := layout.Sentence(sentence("a", 1, 2, false, "Bob Hawke"), seconds(4))[0]
	require.InDelta(t, 4+2.0/3+1.5, partial.Clear.AsDuration().Seconds(), 1e-3)
	final := layout.Sentence(sentence("a", 1, 2, true, "Bob Hawke"), seconds(9))[0]
	require.Equal(t, partial.Clear.AsDuration(), final.Clear.AsDuration(), "words already read are not shown again")
}

func TestSkipsRatherThanRushes(t *testing.T) {
	var layout layout
	cues := layout.Sentence(sentence("a", 0, 3, true, strings.Repeat("word ", 70)), seconds(4))
	require.Equal(t, []string{"a", "a.2"}, []string{cues[0].Id, cues[1].Id})
	require.Equal(t, 5, len(cues)+layout.skipped)
	require.Positive(t, layout.skipped)
}

func TestFinalCuesKeepTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var live, file layout
		var at float64
		var previousEnd time.Duration
		for n := range rapid.IntRange(1, 8).Draw(t, "sentences") {
			words := rapid.SliceOfN(rapid.StringMatching(`the|[a-zé]{1,12}[,.]?|[a-z]{30,80}`), 0, 25).Draw(t, "words")
			id, start := fmt.Sprint("s", n), at+rapid.Float64Range(0, 4).Draw(t, "pause")
			at = start + rapid.Float64Range(0.2, 10).Draw(t, "length")
			for count := range words {
				live.Sentence(sentence(id, start, at, false, strings.Join(words[:count], " ")), seconds(at))
			}
			final := sentence(id, start, at, true, strings.Join(words, " "))
			cues, aired := file.Sentence(final, seconds(at)), live.Sentence(final, seconds(at+2))

			require.Equal(t, summary(cues), summary(aired[:len(cues)]), "partials do not change the record")
			for _, extra := range aired[len(cues):] {
				require.Empty(t, extra.Text)
			}
			for i, cue := range cues {
				begins, ends := cue.Start.AsDuration(), cue.End.AsDuration()
				require.Equal(t, [2]time.Duration{begins, ends}, [2]time.Duration{aired[i].Start.AsDuration(), aired[i].End.AsDuration()})
				lines := strings.Split(cue.Text, "\n")
				require.LessOrEqual(t, len(lines), 2)
				for _, line := range lines {
					require.LessOrEqual(t, utf8.RuneCountInString(line), 37)
				}
				require.LessOrEqual(t, float64(len(strings.Fields(cue.Text)))/(ends-begins).Minutes(), 180.0)
				gap := begins - previousEnd
				require.True(t, previousEnd == 0 || gap == 0 || gap >= time.Second, "gap of %v", gap)
				previousEnd = ends
			}
		}
	})
}

// A glossary's terms and taught glosses reach the layout as they were typed.
func TestNoOverrideOrInvisibleWordReachesACue(t *testing.T) {
	var layout layout
	require.Equal(t, []string{`a true "Rain in Perth"`}, summary(layout.Sentence(sentence("a", 1, 2, true, "Rain \u200b in \u202ePerth"), seconds(2))))
	require.Empty(t, layout.Sentence(sentence("b", 5, 6, true, "\u3164"), seconds(6)))
}
