package spelled

import (
	"slices"
	"strings"
)

// Swear words and slurs that dictionaries list as ordinary words. The word list marks several hundred more.
const (
	offensiveWords = " ABO ARSE ARSEHOLE ASS ASSHOLE BASTARD BITCH BOLLOCK BOONG BUGGER CHINK COCK COON CRAP CUM DAGO" +
		" DARKIE DICK DICKHEAD DYKE FAG GODDAMN GOOK JAP KIKE LEZZO MONG NEGRO PAKI PISS POOF POOFTER PRICK PUSSY" +
		" RETARD SLUT SPASTIC SPAZ SPIC TIT TRANNY TURD TWAT WANK WANKER WETBACK WHORE WOG WOP "
	// These offend wherever they stand in a word.
	offensiveStems = "FUCK CUNT SHIT NIGG FAGG FAGOT COCKSUCK"
)

// isOffensive reports whether letters would read as a swear word or a slur.
func (l *Lexicon) isOffensive(key string) bool {
	listed, _ := l.words.find(key)
	if strings.Contains(offensiveWords, " "+key+" ") || listed.kinds&(established|sensitive) == sensitive {
		return true
	}
	// Dickens and spicy are harmless.
	harmless := listed.kinds&established != 0 && listed.kinds&sensitive == 0
	for _, ending := range []string{"S", "ES", "ED", "ING", "Y"} {
		stem, found := strings.CutSuffix(key, ending)
		if found && (!harmless || ending == "S") && strings.Contains(offensiveWords, " "+stem+" ") {
			return true
		}
	}
	// So is the name Ishita, but a stem that opens a word is read as itself.
	isName := harmless && listed.kinds&dictionaryWord == 0
	return slices.ContainsFunc(strings.Fields(offensiveStems), func(stem string) bool {
		return strings.HasPrefix(key, stem) || (!isName && strings.Contains(key, stem))
	})
}

// isDelicate reports whether it would do harm to show a word that was not meant.
func (l *Lexicon) isDelicate(key string) bool {
	listed, _ := l.words.find(key)
	return listed.kinds&sensitive != 0 || l.isOffensive(key)
}

// harmlessStart shortens a word under way, so that ASSIST does not pass through a swear word.
func (l *Lexicon) harmlessStart(key string) string {
	for key != "" && l.isDelicate(key) {
		key = key[:len(key)-1]
	}
	return key
}

// IsDelicate reports whether it would do harm to show a text that was not meant.
func (l *Lexicon) IsDelicate(text string) bool {
	return l.Swears(text) || l != nil && slices.ContainsFunc(keysOf(text), l.isDelicate)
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
