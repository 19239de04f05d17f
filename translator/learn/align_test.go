package learn

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/translator/sign"
)

const (
	stepTime = 80 * time.Millisecond
	signTime = 7 * stepTime
)

func plainEnglish() English {
	return English{
		ContentWords: func(text string) iter.Seq2[string, string] {
			return func(yield func(string, string) bool) {
				for word := range strings.FieldsSeq(strings.ToLower(text)) {
					if !yield(word, strings.TrimSuffix(word, "s")) {
						return
					}
				}
			}
		},
		IsOrdinary: func(word string) bool { return !slices.Contains([]string{"wagga", "zoë"}, strings.ToLower(word)) },
	}
}

// studio makes videos in which each sign is a direction of its own, with noise, and remembers where each is made.
type studio struct {
	*rand.Rand
	video  *Video
	shapes map[string][]float32
	made   []Sign
	lag    time.Duration
	// restless hands never drop, and the subtitles then have no gaps.
	restless bool
}

func newStudio(seed uint64, lag time.Duration) *studio {
	return &studio{Rand: rand.New(rand.NewPCG(seed, 0)), video: &Video{end: 12 * time.Second}, shapes: map[string][]float32{}, lag: lag}
}

func (s *studio) noise(size float64) []float32 {
	values := make([]float32, 48)
	for i := range values {
		values[i] = float32(size * s.NormFloat64())
	}
	return values
}

// say signs some glosses in any order, among two signs that come only once, under a subtitle.
func (s *studio) say(text string, glosses ...string) {
	v := s.video
	start := v.end
	glosses = append(slices.Clone(glosses), fmt.Sprint(s.Int()), fmt.Sprint(s.Int()))
	s.Shuffle(len(glosses), func(i, j int) { glosses[i], glosses[j] = glosses[j], glosses[i] })
	for _, gloss := range glosses {
		if s.shapes[gloss] == nil {
			s.shapes[gloss] = s.noise(1)
		}
		s.made = append(s.made, Sign{Span: Span{v.end, v.end + signTime}, Gloss: gloss})
		take := s.noise(0.4)
		for range signTime / stepTime {
			values := s.noise(0.5)
			for i := range values {
				values[i] += s.shapes[gloss][i] + take[i]
			}
			v.AddFeatures([]sign.Feature{{Time: v.end, Values: values, Signing: true}})
			v.end += stepTime
		}
	}
	v.moving = append(v.moving, Span{start, v.end})
	v.Sentences = append(v.Sentences, Sentence{Span: Span{start - s.lag, v.end - s.lag}, Text: text})
	if !s.restless {
		v.end += time.Duration(400+s.IntN(1500)) * time.Millisecond
	}
}

// chat says sentences of one to three of ten words.
func (s *studio) chat(sentences int) {
	for range sentences {
		var words []string
		for _, number := range s.Perm(10)[:1+s.IntN(3)] {
			words = append(words, fmt.Sprint("word", number))
		}
		s.say(strings.Join(words, " "), words...)
	}
}

// align fails if anything that is found is wrong, and counts the examples of each gloss.
func (s *studio) align(t *testing.T) (Aligned, map[string]int) {
	t.Helper()
	aligned, err := Align(t.Context(), []*Video{s.video}, plainEnglish(), func(int, int) {})
	require.NoError(t, err)
	counts := map[string]int{}
	for _, found := range aligned[0].Signs {
		counts[found.Gloss]++
		right := slices.ContainsFunc(s.made, func(made Sign) bool { return made.Gloss == found.Gloss && made.holds(found.middle()) })
		assert.True(t, right, "%q is not made at %v", found.Gloss, found.Span)
	}
	return aligned[0], counts
}

func TestNewSignsAreFoundAtAnyLagAndInAnyOrder(t *testing.T) {
	for seed, lag := range []time.Duration{-4 * time.Second, 0, 2700 * time.Millisecond, 9 * time.Second} {
		s := newStudio(uint64(seed), lag)
		s.chat(50)
		aligned, counts := s.align(t)
		assert.InDelta(t, lag, aligned.Lag.Time, float64(200*time.Millisecond))
		assert.GreaterOrEqual(t, len(counts), 9, "at a lag of %v", lag)
	}
}

