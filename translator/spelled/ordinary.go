package spelled

import "strings"

// Letters gives a text as it would be fingerspelled, in A to Z and 0 to 9.
func Letters(text string) string { return keyOf(text) }

// IsOrdinary reports whether a word is in the dictionary, and is not chiefly the name of a person or a place.
func (l *Lexicon) IsOrdinary(word string) bool {
	listed, _ := l.words.find(keyOf(word))
	isName := listed.kinds&(givenName|familyName|placeName) != 0 && listed.text != strings.ToLower(listed.text)
	return listed.kinds&dictionaryWord != 0 && !isName
}
