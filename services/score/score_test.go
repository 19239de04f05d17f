package score

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
	"signwire/test/testkit"
)

func loadEnglish(tb testing.TB) *English {
	english, err := LoadEnglish(testkit.Assets(tb))
	require.NoError(tb, err)
	return english
}

// cueAt is a cue of two seconds. As on air, it is a fragment if its words end in an ellipsis.
func cueAt(second int, text string) subtitle.Cue {
	start := time.Duration(second) * time.Second
	return subtitle.Cue{ID: start.String(), Start: start, End: start + 2*time.Second, Text: text, Fragment: strings.HasSuffix(text, "…")}
}

func texts(words []Word) string {
	var all []string
	for _, next := range words {
		all = append(all, next.Text)
	}
	return strings.Join(all, "|")
}

func TestContentWords(t *testing.T) {
	english := loadEnglish(t)
	for text, want := range map[string]string{
		"The river is rising at the bridge.":             "river|rising|bridge",
		"Can she have the car?":                          "can|she|have|car",
		"We will not go.":                                "we|will|not|go",
		"They've already left, but he hasn't.":           "they|already|left|but|he|not",
		"Has your brother eaten?":                        "your|brother|eaten",
		"I have a broken leg and I have to rest.":        "i|have|broken|leg|i|have|rest",
		"What do you do?":                                "what|you|do",
		"What time does the bank open?":                  "what|time|bank|open",
		"I don’t know, I can't, I won't.":                "i|not|know|i|can|not|i|will|not",
		"I'd gone. I'd like Sam's.":                      "i|gone|i|would|like|sam",
		"There is a café over there.":                    "cafe|over|there",
		"Dr. Lee of the U.S. came at five o'clock":       "dr|lee|us|came|five|o'clock",
		"-- rain(?)… [signing not captioned] ♪ (laughs)": "rain",
		"Five twenty, twenty-five, 1,200 and two.":       "five|twenty|twenty five|1,200|two",
		"with": "with",
	} {
		assert.Equal(t, want, texts(english.Compare(nil, []subtitle.Cue{cueAt(0, text)}).Missed), text)
	}
}

func TestWhatCountsAsRight(t *testing.T) {
	english := loadEnglish(t)
	for _, c := range []struct{ aired, meant, wrong, missed string }{
		{"me… eat… swim… child…", "I ate, swimming with the children.", "", ""},
		{"I do not know.", "I don't know.", "", ""},
		{"I am 25.", "I'm twenty-five", "", ""},
		{"5… 105… 2,500,000… 100… 21st…", "five, one hundred and five, 2.5 million, a hundred, twenty-first", "", ""},
		{"3200…", "three thousand two hundred", "", ""},
		{"20… 5…", "twenty-five", "20|5", "twenty five"},
		{"1…", "first", "1", "first"},
		{"my… dog…", "I like dogs.", "my", "i|like"},
		{"I know.", "I don't know.", "", "not"},
		{"rain… rain…", "Rain.", "rain", ""},
		// "saw" could be either word, and must leave "see" the one that it can be.
		{"saw… see…", "See the saws.", "", ""},
		{"a", "Rain.", "a", "rain"},
		{"with… you…", "With you.", "", ""},
		{"with…", "with", "", ""},
		{"I like cream.", "[automatic captions]\nI like[?] cream[?]. [signing not captioned]", "", ""},
		{"Rain is coming.", "", "rain|coming", ""},
	} {
		result := english.Compare([]subtitle.Cue{cueAt(0, c.aired)}, []subtitle.Cue{cueAt(0, c.meant)})
		assert.Equal(t, [2]string{c.wrong, c.missed}, [2]string{texts(result.Wrong), texts(result.Missed)}, "%s for %s", c.aired, c.meant)
	}
}

func TestAWordMustAirNearItsSubtitle(t *testing.T) {
	subtitles := []subtitle.Cue{cueAt(100, "Storm."), cueAt(20, "Rain."), cueAt(24, "Rain."), cueAt(60, "Wind.")}
	cues := []subtitle.Cue{cueAt(25, "rain…"), cueAt(40, "storm…"), cueAt(68, "wind…"), cueAt(90, "storm…")}
	result := loadEnglish(t).Compare(cues, subtitles)
	assert.Equal(t, []Word{{"storm", 40}, {"storm", 90}}, result.Wrong)
	assert.Equal(t, []Word{{"rain", 20}, {"storm", 100}}, result.Missed)
	assert.Equal(t, Tally{Recall: Share{2, 4}, Precision: Share{2, 4}, Cues: 4}, result.Tally)
}

func TestWholeSentences(t *testing.T) {
	subtitles := []subtitle.Cue{
		cueAt(0, "Good morning. The river"), cueAt(2, "is rising."), cueAt(20, "We do not want rain."), cueAt(40, "Perth"), cueAt(60, "Rain fell."),
	}
	secondPart := cueAt(5, "rising.")
	secondPart.ID = "3s.2"
	cues := []subtitle.Cue{
		cueAt(1, "Good\nmorning."), cueAt(3, "A river is"), secondPart, cueAt(7, "Good morning."),
		cueAt(20, "We want rain."), cueAt(40, "Perth"), cueAt(60, "rain… fall…"),
	}
	result := loadEnglish(t).Compare(cues, subtitles)
	assert.Equal(t, []Sentence{
		{"Good morning.", 1, true}, {"A river is rising.", 3, true}, {"Good morning.", 7, false}, {"We want rain.", 20, false},
	}, result.Sentences)
	assert.Equal(t, Share{2, 4}, result.Exact)
}

// For 0 of n, the Wilson interval ends at z²/(n+z²), which is 0.1611 for 20.
func TestShares(t *testing.T) {
	assert.Equal(t, "30.8% (81 of 263; 95% interval 25.5% to 36.6%)", Share{81, 263}.String())
	written, err := json.Marshal([]Share{{0, 20}, {}})
	require.NoError(t, err)
	assert.JSONEq(t, `[{"count":0,"of":20,"share":0,"low":0,"high":0.1611},{"count":0,"of":0,"share":null,"low":null,"high":null}]`, string(written))
}

func FuzzATextMissesNothingOfItself(f *testing.F) {
	english := loadEnglish(f)
	f.Add("I'd have two hundred and 5.5 million, wouldn't've I?")
	f.Add("and… [a] n't")
	f.Fuzz(func(t *testing.T, text string) {
		cues := []subtitle.Cue{cueAt(0, strings.Join(strings.Fields(text), " "))}
		result := english.Compare(cues, cues)
		assert.Empty(t, result.Missed)
		assert.Empty(t, result.Wrong)
	})
}
