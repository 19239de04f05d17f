package sign

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"signwire/internal/dictionary"
)

const (
	// Bonuses are added to an entry's similarity, which runs up to 1.
	// preferredBonus settles near ties in favour of the channel's own language.
	preferredBonus = 0.01
	// taughtBonus lets a broadcaster give another gloss to a sign that the pack knows.
	taughtBonus = 0.06
	// sameSign is the similarity from which an entry of the pack is no rival to a taught one, but the same sign.
	sameSign = 0.8
	// crowdFrom and crowdTo are the ranks whose mean similarity says how much a stretch resembles signs in general.
	crowdFrom, crowdTo = 5, 20
	mostCandidates     = 5
)

// An entry is one example of a sign. One without a gloss is a fingerspelled letter, which is no sign.
type entry struct {
	gloss, language string
	embedding       []float32 // of length 1
	// rarity is taken from the similarity, so that the commoner of two glosses for one sign comes first.
	rarity float32
	taught bool
}

func (e entry) replaces(other entry) bool {
	return e.taught && !other.taught && dot(e.embedding, other.embedding) >= sameSign
}

// storedEntry is an element of a pack's dictionary.json.
type storedEntry struct {
	Gloss     string  `json:"gloss"`
	Language  string  `json:"language"`
	Rarity    float32 `json:"rarity"`
	Embedding []byte  `json:"embedding"`
}

// Glosses returns the languages in which a pack's dictionary has each of its glosses.
func Glosses(pack fs.FS) (map[string][]string, error) {
	listing, err := fs.ReadFile(pack, dictionaryName)
	if err != nil {
		return nil, err
	}
	var stored []storedEntry
	err = json.Unmarshal(listing, &stored)
	languages := map[string][]string{}
	for _, each := range stored {
		if each.Gloss != "" && !slices.Contains(languages[each.Gloss], each.Language) {
			languages[each.Gloss] = append(languages[each.Gloss], each.Language)
		}
	}
	return languages, err
}

func parseEntries(listing []byte, size int) ([]entry, error) {
	var stored []storedEntry
	if err := json.Unmarshal(listing, &stored); err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, errors.New("it has no entries")
	}
	entries := make([]entry, len(stored))
	for i, each := range stored {
		values := make([]float32, len(each.Embedding))
		for at, value := range each.Embedding {
			values[at] = float32(int8(value))
		}
		if len(values) != size || !normalise(values) {
			return nil, fmt.Errorf("entry %d (%q) has no embedding of %d values", i+1, each.Gloss, size)
		}
		entries[i] = entry{gloss: each.Gloss, language: each.Language, embedding: values, rarity: each.Rarity}
	}
	return entries, nil
}

// index is the entries that one channel compares with.
type index struct {
	entries []entry
	// bonus is minus infinity for letters, and for the signs of a language that is left out.
	bonus []float32
	// examples counts the entries in use, by the key of their gloss.
	examples map[string]int
}

func newIndex(entries []entry, languages []string) *index {
	x := &index{entries: entries, bonus: make([]float32, len(entries)), examples: map[string]int{}}
	for i, each := range entries {
		switch rank := slices.Index(languages, each.language); {
		case each.gloss == "" || rank < 0:
			x.bonus[i] = float32(math.Inf(-1))
			continue
		case each.taught:
			x.bonus[i] = taughtBonus
		case rank == 0:
			x.bonus[i] = preferredBonus - each.rarity
		default:
			x.bonus[i] = -each.rarity
		}
		x.examples[dictionary.Key(each.gloss)]++
	}
	return x
}

// products multiplies a vector with every entry. A stretch's products are the sums of its steps'.
func (x *index) products(vector []float32) []float32 {
	products := make([]float32, len(x.entries))
	for i, each := range x.entries {
		products[i] = dot(vector, each.embedding)
	}
	return products
}

// best is the highest similarity of a stretch whose embedding has the given length.
func (x *index) best(products []float32, length float32) float32 {
	best := float32(math.Inf(-1))
	for i, product := range products {
		if value := product + x.bonus[i]*length; value > best {
			best = value
		}
	}
	return best / length
}

// nearest returns the best entry of each of the nearest glosses to an embedding, given its similarities. It spoils them.
func (x *index) nearest(similarities []float32) (candidates []entry, evidence Evidence) {
	evidence.Letter, evidence.Crowd = x.rivals(similarities)
	addTo(similarities, x.bonus)
	for len(candidates) < mostCandidates {
		best := slices.Index(similarities, slices.Max(similarities))
		similarity, key := float64(similarities[best]), dictionary.Key(x.entries[best].gloss)
		if math.IsInf(similarity, -1) {
			break
		}
		if len(candidates) == 0 {
			evidence.Examples = x.examples[key]
		}
		similarities[best] = float32(math.Inf(-1))
		covers := func(c entry) bool { return dictionary.Key(c.gloss) == key || c.replaces(x.entries[best]) }
		if !slices.ContainsFunc(candidates, covers) {
			candidates, evidence.Similarities = append(candidates, x.entries[best]), append(evidence.Similarities, similarity)
		}
	}
	return candidates, evidence
}

// rivals gives the similarity of the nearest letter, and of the crowd. The crowd is always the pack's signs of
// every language, so that a confidence means the same on every channel.
func (x *index) rivals(similarities []float32) (letter, crowd float64) {
	letter = -1
	nearest := make([]float32, 0, crowdTo+1)
	for i, similarity := range similarities {
		if each := &x.entries[i]; each.gloss == "" {
			letter = max(letter, float64(similarity))
		} else if !each.taught && (len(nearest) < crowdTo || similarity > nearest[crowdTo-1]) {
			at, _ := slices.BinarySearchFunc(nearest, similarity, descending)
			nearest = slices.Insert(nearest, at, similarity)[:min(len(nearest)+1, crowdTo)]
		}
	}
	for _, similarity := range nearest[min(crowdFrom, len(nearest)):] {
		crowd += float64(similarity) / float64(len(nearest)-crowdFrom)
	}
	return letter, crowd
}
