package spelled

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The word list is made at set-up. After its header, each line holds a text, its Zipf frequency
// (the log of its uses in a thousand million words) and a letter for each of its kinds.
const (
	lexiconFile   = "words.tsv"
	lexiconHeader = "signwire words 1"
	kindLetters   = "wgfps"
)

// kinds says what an entry is. One with none was merely seen in English text.
type kinds uint8

const (
	dictionaryWord kinds = 1 << iota
	givenName
	familyName
	placeName
	// Must be read exactly to be shown: no correction may arrive at it.
	sensitive
	// The glossary says what these letters stand for.
	shortForm

	established = dictionaryWord | givenName | familyName | placeName
)

// Estimates; TestFigures with -splits train shows what a change does.
const (
	// Common words have signs of their own, so frequency counts for less than it does in text.
	frequencyPower = 0.7
	zipfCeiling    = 5.5
	// How much less likely an entry is when no dictionary or list of names has it.
	unlistedDiscount = 0.4
)

// Lexicon holds English words, names and Australian places. It is safe for concurrent use.
type Lexicon struct {
	words    *trie
	unlisted *letterModel
	// The costs of entries with Zipf frequencies of 4 and 3.
	everydayCost, familiarCost float32
}

// LoadLexicon reads the word list in a folder.
func LoadLexicon(dir string) (*Lexicon, error) {
	path := filepath.Join(dir, lexiconFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the word list: %w (`make build` makes it)", err)
	}
	lexicon, err := parseLexicon(string(data))
	if err != nil {
		return nil, fmt.Errorf("word list %s: %w", path, err)
	}
	return lexicon, nil
}

func parseLexicon(data string) (*Lexicon, error) {
	header, rows, _ := strings.Cut(data, "\n")
	if header != lexiconHeader {
		return nil, fmt.Errorf("line 1 is %.40q, not %q", header, lexiconHeader)
	}
	entries := make([]entry, 0, strings.Count(rows, "\n")+1)
	total := 0.0
	for line := range strings.Lines(rows) {
		text, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		number, letters, found := strings.Cut(rest, "\t")
		zipf, err := strconv.ParseFloat(number, 64)
		if valid := found && err == nil && zipf >= 0 && zipf <= 9; !valid {
			return nil, fmt.Errorf("line %d is not a word, a frequency and its kinds", len(entries)+2)
		}
		e := entry{key: keyOf(text), text: text}
		for _, letter := range letters {
			if bit := strings.IndexRune(kindLetters, letter); bit >= 0 {
				e.kinds |= 1 << bit
			}
		}
		weight := weightOf(zipf)
		if e.kinds&established == 0 {
			weight *= unlistedDiscount
		}
		e.cost, total = costOf(weight), total+weight
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("no words follow %q", lexiconHeader)
	}
	scale := costOf(lexiconShare / total)
	for i := range entries {
		entries[i].cost += scale
	}
	words := newTrie(entries)
	return &Lexicon{
		words: words, unlisted: newLetterModel(words.entries),
		everydayCost: costOf(weightOf(4)) + scale, familiarCost: costOf(weightOf(3)) + scale,
	}, nil
}

func weightOf(zipf float64) float64 {
	return math.Pow(10, frequencyPower*min(zipf, zipfCeiling))
}

// standsAlone reports whether letters mean something as they are, and so are no clipped word.
func (l *Lexicon) standsAlone(key string) bool {
	e, found := l.words.find(key)
	return found && (e.cost <= l.everydayCost || (len(key) > 2 && e.kinds&established != 0))
}

// Shorter letters split into two names by chance too often.
const shortestFullName = 8

// fullName reads letters as a given name and a family name, which signers spell without a break.
func (l *Lexicon) fullName(key string) (string, bool) {
	if len(key) < shortestFullName {
		return "", false
	}
	text, least := "", float32(math.MaxFloat32)
	for at := 3; at <= len(key)-4; at++ {
		given, _ := l.words.find(key[:at])
		family, _ := l.words.find(key[at:])
		fits := given.kinds&(givenName|sensitive) == givenName && family.kinds&(familyName|sensitive) == familyName
		if cost := given.cost + family.cost; fits && cost < least {
			text, least = capitalised(given.text)+" "+capitalised(family.text), cost
		}
	}
	return text, text != ""
}

func capitalised(name string) string {
	if name[0] < 'a' || name[0] > 'z' {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// IsFamilyName reports whether the word list has a text as a family name.
func (l *Lexicon) IsFamilyName(text string) bool {
	listed, _ := l.words.find(keyOf(text))
	return listed.kinds&familyName != 0
}
