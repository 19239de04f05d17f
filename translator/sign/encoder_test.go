package sign

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"signwire/models"
	"signwire/test/testkit"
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
	require.Greater(t, len(languages), 2000)
	require.Equal(t, []string{Auslan}, languages["melbourne"])
	require.Equal(t, []string{BSL}, languages["government"])
	require.Equal(t, []string{Auslan, BSL}, languages["mother"])
}

func TestTheDefaultDictionaryHasPointingAndNumbers(t *testing.T) {
	languages, err := Glosses(models.Signs())
	require.NoError(t, err)
	for _, word := range strings.Fields("i you my your one five nine thirteen nineteen twenty hundred thousand million") {
		require.Contains(t, languages, word)
	}
}

func TestAFirstReleasesEntriesOfOneGlossAreOneSign(t *testing.T) {
	entries, err := parseEntries([]byte(`[
		{"gloss": "rain", "language": "auslan", "rarity": 0.05, "embedding": "AYB/"},
		{"gloss": "rain", "language": "bsl", "rarity": 0.05, "embedding": "AYB+"},
		{"gloss": "", "language": "", "rarity": 0, "embedding": "AAAB"}]`), 3)
	require.NoError(t, err)
	require.Equal(t, map[string]int{"rain": 2}, newIndex(entries, []string{Auslan, BSL}).examples)

	described, err := readManifest(fstest.MapFS{"manifest.json": {Data: []byte(`{"format": 1, "frame_rate": 12.5, "confidence": {"sharpness": 9}}`)}})
	require.NoError(t, err)
	require.Equal(t, usualCalibration(), described.Calibration)
}

func TestRivalsAndUnreadNeighboursTakeConfidenceAway(t *testing.T) {
	c := load(t).calibration
	plain := Evidence{Candidates: []Candidate{{Share: 0.95, Similarity: 0.92, Examples: 3}}, Crowd: 0.4, Letter: 0.2, Seconds: 0.6}
	require.Greater(t, c.chances(plain)[0], 0.5)
	for name, change := range map[string]func(*Evidence){
		"nothing is near": func(e *Evidence) { e.Candidates = []Candidate{{Share: 0.2, Similarity: 0.5, Examples: 3}} },
		"two signs are alike": func(e *Evidence) {
			e.Candidates = slices.Repeat([]Candidate{{Share: 0.45, Similarity: 0.92, Examples: 3}}, 2)
		},
		"nothing else is read": func(e *Evidence) { e.Neighbours, e.Company = 8, 0.05 },
	} {
		evidence := plain
		change(&evidence)
		require.Less(t, c.chances(evidence)[0], 0.5, name)
	}
}
