package spelled

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

var loadedLexicon struct {
	sync.Once
	lexicon *Lexicon
	err     error
}

func realLexicon(tb testing.TB) *Lexicon {
	tb.Helper()
	dir := filepath.Join(testkit.Assets(tb), "words")
	loadedLexicon.Do(func() { loadedLexicon.lexicon, loadedLexicon.err = LoadLexicon(dir) })
	require.NoError(tb, loadedLexicon.err)
	return loadedLexicon.lexicon
}

func clearly(letters string) *pb.Spelling {
	return unsurely(strings.Split(letters, "")...)
}

// unsurely takes one string for each place: its letter, then any close rival. "_" is no letter.
func unsurely(places ...string) *pb.Spelling {
	spelling := &pb.Spelling{Start: durationpb.New(time.Minute), End: durationpb.New(time.Minute), Final: true, Confidence: 0.95}
	for _, place := range places {
		letter := func(i int) string { return strings.Trim(place[i:i+1], "_") }
		choices := []*pb.Alternative{{Letters: letter(0), Probability: 0.995}}
		if len(place) > 1 {
			choices = []*pb.Alternative{{Letters: letter(0), Probability: 0.55}, {Letters: letter(1), Probability: 0.44}}
			spelling.Confidence -= 0.44 / float32(len(places))
		}
		spelling.Letters += letter(0)
		spelling.Lattice = append(spelling.Lattice, &pb.LetterSlot{Choices: choices})
	}
	return spelling
}

