package sign

import (
	"bytes"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"signwire/internal/testkit"
	"signwire/models"
)

func TestAFaultyPackIsRefusedWithItsCause(t *testing.T) {
	runtime := testkit.Runtime(t)
	for cause, change := range map[string]struct{ file, from, to string }{
		"has format 2":               {"manifest.json", `"format": 1`, `"format": 2`},
		"frame_rate must be":         {"manifest.json", `"frame_rate": 12.5`, `"frame_rate": 0`},
		"do not fit its manifest":    {"manifest.json", `"frames_behind": 5`, `"frames_behind": 6`},
		"manifest.json: invalid":     {"manifest.json", `{`, `?`},
		"model.onnx is damaged":      {graphName, "poses", "roses"},
		"dictionary.json is damaged": {dictionaryName, "mother", "bother"},
	} {
		pack := fstest.MapFS{}
		for _, name := range []string{"manifest.json", graphName, dictionaryName} {
			data, err := fs.ReadFile(models.Signs(), name)
			require.NoError(t, err)
			if name == change.file {
				data = bytes.Replace(data, []byte(change.from), []byte(change.to), 1)
			}
			pack[name] = &fstest.MapFile{Data: data}
		}
		_, err := LoadEncoder(runtime, pack)
		require.ErrorContains(t, err, cause)
	}
}

func TestTheDefaultDictionaryKnowsEachSignsLanguage(t *testing.T) {
	languages, err := Glosses(models.Signs())
	require.NoError(t, err)
	require.Greater(t, len(languages), 950)
	require.Equal(t, []string{Auslan}, languages["giraffe"])
	require.Equal(t, []string{BSL}, languages["government"])
	require.Equal(t, []string{Auslan, BSL}, languages["mother"])
}

func TestLettersAndUnknownSignsTakeConfidenceAway(t *testing.T) {
	c := load(t).calibration
	plain := Evidence{Similarities: []float64{0.9, 0.5, 0.5, 0.4, 0.4}, Crowd: 0.3, Letter: 0.2, Seconds: 0.8, Examples: 3}
	require.Greater(t, c.chances(plain)[0], shownFrom)
	for name, change := range map[string]func(*Evidence){
		"a letter is nearer":    func(e *Evidence) { e.Letter = 1 },
		"nothing is near":       func(e *Evidence) { e.Similarities = []float64{0.4, 0.35, 0.35, 0.3, 0.3} },
		"two glosses are alike": func(e *Evidence) { e.Similarities = []float64{0.9, 0.9, 0.5, 0.4, 0.4} },
	} {
		evidence := plain
		change(&evidence)
		require.Less(t, c.chances(evidence)[0], shownFrom, name)
	}
}
