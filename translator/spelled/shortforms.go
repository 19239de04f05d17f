package spelled

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// The most words in a name such as "Department of Foreign Affairs and Trade".
	longestName = 7
	// A word is clipped only to save this many letters or more.
	lettersSaved = 3
	// Many a name is a shorter one behind two letters: Amandy, Arabel.
	shortestFalseStart = 3
	// Two initials fit too many passing names, so they need the glossary.
	fewestPassingInitials = 3
)

func isMinorWord(word string) bool {
	return slices.Contains([]string{"of", "and", "the", "for", "in", "on", "to"}, strings.ToLower(word))
}

// namesIn finds the runs of capitalised words.
func namesIn(words []string) []string {
	var names, run []string
	endRun := func() {
		for len(run) > 0 && isMinorWord(run[len(run)-1]) {
			run = run[:len(run)-1]
		}
		if len(run) > 1 && len(run) <= longestName {
			names = append(names, strings.Join(run, " "))
		}
		run = nil
	}
	for _, word := range words {
		first, _ := utf8.DecodeRuneInString(word)
		if minor := isMinorWord(word); (minor && len(run) > 0) || (!minor && unicode.IsUpper(first)) {
			run = append(run, word)
		} else {
			endRun()
		}
	}
	endRun()
	return names
}

// isAcronym reports whether letters are a phrase's initials, with or without its minor words.
func isAcronym(letters, phrase string) bool {
	if !strings.Contains(phrase, " ") {
		return false
	}
	var all, major []byte
	for _, word := range wordsOf(phrase) {
		initial := keyOf(word)[0]
		all = append(all, initial)
		if !isMinorWord(word) {
			major = append(major, initial)
		}
	}
	return len(letters) > 1 && (letters == string(all) || letters == string(major))
}

// isAbbreviation reports whether letters are a word's start (EQ, equipment) or its outline (GOVT, government).
func isAbbreviation(letters, key string) bool {
	if len(letters) < 2 || len(key) < len(letters)+lettersSaved {
		return false
	}
	return strings.HasPrefix(key, letters) ||
		(len(letters) > 2 && letters[len(letters)-1] == key[len(key)-1] && isDrawnFrom(letters, key))
}

// isDrawnFrom reports whether a key starts as the letters do and holds the rest of them in order.
func isDrawnFrom(letters, key string) bool {
	if letters == "" || key == "" || letters[0] != key[0] {
		return false
	}
	for i := range len(key) {
		if letters != "" && key[i] == letters[0] {
			letters = letters[1:]
		}
	}
	return letters == ""
}

// expansion finds what letters stand for. It needs one supporter, and only one, in the glossary or the context.
func (r *Resolver) expansion(terms *trie, letters string) (key string, found bool) {
	alone := r.lexicon.standsAlone(letters)
	listed, _ := r.lexicon.words.find(letters)
	// ACT may be an acronym, but it is also a word.
	isWord := alone && (listed.text != letters || len(letters) < 2)
	var supporters []string
	consider := func(key, text string, fewestInitials int) {
		acronym := !isWord && len(letters) >= fewestInitials && key[0] == letters[0] && isAcronym(letters, text)
		clipped := !alone && !strings.Contains(text, " ") && isAbbreviation(letters, key)
		if (acronym || clipped) && !slices.Contains(supporters, key) {
			supporters = append(supporters, key)
		}
	}
	for _, term := range terms.startingWith(letters[:1]) {
		if term.kinds&shortForm == 0 {
			consider(term.key, term.text, 2)
		}
	}
	for _, m := range r.context.memories() {
		for _, word := range m.words {
			if word.sure {
				consider(word.key, word.text, fewestPassingInitials)
			}
		}
	}
	if len(supporters) != 1 {
		return "", false
	}
	return supporters[0], true
}

// restarts gives what is left of letters after each possible false start: MILES of MIIMILES.
// A false start is the word's own beginning, give or take one slip.
func restarts(letters string) []string {
	var rests []string
	for at := shortestFalseStart; at <= len(letters)-shortestFalseStart-1 && at <= len(letters)-at+1; at++ {
		start, rest := letters[:at], letters[at:]
		if start[0] != rest[0] {
			continue
		}
		for length := max(at-1, 1); length <= min(at+1, len(rest)); length++ {
			if start == rest[:length] || oneSlipApart(start, rest[:length]) {
				rests = append(rests, rest)
				break
			}
		}
	}
	return rests
}