func glossaryOf(t *testing.T, text string) *Glossary {
	t.Helper()
	path := filepath.Join(t.TempDir(), "glossary.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	glossary, err := OpenGlossary(path)
	require.NoError(t, err)
	return glossary
}

func TestResolve(t *testing.T) {
	lexicon := realLexicon(t)
	for _, c := range []struct {
		name                  string
		spelling              *pb.Spelling
		glossary, scene, said string
		want                  string
	}{
		{name: "exact word", spelling: clearly("EQUITY"), want: "equity"},
		{name: "exact Australian spelling", spelling: clearly("HARBOUR"), want: "harbour"},
		{name: "exact place", spelling: clearly("ECHUCA"), want: "Echuca"},
		{name: "exact place of two words", spelling: clearly("ALICESPRINGS"), want: "Alice Springs"},
		{name: "exact full name", spelling: clearly("TONYBURKE"), want: "Tony Burke"},
		{name: "exact glossary term", spelling: clearly("NGUYENLE"), glossary: "Nguyễn-Lê", want: "Nguyễn-Lê"},
		{name: "digits", spelling: clearly("G20"), want: "G20"},
		{name: "one letter", spelling: unsurely("QO"), want: "Q"},

		{name: "misread letter", spelling: unsurely("S", "Y", "D", "MN", "E", "Y"), want: "Sydney"},
		{name: "letter nearly missed", spelling: unsurely("B", "R", "I", "S", "_B", "A", "N", "E"), want: "Brisbane"},
		{name: "letter missed", spelling: unsurely("M", "E", "L", "B", "OU", "R", "N", "E"), want: "Melbourne"},
		{name: "extra letter", spelling: unsurely("P", "E", "I_", "R", "T", "H"), want: "Perth"},
		{name: "double made once", spelling: unsurely("C", "A", "NM", "B", "E", "R", "A"), want: "Canberra"},

		{name: "abbreviated, from a sentence", spelling: clearly("EQ"), said: "the equipment was lost", want: "equipment"},
		{name: "abbreviated, from the scene", spelling: clearly("EQ"), scene: "equipment", want: "equipment"},
		{name: "abbreviated, from the glossary", spelling: clearly("EQ"), glossary: "equipment", want: "equipment"},
		{name: "abbreviated to an outline", spelling: clearly("EQPT"), said: "new equipment", want: "equipment"},
		{name: "abbreviated without support", spelling: clearly("EQ"), want: "EQ"},
		{name: "abbreviated with two supporters", spelling: clearly("EQ"), said: "equipment for the equestrian team", want: "EQ"},
		{name: "a word is no abbreviation", spelling: clearly("SEA"), said: "the season", want: "sea"},
		{name: "a state is no abbreviation", spelling: clearly("SA"), said: "hello Sally", want: "SA"},

		{name: "misspelt", spelling: clearly("MAQUIRE"), want: "Maguire"},
		{name: "misspelt, from the scene", spelling: clearly("KAMBOSIS"), scene: "george kambosos", want: "Kambosos"},
		{name: "misspelt, from the glossary", spelling: clearly("WYDERMEYR"), glossary: "Roberta Wydermyer", want: "Wydermyer"},
		{name: "misspelt word", spelling: clearly("DEMORATIC"), want: "democratic"},
		{name: "inner capitals, from the scene", spelling: clearly("MCRAE"), scene: "Tommy McRae", want: "McRae"},

		{name: "acronym, from the glossary", spelling: clearly("GWS"), glossary: "Greater Western Sydney", want: "Greater Western Sydney"},
		{name: "acronym, from the scene", spelling: clearly("GWS"), scene: "Greater Western Sydney win", want: "Greater Western Sydney"},
		{name: "acronym, from a sentence", spelling: clearly("BOM"), said: "ask the Bureau of Meteorology", want: "Bureau of Meteorology"},
		{name: "acronym, defined and misread", spelling: unsurely("G", "VW", "S"), glossary: "GWS = Giants", want: "Giants"},
		{name: "acronym without support", spelling: clearly("GWS"), want: "GWS"},
		{name: "acronym by chance", spelling: clearly("GWS"), said: "go with Sally", want: "GWS"},
		{name: "a word is no acronym", spelling: clearly("CAT"), glossary: "Central Area Transit", want: "cat"},

		{name: "corrected in mid-word", spelling: clearly("MIIMILES"), want: "miles"},
		{name: "corrected after a wrong letter", spelling: clearly("DAWDARWIN"), want: "Darwin"},
		{name: "no false start", spelling: clearly("BARBARA"), want: "Barbara"},

		{name: "a listed name", spelling: clearly("BOB"), scene: "job", want: "Bob"},
		{name: "a name in no list", spelling: clearly("ZARVIK"), want: "ZARVIK"},
		{name: "a variant of a listed name", spelling: clearly("ANASTASIE"), want: "ANASTASIE"},
		{name: "a name that ends in another", spelling: clearly("AMANDY"), want: "AMANDY"},
		{name: "a name in no list, near a word", spelling: clearly("PERTA"), glossary: "Perth", scene: "perth", want: "PERTA"},

		{name: "a tie without context", spelling: unsurely("RL", "I", "C", "E"), want: "rice"},
		{name: "a tie that a sentence breaks", spelling: unsurely("B", "OU", "L", "T", "O", "N"), said: "Mr Bulton said", want: "Bulton"},
		{name: "a tie that the scene breaks", spelling: unsurely("RL", "I", "C", "E"), scene: "lice", want: "lice"},
		{name: "a clear reading against all context", spelling: clearly("RICE"), glossary: "lice", scene: "lice", said: "lice lice", want: "rice"},

		{name: "no correction to a swear word", spelling: unsurely("S", "H", "I", "YT"), said: "shit", want: "SHIY"},
		{name: "a swear word as read", spelling: unsurely("FD", "U", "C", "K"), want: ""},
		{name: "a swear word inside letters", spelling: clearly("XFUCKQ"), want: ""},
		{name: "a name that holds one", spelling: clearly("ISHITA"), want: "Ishita"},
		{name: "a word that starts like one", spelling: clearly("DICKENS"), want: "dickens"},
		{name: "a surname that the glossary allows", spelling: clearly("DICK"), glossary: "Cameron Dick", want: "Dick"},
		{name: "a hard word of the news", spelling: clearly("MURDER"), want: "murder"},
	} {
		t.Run(c.name, func(t *testing.T) {
			resolver := NewResolver(lexicon, glossaryOf(t, c.glossary))
			resolver.See(50*time.Second, []string{c.scene})
			resolver.Hear(50*time.Second, c.said)
			require.Equal(t, c.want, resolver.Resolve(c.spelling).GetText())
		})
	}
}

func TestAnEarlierSpellingHelpsUntilItFades(t *testing.T) {
	resolver := NewResolver(realLexicon(t), nil)
	require.Equal(t, "ZARVIK", resolver.Resolve(clearly("ZARVIK")).GetText())
	misread := unsurely("Z", "A", "NR", "V", "I", "K")
	misread.Start = durationpb.New(2 * time.Minute)
	require.Equal(t, "ZARVIK", resolver.Resolve(misread).GetText())
	misread.Start = durationpb.New(2 * time.Hour)
	require.NotEqual(t, "ZARVIK", resolver.Resolve(misread).GetText())
}

func TestAlternativesServeWithoutALattice(t *testing.T) {
	spelling := &pb.Spelling{Letters: "HBT", Confidence: 0.6, Final: true, Alternatives: []*pb.Alternative{
		{Letters: "HBT", Probability: 0.4}, {Letters: "HOBART", Probability: 0.39},
	}}
	resolver := NewResolver(realLexicon(t), glossaryOf(t, "Hobart\nHeartbeat"))
	require.Equal(t, "Hobart", resolver.Resolve(spelling).GetText())
}

func TestAWordUnderWayNeverPassesThroughASwearWord(t *testing.T) {
	r := NewResolver(realLexicon(t), nil)
	for letters, want := range map[string]string{"ASS": "AS", "ASSI": "ASSI", "CUM": "CU", "ANAL": "ANA", "SHITA": "SHI"} {
		require.Equal(t, want, r.Resolve(&pb.Spelling{Letters: letters, Confidence: 0.9}).GetText())
	}
}

func TestNoMisreadingBecomesASwearWord(t *testing.T) {
	lexicon := realLexicon(t)
	random := rand.New(rand.NewPCG(1, 0))
	swearing := strings.Fields(offensiveWords + offensiveStems)
	resolver := NewResolver(lexicon, glossaryOf(t, strings.Join(swearing, "\n")))
	resolver.Hear(time.Minute, strings.Join(swearing, " "))
	for _, word := range swearing {
		for at := range word {
			places := strings.Split(word, "")
			if wrong := string(rune('A' + random.IntN(26))); wrong != places[at] {
				places[at] = wrong + places[at]
				require.NotContains(t, swearing, keyOf(resolver.Resolve(unsurely(places...)).GetText()), "read as %v", places)
			}
		}
	}
}

func TestOddSpellingsDoNoHarm(t *testing.T) {
	nan := float32(math.NaN())
	resolver := NewResolver(realLexicon(t), nil)
	for _, spelling := range []*pb.Spelling{
		{Letters: "PERTH", Confidence: nan},
		{Letters: "PERTH", Confidence: 7, Lattice: []*pb.LetterSlot{nil, {Choices: []*pb.Alternative{{Letters: "é!", Probability: nan}}}}},
		{Letters: "PERTH", Confidence: 1, Alternatives: []*pb.Alternative{nil, {Letters: strings.Repeat("A", 999), Probability: -1}}},
		{Letters: "<?>", Confidence: 1},
		clearly(strings.Repeat("QZ", longestKey/2)),
		clearly(strings.Repeat("AB", 5000)),
	} {
		spelling.Final = true
		word := resolver.Resolve(spelling)
		require.True(t, strings.HasPrefix(keyOf(spelling.GetLetters()), keyOf(word.GetText())), "%.20s became %q", spelling.GetLetters(), word.GetText())
		require.True(t, word.GetConfidence() >= 0 && word.GetConfidence() <= 1)
	}
}

func TestSearchFindsWhatTryingEveryWordFinds(t *testing.T) {
	words := realLexicon(t).words
	random := rand.New(rand.NewPCG(2, 0))
	for range 12 {
		spelling := misspelled(words, random)
		read := newEvidence(spelling, spelling.GetLetters())
		scratch, best, least := read.newTable(), "", float32(math.MaxFloat32)
		for _, e := range words.entries {
			if misfit := read.misfit(scratch, e.key); misfit <= read.worstMisfit && misfit+e.cost < least {
				best, least = e.key, misfit+e.cost
			}
		}
		require.Contains(t, words.search(read, 40), best, "read as %s", spelling.GetLetters())
	}
}

func misspelled(words *trie, random *rand.Rand) *pb.Spelling {
	places := strings.Split(words.entries[random.IntN(len(words.entries))].key, "")
	for i := range places {
		if random.IntN(4) == 0 {
			places[i] = string(rune('A'+random.IntN(26))) + places[i]
		}
	}
	return unsurely(places...)
}

func TestAFaultyWordListIsNamed(t *testing.T) {
	dir := t.TempDir()
	_, err := LoadLexicon(dir)
	require.ErrorContains(t, err, "make build")
	for text, want := range map[string]string{
		"signwire words 2\nrain\t4\tw\n":          `line 1 is "signwire words 2"`,
		lexiconHeader + "\nrain\t4\tw\nflood\t4.": "line 3 is not a word",
		lexiconHeader + "\n":                      "no words",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, lexiconFile), []byte(text), 0o600))
		_, err := LoadLexicon(dir)
		require.ErrorContains(t, err, want)
	}
}

