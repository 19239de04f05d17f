package compose

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"
)

// Training reads the same file, so that the model is taught the words that it may write.
//
//go:embed grammar.json
var grammarFile []byte

// A class is a set of words in grammar.json.
type class string

const (
	negation class = "negation"
	number   class = "number"
	// Words such as "but" and "maybe", which nothing may move across.
	qualifier class = "qualifier"
	question  class = "question"
	timeWord  class = "time"
	whichTime class = "which time"
	future    class = "future"
	// Pronouns and the like, which the table of forms lacks.
	closed class = "closed"
)

// The columns of forms.tsv after the word.
const (
	plural = iota
	present
	past
	participle
	progressive
	adjective
	columns
)

// english is what the decoder knows of the language, apart from the model.
type english struct {
	links   []link
	classes map[class][]string
	// Words that differ only in case or agreement, such as "I" and "me".
	alike [][]string
	// Each word's line of forms.tsv, by the word in lower case.
	lines map[string]string
}

func loadEnglish(formsPath string) (*english, error) {
	var grammar struct {
		Links   map[linkKind]string
		Classes map[class]string
		Alike   []string
	}
	if err := json.Unmarshal(grammarFile, &grammar); err != nil {
		return nil, err
	}
	e := &english{classes: map[class][]string{}, lines: map[string]string{}}
	for _, kind := range slices.Sorted(maps.Keys(grammar.Links)) {
		for word := range strings.FieldsSeq(grammar.Links[kind]) {
			e.links = append(e.links, link{word, kind})
		}
	}
	for name, words := range grammar.Classes {
		e.classes[name] = strings.Fields(words)
	}
	for _, words := range grammar.Alike {
		e.alike = append(e.alike, strings.Fields(words))
	}
	table, err := os.ReadFile(formsPath)
	if err != nil {
		return nil, fmt.Errorf("word forms: %w (make build restores them)", err)
	}
	for line := range strings.Lines(string(table)) {
		if strings.Count(line, "\t") != columns {
			return nil, fmt.Errorf("word forms: %s is damaged at %.40q (make build restores it)", formsPath, line)
		}
		word, _, _ := strings.Cut(line, "\t")
		e.lines[strings.ToLower(word)] = line
	}
	return e, nil
}

// Plain is a gloss without the note that tells it from another sign, as in "time (on a watch)".
func Plain(gloss string) string {
	if word, _, _ := strings.Cut(gloss, "("); strings.TrimSpace(word) != "" {
		gloss = word
	}
	return strings.Join(strings.Fields(gloss), " ")
}

// is reports whether any word of a text is in a class.
func (e *english) is(name class, text string) bool {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	if name == negation && strings.Contains(text, "n't") || name == number && strings.ContainsFunc(text, unicode.IsNumber) {
		return true
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(e.classes[name], word) })
}

// fixed reports whether a text must never be inflected or swapped for another reading.
func (e *english) fixed(text string) bool { return e.is(negation, text) || e.is(number, text) }

// inflections are a word's forms in some columns of the table.
func (e *english) inflections(word string, wanted ...int) []string {
	line, listed := e.lines[word]
	if !listed {
		return nil
	}
	var forms []string
	fields := strings.Split(line, "\t")[1:]
	for _, column := range wanted {
		forms = append(forms, strings.Fields(fields[column])...)
	}
	return forms
}

func (e *english) has(word string, column int) bool { return len(e.inflections(word, column)) > 0 }

// A form is one way to write a reading.
type form struct {
	text       string
	participle bool
}

// forms are the ways to write a gloss. Of a phrase, only a leading verb is inflected.
func (e *english) forms(gloss string) []form {
	word, rest := gloss, ""
	if at := strings.IndexByte(gloss, ' '); at >= 0 {
		word, rest = gloss[:at], gloss[at:]
	}
	texts := []string{word}
	if name, _, _ := strings.Cut(e.lines[word], "\t"); name != "" {
		texts[0] = name
	}
	for _, group := range e.alike {
		if slices.ContainsFunc(group, func(member string) bool { return strings.EqualFold(member, word) }) {
			texts = slices.Clone(group)
		}
	}
	if !e.fixed(word) && !e.is(question, word) {
		texts = append(texts, e.inflections(word, present, past, participle, progressive)...)
		if rest == "" {
			texts = append(texts, e.inflections(word, plural)...)
		}
	}
	var forms []form
	for _, text := range texts {
		if next := (form{text + rest, slices.Contains(e.inflections(word, participle), text)}); !slices.Contains(forms, next) {
			forms = append(forms, next)
		}
	}
	return forms
}

// guessable is every ordinary word and form, but for names, negations, numbers and links.
func (e *english) guessable() map[string]bool {
	words := map[string]bool{"I": true}
	for _, word := range slices.Concat(e.classes[closed], e.classes[qualifier], e.classes[question]) {
		words[word] = !e.fixed(word) && word != "i"
	}
	for word, line := range e.lines {
		if strings.HasPrefix(line, word) && len(word) > 1 && !e.fixed(word) {
			for form := range strings.FieldsSeq(line) {
				words[form] = !e.fixed(form)
			}
		}
	}
	for _, link := range e.links {
		delete(words, link.text)
	}
	return words
}
