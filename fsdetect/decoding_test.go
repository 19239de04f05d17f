package fsdetect

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

const tick = 40 * time.Millisecond

func modelOf(alphabet string) *Model {
	return &Model{alphabet: []rune(alphabet), interval: tick, calibration: calibration{Spelled: 0.5, Letters: 0.5}}
}

// spanOf makes a frame of each field: "-" is a blank, and several symbols share a frame equally.
func spanOf(m *Model, script string) []frame {
	var span []frame
	for i, field := range strings.Fields(script) {
		letters := make([]float32, len(m.alphabet)+1)
		for _, symbol := range field {
			letters[slices.Index(m.alphabet, symbol)+1] += 1 / float32(len(field))
		}
		span = append(span, frame{time: time.Duration(i) * tick, letters: letters, tags: [tagCount]float32{inside: 1}, active: true})
	}
	return span
}

func TestSpellReadsCTC(t *testing.T) {
	m := modelOf("ABELO019")
	for script, want := range map[string]string{
		"B B - O O O B":           "BOB",
		"B E - L L - L":           "BELL",
		"B E - L L L L":           "BEL",
		"- - -":                   "",
		"9 9 - 1 - 1 0":           "9110",
		"- L L L L O O O L L L -": "L",
		"B EEA EEA - L":           "BEL",
	} {
		if got := m.spell(spanOf(m, script), true).GetLetters(); got != want {
			t.Errorf("%q reads %q, want %q", script, got, want)
		}
	}
}

func TestHandsThatKeepStillSpellOneLetter(t *testing.T) {
	m := modelOf("ABELO")
	const garbled, namedLate = "L L L L L - O O - - L L L L L L", "- - - - - - - - - - - - E E E"
	for _, c := range []struct {
		script string
		step   float32 // palms a frame
		want   string
	}{{garbled, 0.002, "L"}, {garbled, 0.05, "LOL"}, {namedLate, 0, "E"}} {
		span := spanOf(m, c.script)
		for i := range span {
			for side := range span[i].hands {
				hand := &span[i].hands[side]
				for at := 0; at < oneHand; at += pose.Stride {
					hand[at] = c.step * float32(i*side)
				}
				hand[pose.Wrist*pose.Stride+1] = 1
			}
		}
		if got := m.spell(span, true).GetLetters(); got != c.want {
			t.Errorf("%q at %v palms a frame reads %q, want %q", c.script, c.step, got, c.want)
		}
	}
}

func TestDoubtShowsInTheLatticeAndTheConfidence(t *testing.T) {
	m := modelOf("ABELO")
	sure, doubtful := m.spell(spanOf(m, "B - E - - - L"), true), m.spell(spanOf(m, "B - EEA - --O - L"), true)
	if doubtful.GetLetters() != "BEL" || doubtful.GetAlternatives()[1].GetLetters() != "BAL" || doubtful.GetConfidence() >= sure.GetConfidence() {
		t.Fatalf("got %v beside %v", doubtful, sure)
	}
	want := []map[string]float32{{"B": 1}, {"E": 0.667, "A": 0.333}, {"": 0.867, "O": 0.133}, {"L": 1}}
	if len(doubtful.GetLattice()) != len(want) {
		t.Fatalf("the lattice is %v", doubtful.GetLattice())
	}
	for i, slot := range doubtful.GetLattice() {
		for _, choice := range slot.GetChoices() {
			if math.Abs(float64(choice.GetProbability()-want[i][choice.GetLetters()])) > 0.001 {
				t.Errorf("slot %d is %v, want %v", i, slot, want[i])
			}
		}
	}
}

// On spans short enough to fit the beam, the search must agree with trying every alignment.
func TestBeamSearchAgreesWithEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		span := make([]frame, 4)
		for i := range span {
			a, b := 0.05+0.4*random.Float32(), 0.05+0.4*random.Float32()
			span[i].letters = []float32{1 - a - b, a, b}
		}
		exact := map[string]float64{}
		for path := range 81 {
			text, last, probability := labels{}, 0, 1.0
			for _, f := range span {
				label := path % 3
				switch {
				case label == blank || label == last:
				case last != blank:
					text, probability = append(text, rune(label)), probability/adjacentOdds
				case len(text) > 0 && text[len(text)-1] == rune(label):
					text, probability = append(text, rune(label)), probability/doubledOdds
				default:
					text, probability = append(text, rune(label)), probability/letterOdds
				}
				path, last, probability = path/3, label, probability*float64(f.letters[label])
			}
			exact[string(text)] = max(exact[string(text)], probability)
		}
		total := sum(slices.Collect(maps.Values(exact)))
		for _, h := range beamSearch(span) {
			if want := exact[string(h.labels)] / total; math.Abs(h.probability()-want) > 1e-5 {
				t.Fatalf("%v has probability %v, want %v", h.labels, h.probability(), want)
			}
		}
	}
}

