package translator

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/sign"
)

func TestAPauseEndsASentence(t *testing.T) {
	poses, readings := perform(8*time.Second,
		signed{"PERTH", 500 * ms, 1500 * ms, 0.9}, signed{"FLOOD", 2000 * ms, 3000 * ms, 0.85},
		signed{"RAIN", 5000 * ms, 6000 * ms, 0.9})
	var got transcript
	got.play(smallTranslator(t), poses, readings)

	require.Equal(t, []string{
		"PE...", "PER...", "PERT...", "Perth...",
		"Perth FL...", "Perth FLO...", "Perth FLOO...", "Perth flood...", "Perth flood",
		"RA...", "RAI...", "rain...", "rain",
	}, got.lines(true))
	first := got.Sentences[8]
	for i, sentence := range got.Sentences {
		require.Equal(t, i <= 8, sentence.GetId() == first.GetId(), "sentence %d", i)
	}
	require.Equal(t, 500*ms, first.GetStart().AsDuration())
	require.Equal(t, 3000*ms, first.GetEnd().AsDuration())
	require.InDelta(t, 0.85, first.GetConfidence(), 1e-6)
	require.LessOrEqual(t, first.GetHeader().GetMediaTime().AsDuration(), 4000*ms)
}

func TestASentenceWaitsForTheReader(t *testing.T) {
	poses, readings := perform(5*time.Second, signed{"PERTH", 500 * ms, 1500 * ms, 0.9})
	translator := smallTranslator(t)
	var got transcript
	got.play(translator, poses, readings[:50])
	require.Empty(t, got.lines(false))
	got.play(translator, nil, readings[50:])
	require.Equal(t, []string{"Perth"}, got.lines(false))
}

func TestASignerWhoNeverPausesStillGetsSentences(t *testing.T) {
	var words []signed
	for at := time.Duration(0); at < 20*time.Second; at += time.Second {
		words = append(words, signed{"RAIN", at + 100*ms, at + time.Second, 0.9})
	}
	poses, readings := perform(23*time.Second, words...)
	var got transcript
	got.play(smallTranslator(t), poses, readings)
	rain := func(n int) string { return strings.TrimSpace(strings.Repeat("rain ", n)) }
	require.Equal(t, []string{rain(8), rain(8), rain(4)}, got.lines(false))
}

func TestAHeldSignEndsASentence(t *testing.T) {
	for held, want := range map[time.Duration][]string{900 * ms: {"Perth rain"}, 1100 * ms: {"Perth", "rain"}} {
		poses, readings := perform(6*time.Second, signed{"PERTH", 500 * ms, 1600 * ms, 0.9}, signed{"RAIN", 1600*ms + held, 4000 * ms, 0.9})
		for i := range int(held / frame) {
			poses[40+i].Active, poses[40+i].Still = true, durationpb.New(time.Duration(i)*frame)
		}
		var got transcript
		got.play(smallTranslator(t), poses, readings)
		require.Equal(t, want, got.lines(false))
	}
}

func TestALongSentenceEndsAtAShortRest(t *testing.T) {
	poses, readings := perform(12*time.Second,
		signed{"PERTH", 500 * ms, 3000 * ms, 0.9}, signed{"FLOOD", 3600 * ms, 6800 * ms, 0.9}, signed{"RAIN", 7400 * ms, 9500 * ms, 0.9})
	var got transcript
	got.play(smallTranslator(t), poses, readings)
	require.Equal(t, []string{"Perth flood", "rain"}, got.lines(false))
}

func TestANewSignerStartsANewSentence(t *testing.T) {
	poses, readings := perform(5*time.Second, signed{"PERTH", 500 * ms, 1500 * ms, 0.9}, signed{"RAIN", 1700 * ms, 2500 * ms, 0.9})
	for _, pose := range poses[40:] {
		pose.Signer = &pb.Person{Id: 2}
	}
	var got transcript
	got.play(smallTranslator(t), poses, readings)
	require.Equal(t, []string{"Perth", "rain"}, got.lines(false))
}

func TestADoubtfulWordIsReportedAndNotCaptioned(t *testing.T) {
	poses, readings := perform(5*time.Second, signed{"PERTH", 500 * ms, 1500 * ms, 0.49}, signed{"RAIN", 1700 * ms, 2500 * ms, 0.5})
	var got transcript
	got.play(smallTranslator(t), poses, readings)
	require.Equal(t, []string{"RA...", "RAI...", "rain...", "rain"}, got.lines(true))
	require.Len(t, got.Words, 2)
	require.Equal(t, "Perth", got.Words[0].GetText())
}

func TestAWithdrawnSpellingWithdrawsItsSentence(t *testing.T) {
	poses, readings := perform(4*time.Second, signed{"SAM", 500 * ms, 1500 * ms, 0.9})
	for _, reading := range readings {
		for _, spelling := range reading.GetSpellings() {
			if spelling.GetFinal() {
				spelling.Letters = ""
			}
		}
	}
	var got transcript
	got.play(smallTranslator(t), poses, readings)
	require.Equal(t, []string{"SA...", "...", ""}, got.lines(true))
	require.Empty(t, got.Words)
}

