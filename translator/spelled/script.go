package spelled

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The shares of spelled words that come from a whole script, and from the part of it that comes next. Estimates.
const (
	scriptShare = 0.2
	soonShare   = 0.3
	// An ordinary word is spelled this often beside a name, since most have a sign.
	ordinaryRate = 0.1
	// Keeps a short text from putting its whole share on a few words.
	scriptPadding = 20
)

// ExpectScript takes the whole text that the signer is to interpret, in place of any before it.
func (r *Resolver) ExpectScript(text string) { r.script = r.lexicon.index(text, scriptShare) }

// ExpectSoon takes the part of the script that comes next.
func (r *Resolver) ExpectSoon(text string) { r.soon = r.lexicon.index(text, soonShare) }

// index divides a share among a text's names and other words.
func (l *Lexicon) index(text string, share float64) *trie {
	weights, texts := map[string]float64{}, map[string]string{}
	note := func(word string, weight float64) {
		key := keyOf(word)
		// Two letters fit too many signs, and three fit some.
		if len(key) == 3 {
			weight *= ordinaryRate
		}
		if len(key) > 2 && weight > weights[key] && !l.isOffensive(key) {
			weights[key], texts[key] = weight, word
		}
	}
	for line := range strings.Lines(text) {
		words := wordsOf(line)
		// The case of a line in capitals says nothing.
		cased := strings.ContainsFunc(line, unicode.IsLower)
		for at, word := range words {
			word = strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s")
			note(l.scripted(word, cased, at == 0))
		}
		if cased {
			for _, name := range namesIn(words) {
				note(name, partOfPhraseRate)
			}
		}
	}
	entries, total := make([]entry, 0, len(weights)), float64(scriptPadding)
	for key, weight := range weights {
		entries = append(entries, entry{key: key, text: texts[key], cost: costOf(weight)})
		total += weight
	}
	for i := range entries {
		entries[i].cost += costOf(share / total)
	}
	return newTrie(entries)
}

// scripted gives a script's word as a caption would write it, and how often it is spelled beside a name.
func (l *Lexicon) scripted(word string, cased, opensLine bool) (text string, weight float64) {
	listed, found := l.words.find(keyOf(word))
	first, _ := utf8.DecodeRuneInString(word)
	everyday := found && listed.kinds&dictionaryWord != 0 && listed.cost <= l.everydayCost
	switch {
	case !found && !cased && word != "":
		return capitalised(strings.ToLower(word)), 1
	case !found, cased && unicode.IsUpper(first) && !opensLine && !everyday:
		return word, 1
	case listed.text != strings.ToLower(listed.text):
		return listed.text, 1
	default:
		return listed.text, ordinaryRate
	}
}
