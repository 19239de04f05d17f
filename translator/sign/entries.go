package sign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// An entry is one example of a sign. One without a gloss is a rival that is never captioned: a fingerspelled letter.
type entry struct {
	// sign is the same in all the examples of one sign.
	sign string
	// keywords are the English words of the sign. The first is its gloss.
	keywords  []string
	language  string
	embedding []float32 // of length 1
	// rarity is taken from the similarity, so that the commoner of two signs that look alike comes first.
	rarity float32
	taught bool
	// correction is the batch of an example that came from one. It is empty for any other.
	correction string
}

// storedEntry is an element of a pack's dictionary.json. Without Sign, all the entries of a gloss are one sign.
type storedEntry struct {
	Sign      string   `json:"sign"`
	Gloss     string   `json:"gloss"`
	Keywords  []string `json:"keywords"`
	Language  string   `json:"language"`
	Rarity    float32  `json:"rarity"`
	Embedding []byte   `json:"embedding"`
}

// Glosses returns the languages in which a pack's dictionary has each of its glosses and other keywords.
func Glosses(pack fs.FS) (map[string][]string, error) {
	listing, err := fs.ReadFile(pack, dictionaryName)
	if err != nil {
		return nil, err
	}
	var stored []storedEntry
	err = json.Unmarshal(listing, &stored)
	languages := map[string][]string{}
	for _, each := range stored {
		for _, word := range each.words() {
			if !slices.Contains(languages[word], each.Language) {
				languages[word] = append(languages[word], each.Language)
			}
		}
	}
	for _, each := range languages {
		slices.Sort(each)
	}
	return languages, err
}

func (s storedEntry) words() []string {
	if s.Gloss == "" {
		return nil
	}
	return append([]string{s.Gloss}, s.Keywords...)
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
		entries[i] = entry{
			sign: cmp.Or(each.Sign, each.Gloss), keywords: each.words(), language: each.Language, embedding: values, rarity: each.Rarity,
		}
	}
	return entries, nil
}
