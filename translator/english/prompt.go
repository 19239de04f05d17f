package english

import (
	"slices"
	"strings"
)

// Longer context is cut, which keeps the prompt quick.
const (
	maxPreviousWords   = 20
	maxBackgroundWords = 20
	maxWordBytes       = 40
)

// wording is the instruction, and the lead-in of each part of the prompt.
type wording struct {
	Instruction string `json:"instruction"`
	Previous    string `json:"previous"`
	Signs       string `json:"signs"`
	Background  string `json:"background"`
	Video       string `json:"video"`
	Answer      string `json:"answer"`
}

// textParts is what comes between the instruction and the video. A part that is absent loses its lead-in too.
// Only lead-ins hold a line break, so no part can pass for another.
func (w wording) textParts(previous string, signs, background []string) string {
	signs = strings.Fields(strings.Join(signs, " "))
	return part(w.Previous, lastWords(previous)) + part(w.Signs, signs) + part(w.Background, sceneWords(background))
}

func lastWords(sentence string) []string {
	words := wordsOf(sentence)
	return words[max(0, len(words)-maxPreviousWords):]
}

func sceneWords(background []string) []string {
	return unique(wordsOf(strings.ToLower(strings.Join(background, " "))), maxBackgroundWords)
}

func part(lead string, words []string) string {
	if len(words) == 0 {
		return ""
	}
	return lead + " " + strings.Join(words, " ")
}

func wordsOf(text string) []string {
	return slices.DeleteFunc(strings.Fields(text), func(word string) bool { return len(word) > maxWordBytes })
}

func unique(words []string, limit int) []string {
	var kept []string
	for _, word := range words {
		if len(kept) < limit && !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}
