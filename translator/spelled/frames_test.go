package spelled

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

// filmed makes a final spelling with frames, from one string for each letter that was seen. "A" is a plain A, and "MN" is
// an M that may be an N. "_A" is an A that was nearly missed. A gap follows each.
func filmed(sure float32, places ...string) *pb.Spelling {
	spelling := unsurely(places...)
	spelling.Confidence = sure
	for _, place := range spelling.GetLattice() {
		gap := &pb.LetterSlot{Count: 3, Choices: []*pb.Alternative{{Probability: 1}}}
		spelling.Frames = append(spelling.Frames, &pb.LetterSlot{Count: 4, Choices: place.GetChoices()}, gap)
	}
	return spelling
}

func TestExpectedWordsAreScoredAgainstTheFrames(t *testing.T) {
	const silent = ""
	for name, c := range map[string]struct {
		spelling       *pb.Spelling
		glossary, want string
	}{
		"a word of the word list":         {spelling: filmed(0.7, "S", "Y", "D", "MN", "E", "Y"), want: "Sydney"},
		"dropped letters":                 {spelling: filmed(0.6, "W", "Y", "D", "R", "NM", "Y", "R"), glossary: "Wydermyer", want: "Wydermyer"},
		"a double letter made once":       {spelling: filmed(0.7, "C", "A", "N", "B", "E", "R", "A"), want: "Canberra"},
		"letters that the glossary mends": {spelling: filmed(0.5, "Z", "A", "NR", "V", "OI", "K"), glossary: "Zarvik", want: "Zarvik"},
		"and no list does":                {spelling: filmed(0.5, "Z", "A", "NR", "V", "OI", "K"), want: silent},
		"a term that only starts alike":   {spelling: filmed(0.5, "Z", "A", "NR", "V", "OI", "K"), glossary: "Zambezi", want: silent},
		"a clear name that no list has":   {spelling: filmed(0.85, "Z", "A", "R", "V", "I", "K"), glossary: "Zarvis", want: "ZARVIK"},
		"a name that starts with a word":  {spelling: filmed(0.85, "S", "M", "I", "T", "H", "_E", "Z", "U"), want: "SMITHZU"},
		"with one doubtful gap":           {spelling: filmed(0.85, "Z", "A", "R", "V", "_N", "I", "K"), want: "ZARVIK"},
		"two terms that fit alike":        {spelling: filmed(0.5, "Z", "A", "NR", "V", "OI", "K"), glossary: "Zanvik\nZarvok\nZarvik", want: silent},
		"the shapes of a sign":            {spelling: filmed(0.2, "XF", "EA"), want: silent},
	} {
		t.Run(name, func(t *testing.T) {
			word := NewResolver(realLexicon(t), glossaryOf(t, c.glossary)).Resolve(c.spelling)
			require.Empty(t, word.GetSpelling().GetFrames(), "frames stay out of the record")
			if c.want == silent {
				require.Less(t, word.GetConfidence(), float32(confidence.Showable), "%s airs", word.GetText())
				return
			}
			require.Equal(t, c.want, word.GetText())
			require.GreaterOrEqual(t, word.GetConfidence(), float32(confidence.Showable))
		})
	}
}

func TestAHeldLetterIsOneLetterAndADoubleNeedsAGap(t *testing.T) {
	frames := func(letters ...string) *evidence {
		var slots []*pb.LetterSlot
		for _, letter := range letters {
			slots = append(slots, &pb.LetterSlot{Count: 2, Choices: []*pb.Alternative{{Letters: letter, Probability: 1}}})
		}
		return evidenceOfFrames(slots)
	}
	held, tapped := frames("Z", "", "O", "O"), frames("Z", "", "O", "", "O")
	require.InDelta(t, 0, held.misfit(held.newTable(), "ZO"), 1e-5)
	require.InDelta(t, droppedDouble, held.misfit(held.newTable(), "ZOO"), 1e-5)
	require.InDelta(t, 0, tapped.misfit(tapped.newTable(), "ZOO"), 1e-5)
	require.Greater(t, tapped.misfit(tapped.newTable(), "ZO"), float32(2))
}

func TestAWordUnderWayIsNoSurerThanAllOfItsLetters(t *testing.T) {
	partial := unsurely("P", "EA", "RL")
	partial.Final = false
	require.InDelta(t, 0.37, NewResolver(realLexicon(t), nil).Resolve(partial).GetConfidence(), 0.01)
}

// Mending MAQUIRE without support has a price: a rare name that is one slip from a well-known word.
func TestFewClearlySpelledRareNamesAreChanged(t *testing.T) {
	lexicon := realLexicon(t)
	var text []byte
	for _, file := range []string{"names-female.txt", "names-male.txt"} {
		names, err := os.ReadFile(filepath.Join(testkit.SharedData(t), "text", file))
		require.NoError(t, err)
		text = append(text, names...)
	}
	unlisted, changed := 0, 0
	for name := range strings.Lines(string(text)) {
		key := keyOf(name)
		if _, listed := lexicon.words.find(key); listed || key == "" {
			continue
		}
		unlisted++
		word := NewResolver(lexicon, nil).Resolve(filmed(0.9, strings.Split(key, "")...))
		if keyOf(word.GetText()) != key || word.GetConfidence() < confidence.Showable {
			changed++
		}
	}
	require.Greater(t, unlisted, 2000)
	require.Less(t, changed, unlisted/75)
}
