package translator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/confidence"
	"signwire/translator/english"
	"signwire/translator/sign"
)

func TestSignsComeAsPartialsAndTheSentenceReplacesThem(t *testing.T) {
	s := newShow(t, 6*time.Second, signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"RAIN", 1200 * ms, 2000 * ms, 0.9}, signed{"like=enjoy/love", 2200 * ms, 2800 * ms, 0.8})
	require.Equal(t, []string{
		"friend...", "friend RA...", "friend RAI...", "friend rain...", "friend rain like...", "So friend rain like.",
	}, s.until(never).lines(true))
	final := s.Sentences[len(s.Sentences)-1]
	for _, sentence := range s.Sentences {
		require.Equal(t, final.GetId(), sentence.GetId())
		require.Equal(t, sentence != final, sentence.GetFragment())
	}
	require.Equal(t, [2]time.Duration{500 * ms, 2800 * ms}, [2]time.Duration{final.GetStart().AsDuration(), final.GetEnd().AsDuration()})
	require.LessOrEqual(t, final.GetHeader().GetMediaTime().AsDuration(), 3800*ms, "a second is left for composing")
	require.Equal(t, "RAIN", final.GetWords()[2].GetSpelling().GetLetters())
	require.Equal(t, "like", final.GetWords()[3].GetSign().GetGloss())

	require.Len(t, s.asked, 1, "partials never take the language model")
	require.Equal(t, []english.Item{
		{Candidates: []english.Candidate{{Text: "friend", Confidence: 0.9}}},
		{Candidates: []english.Candidate{{Text: "rain", Confidence: 0.9}}, Spelled: true},
		{Candidates: []english.Candidate{{Text: "like", Keywords: []string{"enjoy"}, Confidence: 0.8}, {Text: "love", Confidence: 0.125}}},
	}, s.asked[0].Read)
	video := s.asked[0].Video
	require.Equal(t, [][]float32{{0.52}, {2.76}}, [][]float32{video[0], video[len(video)-1]})
}

func TestWhatMayMisleadIsGivenAsFragments(t *testing.T) {
	first, last := signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"work", 4500 * ms, 5000 * ms, 0.9}
	between := func(word string, confidence float32) signed { return signed{word, 1100 * ms, 4400 * ms, confidence} }
	for name, c := range map[string]struct {
		script []signed
		want   []string
	}{
		"a headshake":                     {[]signed{first, between("happy!", 0.95), last}, []string{"friend happy work?"}},
		"a headshake over a spelled word": {[]signed{first, between("RAIN", 0.9), between("happy!", 0.2), last}, []string{"friend rain work?"}},
		"a sign that was not read":        {[]signed{first, between("happy", 0.2), last}, []string{"friend work?"}},
		"a swear word":                    {[]signed{first, between("piss off", 0.9), last}, []string{"friend work?"}},
		"a spelled swear word":            {[]signed{first, between("SHIT", 0.9), last}, []string{"friend work?"}},
		"a name among unread signing":     {[]signed{{"PERTH", 200 * ms, 1000 * ms, 0.9}, between("happy", 0.2)}, []string{"Perth?"}},
		"nothing read":                    {[]signed{between("happy", 0.3)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, newShow(t, 8*time.Second, c.script...).finals())
		})
	}
}

func TestASignDuringAHeadshakeIsAlwaysDoubtful(t *testing.T) {
	s := newShow(t, 4*time.Second, signed{"happy!", 500 * ms, 1000 * ms, 0.99})
	require.Equal(t, []string{"happy...", "happy?"}, s.until(never).lines(true))
	for _, sentence := range s.Sentences {
		require.Less(t, sentence.GetWords()[0].GetConfidence(), float32(confidence.Sure))
	}
}

func TestAHeadshakeAfterTheLastSignCanNegateTheSentence(t *testing.T) {
	s := newShow(t, 6*time.Second, signed{"happy", 500 * ms, 1000 * ms, 0.9}, signed{"work", 3500 * ms, 4000 * ms, 0.9})
	s.spotter.headshakes = []sign.Interval{{Start: 1200 * ms, End: 1600 * ms}}
	require.Equal(t, []string{"happy?", "So work."}, s.finals())
}

func TestSwearWordsAreNoCandidateOfASign(t *testing.T) {
	s := newShow(t, 4*time.Second, signed{"shirt/shit/coat", 500 * ms, 1000 * ms, 0.6}, signed{"bastard", 2500 * ms, 3000 * ms, 0.9})
	require.Equal(t, []string{"So shirt."}, s.finals())
	require.Equal(t, []english.Candidate{{Text: "shirt", Confidence: 0.6}, {Text: "coat", Confidence: 0.125}}, s.asked[0].Read[0].Candidates)
	require.Len(t, s.Words[0].GetSign().GetCandidates(), 2)
	require.Empty(t, s.Words[1].GetText())

	named := New(s.writer.Lexicon, Options{Glossary: glossaryOf(t, "Cameron Dick")})
	require.Equal(t, "dick", named.textOfSign("dick"))
}

func TestFingerspellingOutlivesTheSpotter(t *testing.T) {
	s := newShow(t, 12*time.Second,
		signed{"friend", 500 * ms, 1000 * ms, 0.9}, signed{"RAIN", 1200 * ms, 2000 * ms, 0.9},
		signed{"PERTH", 4000 * ms, 5000 * ms, 0.9}, signed{"work", 9000 * ms, 9500 * ms, 0.9})
	s.spotter.failsFrom, s.spotter.failsUntil = 1600*ms, 7*time.Second
	require.Equal(t, []string{"friend rain?", "Perth", "So work."}, s.finals())
	require.ErrorIs(t, s.err, errModel)
}

func TestSignsAreNotComposedAcrossALoss(t *testing.T) {
	script := []signed{{"friend", 500 * ms, 1000 * ms, 0.9}, {"work", 1200 * ms, 1800 * ms, 0.9}}
	gap := newShow(t, 4*time.Second, script...).until(time.Second)
	gap.translator.Gap()
	require.Equal(t, []string{"friend work?"}, gap.finals())

	stopped := newShow(t, 2*time.Second, script...).until(never)
	stopped.add(stopped.translator.Expire(3 * time.Second))
	require.Equal(t, []string{"friend work?"}, stopped.finals(), "the sign that the spotter held is in its own sentence")

	unspelled := newShow(t, 6*time.Second, script...)
	unspelled.play(unspelled.translator, unspelled.poses, nil)
	unspelled.add(unspelled.translator.Expire(3 * time.Second))
	require.Equal(t, []string{"friend...", "friend work...", "friend work?"}, unspelled.lines(true), "signs go on without fsdetect")
	require.Len(t, unspelled.Words, 2)
}