func TestSpans(t *testing.T) {
	// A lower-case tag is a frame in which the hands rest.
	for tags, want := range map[string][][2]int{
		"OOBBIIIIOOOOOOO":                  {{2, 8}},
		"BBIIOOOIIIOOOOO":                  {{0, 10}},
		"BBIIOOOOOBBIOOOOO":                {{0, 4}, {9, 12}},
		"iiiiiiiiOOOOO":                    nil,
		"BIiiiiiiOOOOO":                    {{0, 8}},
		strings.Repeat("I", 760) + "OOOOO": {{0, 750}, {750, 760}},
	} {
		var cutter spanner
		var got [][2]int
		for i, tag := range tags {
			next := frame{time: time.Duration(i) * tick, active: tag < 'a', letters: []float32{1}}
			next.tags[strings.Index("OBI", strings.ToUpper(string(tag)))] = 1
			if span := cutter.add(next); len(span) > 0 {
				got = append(got, [2]int{int(span[0].time / tick), int(span[len(span)-1].time/tick) + 1})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.30s gives %v, want %v", tags, got, want)
		}
	}
}

func TestABeginAfterAGapSplitsWordsSpelledBackToBack(t *testing.T) {
	for script, want := range map[string][2]int{
		"A A - - - - - - - - B B B B": {10, 4},
		"A A A A A A - - - - B B B B": {0, 14},
		"- - - - - - - - - - B B B B": {0, 14},
	} {
		span := spanOf(modelOf("AB"), script)
		span[11].tags, span[12].tags = [tagCount]float32{begin: 1}, [tagCount]float32{begin: 1}
		var cutter spanner
		var ended []frame
		for _, next := range span {
			ended = append(ended, cutter.add(next)...)
		}
		if got := [2]int{len(ended), len(cutter.current())}; got != want {
			t.Errorf("%q gives words of %v frames, want %v", script, got, want)
		}
	}
}

func TestResamplerGivesTheModelsRate(t *testing.T) {
	for _, rate := range []int{15, 25, 30} {
		even := resampler{interval: tick}
		var got []sample
		for i := range rate + 1 {
			taken := sample{time: time.Duration(i) * time.Second / time.Duration(rate)}
			taken.hands[0] = [oneHand]float32{float32(taken.time.Seconds()), 0, 0, 1}
			got = append(got, even.add(taken)...)
		}
		if len(got) != 26 {
			t.Fatalf("%d a second gives %d samples", rate, len(got))
		}
		for i, s := range got {
			if s.time != time.Duration(i)*tick || math.Abs(float64(s.hands[0][0])-s.time.Seconds()) > 1e-5 {
				t.Errorf("%d a second: sample %d is at %v with x %v", rate, i, s.time, s.hands[0][0])
			}
		}
	}
}

func TestHiddenAndBrokenHandsAreMissing(t *testing.T) {
	hand := func(x, confidence float32) []float32 { return slices.Repeat([]float32{x, 0.5, 0, confidence}, 21) }
	for name, points := range map[string][]float32{"hidden": hand(0.5, 0.2), "NaN": hand(float32(math.NaN()), 1), "short": hand(0.5, 1)[:40]} {
		taken := sampleOf(&pb.Pose{Width: 200, Height: 100, LeftHand: points, RightHand: hand(0.5, 1)})
		if taken.hands[0] != [oneHand]float32{} || taken.hands[1][0] != 1 {
			t.Errorf("a %s hand gives %v", name, taken.hands)
		}
	}
}

func TestAFinalSpellingCarriesItsFramesPooled(t *testing.T) {
	m := modelOf("ABELO")
	span := spanOf(m, "B B B - - EA EA L")
	var got []string
	for _, slot := range m.spell(span, true).GetFrames() {
		for _, choice := range slot.GetChoices() {
			got = append(got, fmt.Sprintf("%dx%s=%.1f", slot.GetCount(), choice.GetLetters(), choice.GetProbability()))
		}
	}
	if want := []string{"3xB=1.0", "2x=1.0", "2xA=0.5", "2xE=0.5", "1xL=1.0"}; !slices.Equal(got, want) {
		t.Errorf("the frames are %v, want %v", got, want)
	}
	if partial := m.spell(span, false); len(partial.GetFrames()) > 0 {
		t.Error("a partial spelling has frames")
	}
}
