package spelled

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

var (
	figures   = flag.Bool("figures", false, "measure the resolver on Auslan-Daily's fingerspelled words")
	splits    = flag.String("splits", "dev,test", "the parts of the sheet to count; tune on train")
	draws     = flag.Uint64("draws", 10, "how many times each word is misread")
	confusion = flag.String("confusion", filepath.Join("..", "..", "models", "fingerspelling", "confusion.json"), "the recogniser's errors")
	mistakes  = flag.Bool("mistakes", false, "list the words that the full context gets wrong")
)

// A tally counts outcomes. A wrong word is worse than letters left as they were read, which claim nothing.
type tally struct{ words, right, replaced, spoiled, expanded int }

func (c *tally) add(truth string, word *pb.Word) (right bool) {
	read, shown := word.GetSpelling().GetLetters(), keyOf(word.GetText())
	c.words++
	switch {
	case shown == truth:
		c.right++
		return true
	case read == truth && (isAbbreviation(read, shown) || isAcronym(read, word.GetText())):
		// The sheet does not say what its letters stand for, so these count as neither right nor wrong.
		c.expanded++
	case read == truth:
		c.spoiled++
	case shown != read && shown != "":
		c.replaced++
	}
	return false
}

func (c tally) String() string {
	share := func(count int) float64 { return 100 * float64(count) / float64(c.words) }
	return fmt.Sprintf("%5.1f%% right %5.1f%% misread and made a wrong word %5.1f%% well read and spoiled %5.1f%% expanded  (%d)",
		share(c.right), share(c.replaced), share(c.spoiled), share(c.expanded), c.words)
}

// TestFigures prints the figures of docs/benchmarks.md.
func TestFigures(t *testing.T) {
	if !*figures {
		t.Skip("skipped: make figures runs this")
	}
	data, lexicon := testkit.SharedData(t), realLexicon(t)
	words, subtitles, errors := readSheet(t, data), readSubtitles(t, data), readConfusion(t, *confusion)
	counted := strings.Split(*splits, ",")
	settings := []string{"letters as read", "no context", "earlier spellings", "earlier sentences"}
	tallies := map[string]*[4]tally{"all words": {}, "programmes with subtitles": {}}

	for draw := range *draws {
		random := rand.New(rand.NewPCG(draw, 0))
		var bySpellings, bySentences *Resolver
		heard := 0
		for i, word := range words {
			if i == 0 || word.episode != words[i-1].episode {
				bySpellings, bySentences, heard = NewResolver(lexicon, nil), NewResolver(lexicon, nil), 0
			}
			// Never the word's own clip, whose subtitle gives it away.
			for ; heard < word.clip; heard++ {
				bySentences.Hear(time.Duration(heard)*clipLength, subtitles[fmt.Sprintf("%s_%d", word.episode, heard)])
			}
			spelling := errors.read(word, random)
			outcomes := [4]*pb.Word{
				{Text: spelling.GetLetters(), Spelling: spelling}, nil,
				bySpellings.Resolve(spelling), bySentences.Resolve(spelling),
			}
			if !slices.Contains(counted, word.split) {
				continue
			}
			outcomes[1] = NewResolver(lexicon, nil).Resolve(spelling)
			for s, outcome := range outcomes {
				right := tallies["all words"][s].add(word.letters, outcome)
				if strings.HasPrefix(word.episode, "video") {
					tallies["programmes with subtitles"][s].add(word.letters, outcome)
				}
				if *mistakes && s == 3 && !right {
					fmt.Printf("%s read as %s, shown as %q\n", word.letters, spelling.GetLetters(), outcome.GetText())
				}
			}
		}
	}
	for _, name := range []string{"all words", "programmes with subtitles"} {
		fmt.Printf("Resolver, synthetic errors, %s of %s:\n", name, *splits)
		for s, setting := range settings {
			fmt.Printf("  %-18s %v\n", setting, tallies[name][s])
		}
	}

	printUnlistedNames(t, data, lexicon)
	require.GreaterOrEqual(t, tallies["all words"][1].right, tallies["all words"][0].right)
}

// printUnlistedNames measures how often a clearly spelled name that no list holds is changed all the same.
func printUnlistedNames(t *testing.T, data string, lexicon *Lexicon) {
	t.Helper()
	unlisted, changed := 0, 0
	for _, file := range []string{"names-female.txt", "names-male.txt"} {
		text, err := os.ReadFile(filepath.Join(data, "text", file))
		require.NoError(t, err)
		for name := range strings.Lines(string(text)) {
			if _, listed := lexicon.words.find(keyOf(name)); listed || keyOf(name) == "" {
				continue
			}
			unlisted++
			if shown := NewResolver(lexicon, nil).Resolve(clearly(keyOf(name))).GetText(); keyOf(shown) != keyOf(name) {
				changed++
				if *mistakes {
					fmt.Printf("%s shown as %q\n", keyOf(name), shown)
				}
			}
		}
	}
	fmt.Printf("Clearly spelled given names in no list: %d of %d changed\n", changed, unlisted)
}
