package bulletin

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// maxLetters bounds a bulletin at about half an hour.
const maxLetters = 1000

// Script is what a bulletin shows.
type Script []Story

// Story is some sentences, and the text that stands beside the figure while it signs them.
type Story struct {
	Headline string
	// Name is shown on a strap, if there is one.
	Name string
	// Spaces part a sentence's words. A word in lower case that the figure has a sign for is signed. Any other is
	// spelled, and holds only the letters A to Z.
	Sentences []string
}

// Word is one word of a bulletin's known answer.
type Word struct {
	// A spelled word has Letters, in upper case, and a sign has a Gloss.
	Letters, Gloss string
	// Sentence counts from 0, through all the stories.
	Sentence int
	// Start is when the sign or the first letter is formed, and End when the hands let go.
	Start, End time.Duration
}

// Demo is what the figure signs unless it is told otherwise.
func Demo() Script {
	return Script{
		{Headline: "Drawings go on show", Name: "Tommy McRae", Sentences: []string{"MCRAE love ART"}},
		{Headline: "A new term begins", Name: "Edith Cowan", Sentences: []string{"COWAN like school"}},
		{Headline: "Summer on the coast", Name: "Dawn Fraser", Sentences: []string{"DAWN love PERTH"}},
	}
}

// Plain is a script of sentences under a headline that says nothing about them.
func Plain(sentences ...string) Script {
	return Script{{Headline: "A drawn figure signs", Sentences: sentences}}
}

// shot is the frames of one story.
type shot struct {
	Story
	poses []pose
}

// perform gives the pose of every frame and the known answer, or says why the figure cannot sign the script.
func (s Script) perform() ([]shot, []Word, error) {
	known, err := signs()
	if err != nil {
		return nil, nil, err
	}
	sentences, letters := make([][][]Word, len(s)), 0
	for i, story := range s {
		for _, text := range story.Sentences {
			words, err := parseSentence(text, known)
			if err != nil {
				return nil, nil, err
			}
			sentences[i] = append(sentences[i], words)
			letters += len(strings.Join(strings.Fields(text), ""))
		}
	}
	if letters == 0 {
		return nil, nil, errors.New("there is no word to sign")
	}
	if letters > maxLetters {
		return nil, nil, fmt.Errorf("a bulletin holds at most %d letters, and these words have %d", maxLetters, letters)
	}
	figure := performer{letters: alphabet(), signs: known}
	var shots []shot
	for i, story := range s {
		first := len(figure.poses)
		if story.Name != "" {
			figure.hold(rest(), strapFrames)
		}
		for _, words := range sentences[i] {
			figure.sentence(words)
		}
		shots = append(shots, shot{story, figure.poses[first:]})
	}
	return shots, figure.answer, nil
}

func parseSentence(text string, known map[string]stroke) ([]Word, error) {
	var words []Word
	for word := range strings.FieldsSeq(text) {
		if known[word] != nil {
			words = append(words, Word{Gloss: word})
			continue
		}
		for _, r := range word {
			if (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') {
				return nil, fmt.Errorf("cannot spell %q in %q: the figure knows only the letters A to Z", r, word)
			}
		}
		words = append(words, Word{Letters: strings.ToUpper(word)})
	}
	if len(words) == 0 {
		return nil, errors.New("a sentence has no word")
	}
	return words, nil
}
