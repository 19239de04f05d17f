package translator

import "signwire/translator/english"

// How many times likelier a sign is when the context names its word. Estimates, kept low because the language model
// sees the same context.
const (
	namedFavour = 2
	saidFavour  = 1.5
)

// favour returns a function that says how much likelier the glossary, the scene or the last sentences make a sign.
func (t *Translator) favour() func(keywords []string) float64 {
	recent := t.resolver.Recent()
	// A sentence has thousands of choices, and few different words among them.
	byGloss := map[string]float64{}
	return func(keywords []string) float64 {
		favour, known := byGloss[keywords[0]]
		if known {
			return favour
		}
		favour = 1
		for _, word := range keywords {
			seen, heard := recent(word)
			if seen || t.resolver.InGlossary(word) {
				favour = namedFavour
			} else if heard {
				favour = max(favour, saidFavour)
			}
		}
		byGloss[keywords[0]] = favour
		return favour
	}
}

// textOfSign is empty for a swear word, unless the glossary allows it.
func (t *Translator) textOfSign(gloss string) string {
	if t.lexicon.Swears(gloss) && !t.resolver.InGlossary(gloss) {
		return ""
	}
	if gloss == "i" {
		return "I"
	}
	return english.Plain(gloss)
}
