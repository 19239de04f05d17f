package translator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
	"signwire/translator/spelled"
)

func TestABadCompositionGivesWayToTheWordsThatWereRead(t *testing.T) {
	friend, perth := english.Word{Text: "Friends", Item: 0, Confidence: 0.9}, english.Word{Text: "Perth", Item: 1, Confidence: 0.9}
	for name, c := range map[string]struct {
		words []english.Word
		err   error
		want  string
	}{
		"good":                    {words: []english.Word{friend, {Text: "in", Item: english.NoItem}, perth}, want: "Friends in Perth"},
		"too thin":                {want: "friend Perth?"},
		"a failure":               {err: errModel, want: "friend Perth?"},
		"a spelled word lost":     {words: []english.Word{friend}, want: "friend Perth?"},
		"a spelled word changed":  {words: []english.Word{friend, {Text: "Perths", Item: 1}}, want: "friend Perth?"},
		"a swear word brought in": {words: []english.Word{{Text: "Pissed", Item: 0}, perth}, want: "friend Perth?"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, 4*time.Second, signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"PERTH", 1200 * ms, 2000 * ms, 0.9})
			s.writer.Composer = composerFunc(func(english.Input) (english.Draft, error) { return english.Draft{Words: c.words}, c.err })
			require.Equal(t, []string{c.want}, s.finals())
			require.Equal(t, c.err, s.err)
		})
	}
}

// written is what a writer makes of some items, each read as the word "read", with a composer's answer.
func written(t *testing.T, items []english.Item, answer english.Draft) (*pb.Sentence, english.Input) {
	t.Helper()
	draft := Draft{read: &pb.Sentence{Final: true, Fragment: true}, input: english.Input{Read: items}}
	for range items {
		draft.sources = append(draft.sources, &pb.Word{Text: "read", Confidence: 0.9, Sign: &pb.Sign{}})
	}
	draft.read.Words = draft.sources
	var asked english.Input
	writer := Writer{Lexicon: realLexicon(t), Composer: composerFunc(func(input english.Input) (english.Draft, error) {
		asked = input
		return answer, nil
	})}
	sentence, err := writer.Write(t.Context(), draft)
	require.NoError(t, err)
	return sentence, asked
}

func TestASentenceKeepsTheComposersConfidences(t *testing.T) {
	words := []english.Word{{Text: "25", Confidence: 0.6}, {Text: "rivers", Item: english.NoItem, Confidence: 0.1}}
	sentence, _ := written(t, make([]english.Item, 2), english.Draft{Words: words, Fragment: true, Confidence: 0.6})
	require.Equal(t, "25 rivers", textOf(sentence))
	require.True(t, sentence.GetFragment())
	require.Equal(t, float32(0.1), sentence.GetWords()[1].GetConfidence())
	require.Equal(t, float32(0.1), sentence.GetConfidence())

	sentence, _ = written(t, make([]english.Item, 2), english.Draft{Fragment: true})
	require.Empty(t, sentence.GetWords(), "words that the composer doubted stay off the air")
	require.True(t, sentence.GetFinal())
}

func TestNoDelicateWordIsOfferedToTheComposer(t *testing.T) {
	candidates := []english.Candidate{
		{Text: "toilet", Keywords: []string{"piss", "bathroom", "sex"}, Confidence: 0.4},
		{Text: "bullshit", Keywords: []string{"nonsense"}, Confidence: 0.3},
	}
	_, asked := written(t, []english.Item{{Candidates: candidates}}, english.Draft{})
	require.Equal(t, []english.Candidate{{Text: "toilet", Keywords: []string{"bathroom"}, Confidence: 0.4}, {Confidence: 0.3}}, asked.Read[0].Candidates)
	require.Len(t, candidates[0].Keywords, 3, "the draft is left as it was")
}

func TestAChannelThatGuessesComposesThinEvidence(t *testing.T) {
	s := newShow(t, 6*time.Second, signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"happy", 1100 * ms, 3000 * ms, 0.2})
	s.writer.Guess = true
	s.until(never)
	require.True(t, s.asked[0].Guess)
}

