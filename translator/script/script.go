package script

import (
	"slices"
	"strings"

	"signwire/translator/english"
)

// Script is a text that a signer is expected to interpret. It does not change, so channels can share one.
type Script struct {
	text      string
	words     *english.Words
	sentences []sentence
	// size is the sum of the sentences' sizes.
	size int
	// using lists the sentences that have each word, in order.
	using map[string][]int
}

type sentence struct {
	text string
	// size counts its different words that take a sign.
	size int
}

// New indexes a plain text.
func New(text string, words *english.Words) *Script {
	s := &Script{text: text, words: words, using: map[string][]int{}}
	for at, text := range split(text) {
		content := words.Content(text)
		slices.Sort(content)
		content = slices.Compact(content)
		s.sentences = append(s.sentences, sentence{text, len(content)})
		s.size += len(content)
		for _, word := range content {
			s.using[word] = append(s.using[word], at)
		}
	}
	return s
}

// Text is the whole script, with the directions, which name people and places too.
func (s *Script) Text() string { return s.text }

// saying gives the sentences that have a keyword, in any inflection.
func (s *Script) saying(keyword string) map[int]bool {
	var found map[int]bool
	for _, word := range s.words.Content(keyword) {
		both := map[int]bool{}
		for _, form := range s.words.Forms(word) {
			for _, at := range s.using[form] {
				if found == nil || found[at] {
					both[at] = true
				}
			}
		}
		found = both
	}
	return found
}

// passage joins some sentences, as many of them as there are.
func (s *Script) passage(from, count int) string {
	var texts []string
	for _, each := range s.sentences[from:min(from+count, len(s.sentences))] {
		texts = append(texts, each.text)
	}
	return strings.Join(texts, "\n")
}