func TestLostMessagesMakeAFragment(t *testing.T) {
	poses, readings := perform(9*time.Second,
		signed{"PERTH", 500 * ms, 1500 * ms, 0.9}, signed{"FLOOD", 2000 * ms, 3000 * ms, 0.9},
		signed{"RAIN", 6000 * ms, 7000 * ms, 0.9})
	for name, interrupt := range map[string]func(*Translator, *transcript){
		"a gap": func(translator *Translator, got *transcript) {
			translator.Gap()
			got.play(translator, poses[70:100], nil)
		},
		"the reader is late": func(translator *Translator, got *transcript) {
			got.play(translator, poses[70:100], nil)
			got.add(translator.Expire(3900 * ms))
			require.Equal(t, []string{"Perth?"}, got.lines(false))
		},
		"everything is late": func(translator *Translator, got *transcript) {
			got.add(translator.Expire(2000 * ms))
			require.Empty(t, got.lines(false))
			got.add(translator.Expire(3000 * ms))
			require.Equal(t, []string{"Perth?"}, got.lines(false))
		},
		"the feed is out": func(*Translator, *transcript) {},
	} {
		t.Run(name, func(t *testing.T) {
			translator := smallTranslator(t)
			var got transcript
			got.play(translator, poses[:70], readings[:70])
			interrupt(translator, &got)
			got.play(translator, poses[100:], readings[100:])
			require.Equal(t, []string{"Perth?", "rain"}, got.lines(false))
		})
	}
}

func TestLoneLettersJoinIntoAWord(t *testing.T) {
	var letters []signed
	for i, letter := range strings.Split("PERTH", "") {
		at := time.Duration(i) * 1400 * ms
		letters = append(letters, signed{letter, at, at + 500*ms, 0.9})
	}
	letters[2].confidence = 0.3
	poses, readings := perform(12*time.Second, append(letters, signed{"B", 8000 * ms, 8500 * ms, 0.9})...)
	for _, pose := range poses[15:45] {
		pose.Active = false
	}
	translator := smallTranslator(t)
	var got transcript
	for i := range poses {
		got.play(translator, poses[i:i+1], readings[i:i+1])
		got.add(translator.Expire(time.Duration(i)*frame - 2*time.Second))
	}
	require.Equal(t, []string{"PE...", "PET...", "PETH...", "Perth"}, got.lines(true))
	require.Len(t, got.Words, 3)
	require.Equal(t, "PETH", got.Words[1].GetSpelling().GetLetters())
	require.Equal(t, 6100*ms, got.Words[1].GetSpelling().GetEnd().AsDuration())
}

func TestFlushClosesTheLastSentence(t *testing.T) {
	word := signed{"PERTH", 500 * ms, 1500 * ms, 0.9}
	poses, readings := perform(1520*ms, word)
	translator := smallTranslator(t)
	require.Empty(t, translator.Flush().Drafts)
	var got transcript
	got.play(translator, poses, readings)
	got.add(translator.Reading(&pb.Reading{Spellings: []*pb.Spelling{word.spelling(5)}}))
	got.add(translator.Flush())
	require.Equal(t, []string{"Perth"}, got.lines(false))
	require.Empty(t, translator.Flush().Drafts)
}

func TestInterleavingDoesNotChangeTheFinalSentences(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		var words []signed
		at := time.Duration(0)
		for range 25 {
			start := at + time.Duration(random.IntN(1400))*ms
			at = start + time.Duration(200+random.IntN(1500))*ms
			letters := []string{"PERTH", "PERTN", "RAIN", "REIN", "RUIN", "B", "O", "B"}[random.IntN(8)]
			words = append(words, signed{letters, start, at, 0.3 + 0.7*random.Float32()})
		}
		// No spelling could be taken for these, since context counts from the moment at which it is known.
		var signs []sign.Stretch
		for end := time.Duration(0); end < at-2*time.Second; {
			start := end + time.Duration(random.IntN(1400))*ms
			end = start + time.Duration(200+random.IntN(600))*ms
			signs = append(signs, signed{[]string{"calculate", "family", "message"}[random.IntN(3)], start, end, random.Float32()}.stretch())
			// A rival with other boundaries.
			signs = append(signs, signed{"tomatoes", start + 100*ms, end + 100*ms, random.Float32()}.stretch())
		}
		poses, readings := perform(at+time.Second, words...)
		for _, pose := range poses {
			pose.Active = pose.GetActive() != (random.IntN(40) == 0)
		}

		finals := func(poseShare float64) (lines []string) {
			lexicon := smallTranslator(t).lexicon
			translator := New(lexicon, Options{Spotter: &scriptedSpotter{stretches: signs}})
			got := transcript{writer: &Writer{Lexicon: lexicon, Composer: composerFunc(inOrder)}}
			for p, r := poses, readings; len(p)+len(r) > 0; {
				if len(r) == 0 || (len(p) > 0 && random.Float64() < poseShare) {
					got.add(translator.Pose(p[0]))
					p = p[1:]
				} else {
					got.add(translator.Reading(r[0]))
					r = r[1:]
				}
			}
			got.add(translator.Flush())
			isFinal := map[string]bool{}
			for _, s := range got.Sentences {
				require.False(t, isFinal[s.GetId()], "seed %d: a sentence follows its own final", seed)
				isFinal[s.GetId()] = s.GetFinal()
				if s.GetFinal() && len(s.GetWords()) > 0 {
					lines = append(lines, fmt.Sprint(s.GetId(), textOf(s), s.GetStart().AsDuration(), s.GetConfidence(), s.GetFragment()))
				}
			}
			reported := slices.DeleteFunc(got.Words, func(word *pb.Word) bool { return word.GetSign() == nil })
			require.NotEmpty(t, reported, "seed %d", seed)
			for _, word := range reported {
				lines = append(lines, fmt.Sprint(word.GetSign().GetStart().AsDuration(), word.GetSign().GetConfidence()))
			}
			slices.Sort(lines)
			for id, final := range isFinal {
				require.True(t, final, "seed %d: sentence %s never ends", seed, id)
			}
			return lines
		}
		want := finals(1)
		require.NotEmpty(t, want)
		for _, poseShare := range []float64{0, 0.4, 0.5, 0.6} {
			require.Equal(t, want, finals(poseShare), "seed %d", seed)
		}
	}
}
