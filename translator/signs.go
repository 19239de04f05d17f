package translator

import (
	"slices"
	"strings"

	"signwire/translator/english"
)

// How many times likelier a sign is when the context names its word. Estimates, kept low because the language model
// sees the same context.
const (
	namedFavour = 2
	saidFavour  = 1.5
)

// favour returns a function that says how much likelier the glossary, the scene or the last sentences make a sign.
func (r *resolver) favour() func(keywords []string) float64 {
	byKey := map[string]float64{}
	for _, word := range r.context.said.words {
		byKey[word.key] = saidFavour
	}
	for _, word := range r.context.scene.words {
		byKey[word.key] = namedFavour
	}
	terms := r.glossary.terms()
	// A sentence has thousands of choices, and few different words among them.
	byGloss := map[string]float64{}
	return func(keywords []string) float64 {
		favour, known := byGloss[keywords[0]]
		if known {
			return favour
		}
		favour = 1
		for _, word := range keywords {
			key := keyOf(word)
			favour = max(favour, byKey[key])
			if _, listed := terms.find(key); listed {
				favour = namedFavour
			}
		}
		byGloss[keywords[0]] = favour
		return favour
	}
}

// textOfSign is empty for a swear word, unless the glossary allows it.
func (r *resolver) textOfSign(gloss string) string {
	if _, allowed := r.glossary.terms().find(keyOf(gloss)); !allowed && r.lexicon.Swears(gloss) {
		return ""
	}
	if gloss == "i" {
		return "I"
	}
	return english.Plain(gloss)
}

func (l *Lexicon) isDelicatePhrase(text string) bool {
	return slices.ContainsFunc(keysOf(text), l.isDelicate)
}

// Swears reports whether a text holds a swear word or a slur. A nil lexicon knows only the commonest.
func (l *Lexicon) Swears(text string) bool {
	if l == nil {
		l = &Lexicon{words: newTrie(nil)}
	}
	// Half of a compound is read as a word too.
	return slices.ContainsFunc(slices.Concat(keysOf(text), keysOf(strings.ReplaceAll(text, "-", " "))), l.isOffensive)
}

func keysOf(text string) []string {
	keys := wordsOf(text)
	for i, word := range keys {
		keys[i] = keyOf(word)
	}
	return keys
}
