package spelled

import (
	"slices"

	pb "signwire/proto/signwire/v1"
)

// tappedShare is how much of its confidence a letter that is tapped twice gives to its word. Other signs tap the same
// letter, as Monday and minute do M. It is an estimate.
const tappedShare = 0.65

// builtOnLetters has the signs that are made of letters: one letter tapped twice, or the start of a month or a day.
// The other months are spelled whole, and SAT and SUN are words.
var builtOnLetters = map[string]string{
	"FF": "father", "MM": "mother", "DD": "daughter", "KK": "kitchen",
	"JAN": "January", "FEB": "February", "APR": "April", "AUG": "August", "SEP": "September", "SEPT": "September",
	"OCT": "October", "NOV": "November", "DEC": "December",
	"MON": "Monday", "TUES": "Tuesday", "THURS": "Thursday", "FRI": "Friday",
}

// letterBuilt gives the word of a sign that is made of letters. A letter can be tapped more than twice.
func letterBuilt(letters string) (word string, built bool) {
	if len(letters) > 1 && DistinctLetters(letters) == 1 {
		letters = letters[:2]
	}
	word, built = builtOnLetters[letters]
	return word, built
}

// DistinctLetters counts letters, and a letter that is repeated at once only once.
func DistinctLetters(letters string) int { return len(slices.Compact([]byte(letters))) }

// IsLoneLetter says that a word is one letter, however often repeated, and stands for nothing else.
func IsLoneLetter(word *pb.Word) bool {
	return DistinctLetters(word.GetSpelling().GetLetters()) == 1 && DistinctLetters(keyOf(word.GetText())) <= 1
}