func TestThePreviousSentenceIsContextWhileItHolds(t *testing.T) {
	sign := func(gloss string, second int, confidence float32) signed {
		start := time.Duration(second) * time.Second
		return signed{gloss, start, start + 900*ms, confidence}
	}
	for name, c := range map[string]struct {
		script     []signed
		storyStart time.Duration
		want       string
	}{
		"the sentence before":           {script: []signed{sign("friend", 1, 0.9), sign("home", 4, 0.9), sign("work", 9, 0.9)}, want: "So home."},
		"without its doubtful words":    {script: []signed{sign("friend", 1, 0.6), sign("home", 2, 0.9), sign("work", 9, 0.9)}, want: "So home."},
		"over signing that was unread":  {script: []signed{sign("friend", 1, 0.9), sign("home", 4, 0.1), sign("work", 9, 0.9)}, want: "So friend."},
		"not its joining words alone":   {script: []signed{sign("friend", 1, 0.6), sign("work", 9, 0.9)}},
		"not a fragment":                {script: []signed{sign("friend", 1, 0.9), sign("home!", 4, 0.9), sign("work", 9, 0.9)}},
		"not after a long gap":          {script: []signed{sign("friend", 1, 0.9), sign("work", 33, 0.9)}},
		"again after the gap":           {script: []signed{sign("friend", 1, 0.9), sign("home", 33, 0.9), sign("work", 36, 0.9)}, want: "So home."},
		"not in a new story":            {script: []signed{sign("friend", 1, 0.9), sign("work", 9, 0.9)}, storyStart: 5 * time.Second},
		"not one begun in an old story": {script: []signed{sign("friend", 5, 0.9), sign("work", 9, 0.9)}, storyStart: 5500 * ms},
		"one from this story":           {script: []signed{sign("friend", 5, 0.9), sign("work", 9, 0.9)}, storyStart: 4 * time.Second, want: "So friend."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, 40*time.Second, c.script...).until(6 * time.Second)
			s.translator.Scene(sceneAt(6*time.Second, c.storyStart))
			s.until(never)
			require.Equal(t, c.want, s.asked[len(s.asked)-1].Previous)
		})
	}
}

func TestSceneWordsAreTheBackgroundOfTheirOwnStory(t *testing.T) {
	s := newShow(t, 40*time.Second,
		signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"home", 4000 * ms, 4500 * ms, 0.9},
		signed{"work", 7000 * ms, 7500 * ms, 0.9}, signed{"late", 30000 * ms, 30500 * ms, 0.9})
	require.Equal(t, []string{"flood"}, s.translator.Scene(sceneAt(0, 0, "flood", "shit")).GetWords())
	s.until(5 * time.Second).translator.Scene(sceneAt(5*time.Second, 5*time.Second, "fire"))
	s.until(never)
	var backgrounds [][]string
	for _, input := range s.asked {
		backgrounds = append(backgrounds, input.Background)
	}
	require.Equal(t, [][]string{{"flood"}, nil, {"fire"}, nil}, backgrounds)
}

func TestASignerAtRestBesideAHeadlineGivesNoCaption(t *testing.T) {
	s := newShow(t, 20*time.Second)
	s.writer.Guess = true
	for at := time.Second; at < 20*time.Second; at += time.Second {
		s.until(at).translator.Scene(sceneAt(at, at.Truncate(5*time.Second), "perth", "flood"))
	}
	s.add(s.translator.Flush())
	require.Empty(t, s.Sentences)
	require.Empty(t, s.asked)
}

func TestTheResolverForgetsOnANewStoryOrAfterALongGap(t *testing.T) {
	lexicon := realLexicon(t)
	for name, c := range map[string]struct {
		strap          string
		story, spelled time.Duration
		want           string
	}{
		"a sign of an earlier sentence": {spelled: 20 * time.Second, want: "lice"},
		"after a long gap":              {spelled: 35 * time.Second, want: "rice"},
		"in a new story":                {story: 10 * time.Second, spelled: 20 * time.Second, want: "rice"},
		"the new story's own strap":     {strap: "lice", story: 10 * time.Second, spelled: 20 * time.Second, want: "lice"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, c.spelled, signed{"lice", 500 * ms, 1000 * ms, 0.9})
			s.translator.resolver = spelled.NewResolver(lexicon, nil)
			s.until(10 * time.Second).translator.Scene(sceneAt(10*time.Second, c.story, c.strap))
			misread := &pb.Spelling{Start: durationpb.New(c.spelled), Letters: "RICE", Confidence: 0.85, Final: true}
			misread.Lattice = []*pb.LetterSlot{{Choices: []*pb.Alternative{{Letters: "R", Probability: 0.55}, {Letters: "L", Probability: 0.44}}}}
			for _, letter := range "ICE" {
				misread.Lattice = append(misread.Lattice, &pb.LetterSlot{Choices: []*pb.Alternative{{Letters: string(letter), Probability: 1}}})
			}
			result := s.until(never).translator.Reading(&pb.Reading{Spellings: []*pb.Spelling{misread}})
			require.Equal(t, c.want, result.Words[0].GetText())
		})
	}
}