func BenchmarkResolve(b *testing.B) {
	r := NewResolver(realLexicon(b), nil)
	random := rand.New(rand.NewPCG(3, 0))
	for range memorySize {
		r.context.said.noteText(time.Minute, misspelled(r.lexicon.words, random).GetLetters())
	}
	for b.Loop() {
		r.Resolve(misspelled(r.lexicon.words, random))
	}
}

func BenchmarkLoadLexicon(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := heap()
	var lexicon *Lexicon
	for b.Loop() {
		var err error
		lexicon, err = LoadLexicon(filepath.Join(testkit.Assets(b), "words"))
		require.NoError(b, err)
	}
	b.ReportMetric(heap()-before, "MiB-held")
	runtime.KeepAlive(lexicon)
}

func TestAnOperatorIsOfferedTheRunnersUp(t *testing.T) {
	lexicon := realLexicon(t)
	word := NewResolver(lexicon, nil).Resolve(unsurely("DL", "U", "C", "K"))
	require.Subset(t, append(word.GetAlternatives(), word.GetText()), []string{"duck", "luck"})
	word = NewResolver(lexicon, nil).Resolve(unsurely("DF", "U", "C", "K"))
	require.False(t, lexicon.Swears(strings.Join(word.GetAlternatives(), " ")))
}