func TestNewSignsTellTheLagOfASignerWhoNeverPauses(t *testing.T) {
	s := newStudio(1, 3*time.Second)
	s.restless = true
	s.chat(90)
	aligned, counts := s.align(t)
	assert.InDelta(t, s.lag, aligned.Lag.Time, float64(400*time.Millisecond))
	assert.GreaterOrEqual(t, len(counts), 9)
}

func TestWordsThatCannotBeToldApartAreNotLearnt(t *testing.T) {
	s := newStudio(2, time.Second)
	for range 8 {
		s.chat(3)
		s.say("prime minister", "prime", "minister")
		s.say("glasses unsigned"+fmt.Sprint(s.IntN(3)), "glasses")
	}
	_, counts := s.align(t)
	assert.Zero(t, counts["prime"]+counts["minister"])
	assert.Equal(t, 8, counts["glasses"], "a word that is only ever plural keeps its form")
}

func TestNothingIsFoundInWhatIsHeldBack(t *testing.T) {
	s := newStudio(3, 2*time.Second)
	s.chat(50)
	for i := 35; i < 50; i++ {
		s.video.Sentences[i].HeldBack = true
	}
	aligned, _ := s.align(t)
	require.NotEmpty(t, aligned.Signs)
	assert.Less(t, aligned.Signs[len(aligned.Signs)-1].End, s.video.Sentences[35].Start+s.lag)
}

func TestASubtitleConfirmsADoubtfulKnownSign(t *testing.T) {
	s := newStudio(4, time.Second)
	s.chat(30)
	see := func(made, as string, chance float64) {
		for _, each := range slices.Backward(s.made) {
			if each.Gloss == made {
				s.video.sightings = append(s.video.sightings, sighting{each.Span, as, chance})
				return
			}
		}
	}
	s.say("floods", "flood")
	see("flood", "flood", 0.5)
	s.say("fire", "fire", "smoke")
	see("smoke", "fire", 0.06)
	see("fire", "rain", 0.9)
	// The dictionary sees SNOW in a sign that is made in other sentences too.
	for _, text := range []string{"snow", "one", "two"} {
		s.chat(2)
		s.say(text, "habit")
		see("habit", "snow", 0.8)
	}
	_, counts := s.align(t)
	assert.Equal(t, 1, counts["flood"])
	assert.Zero(t, counts["fire"]+counts["rain"]+counts["snow"])
}

func TestASpelledNameIsNoSign(t *testing.T) {
	s := newStudio(5, time.Second)
	for range 6 {
		s.chat(4)
		s.say("Wagga", "wagga")
		at := slices.IndexFunc(s.made[len(s.made)-3:], func(made Sign) bool { return made.Gloss == "wagga" })
		s.video.spellings = append(s.video.spellings, spelling{s.made[len(s.made)-3+at].Span, "WAGA", 0.2})
	}
	aligned, counts := s.align(t)
	assert.Len(t, aligned.Names, 6)
	assert.Equal(t, Name{Text: "Wagga", Letters: "WAGGA"}, aligned.Names[0].Name)
	assert.Zero(t, counts["wagga"])
}

func TestAlignTakesEmptyVideosAndStopsWhenAsked(t *testing.T) {
	s := newStudio(6, 0)
	s.chat(10)
	videos := []*Video{{}, {Sentences: []Sentence{{Span: Span{time.Hour, 0}, Text: "word1"}}}, s.video}
	_, err := Align(t.Context(), videos, plainEnglish(), func(int, int) {})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	_, err = Align(ctx, videos, plainEnglish(), func(int, int) { cancel() })
	cancel()
	assert.ErrorIs(t, err, context.Canceled)
}

func TestNoLagIsMadeUp(t *testing.T) {
	for seed := range uint64(200) {
		// From a clip of 15 s to some minutes, each under the subtitles of another.
		s, other := newStudio(seed, 0), newStudio(1000+seed, 0)
		s.chat(2 + int(seed%40))
		other.chat(2 + int(seed%40))
		s.video.Sentences = other.video.Sentences
		for _, made := range s.made {
			s.video.sightings = append(s.video.sightings, sighting{made.Span, made.Gloss, 0.9})
		}
		lag := newProgramme(s.video, plainEnglish()).Aligned.Lag
		assert.False(t, lag.Known(), "seed %d: %v", seed, lag)
	}
}
