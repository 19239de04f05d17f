package english

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Training reads the same file, so that the model is taught the words that it may write.
//
//go:embed grammar.json
var grammarFile []byte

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

// unlistedZipf is the frequency taken for a word that the word list lacks: one use in ten million words.
const unlistedZipf = 2

// english is what the composer knows of the language, apart from the model.
type english struct {
	classes map[class][]string
	// The function words that a guess may add.
	links []string
	// The preposition that a verb puts before its object.
	prepositions map[string]string
	// The forms of each personal pronoun, by any of them in lower case.
	pronouns map[string]pronoun
	// The word that the rules know in place of another.
	synonyms map[string]string
	// Each word's line of forms.tsv, by the word in lower case.
	lines map[string]string
	// The noun behind each plural, and the verb behind each form in -ing.
	singulars, verbs map[string]string
	// The word list's entries, by the word in lower case.
	entries map[string]entry
}

// A pronoun is the forms of one person, such as "I", "me" and "my".
type pronoun struct{ subject, object, possessive string }

// An entry is a line of the word list.
type entry struct {
	text string
	// The logarithm to base ten of its uses in a thousand million words.
	zipf float64
	// It names a place, or is a given name.
	place, givenName bool
}

// loadEnglish reads the tables that set-up put among the assets.
func loadEnglish(assets string) (*english, error) {
	forms, err := os.ReadFile(filepath.Join(assets, "forms", "forms.tsv"))
	if err != nil {
		return nil, fmt.Errorf("word forms: %w (make build restores them)", err)
	}
	words, err := os.ReadFile(filepath.Join(assets, "words", "words.tsv"))
	if err != nil {
		return nil, fmt.Errorf("word list: %w (make build restores it)", err)
	}
	return parseEnglish(string(forms), string(words))
}

func parseEnglish(forms, words string) (*english, error) {
	e, err := parseGrammar()
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(forms) {
		fields := strings.Split(line, "\t")
		if len(fields) != 1+columns {
			return nil, fmt.Errorf("word forms: forms.tsv is damaged at %.40q (make build restores it)", line)
		}
		e.lines[strings.ToLower(fields[0])] = line
		for form := range strings.FieldsSeq(fields[1+plural]) {
			e.singulars[form] = fields[0]
		}
		for form := range strings.FieldsSeq(fields[1+progressive]) {
			e.verbs[form] = fields[0]
		}
	}
	_, rows, _ := strings.Cut(words, "\n")
	for line := range strings.Lines(rows) {
		text, rest, _ := strings.Cut(line, "\t")
		number, kinds, _ := strings.Cut(rest, "\t")
		zipf, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return nil, fmt.Errorf("word list: words.tsv is damaged at %.40q (make build restores it)", line)
		}
		if key := strings.ToLower(text); zipf >= e.entries[key].zipf {
			e.entries[key] = entry{text, zipf, strings.Contains(kinds, "p"), strings.Contains(kinds, "g")}
		}
	}
	return e, nil
}

func parseGrammar() (*english, error) {
	var grammar struct {
		Links, Prepositions, Synonyms map[string]string
		Classes                       map[class]string
		Pronouns                      []string
		Frequencies                   map[string]float64
	}
	if err := json.Unmarshal(grammarFile, &grammar); err != nil {
		return nil, err
	}
	e := &english{
		classes: map[class][]string{}, prepositions: grammar.Prepositions, pronouns: map[string]pronoun{},
		synonyms: grammar.Synonyms, lines: map[string]string{}, singulars: map[string]string{},
		verbs: map[string]string{}, entries: map[string]entry{},
	}
	for _, words := range grammar.Links {
		e.links = append(e.links, strings.Fields(words)...)
	}
	slices.Sort(e.links)
	for name, words := range grammar.Classes {
		e.classes[name] = strings.Fields(words)
	}
	for _, row := range grammar.Pronouns {
		forms := strings.Fields(row)
		for _, form := range forms {
			e.pronouns[strings.ToLower(form)] = pronoun{forms[0], forms[1], forms[2]}
		}
	}
	// The word list has no word of one letter or with an apostrophe, so the grammar gives estimates for the common ones.
	for word, zipf := range grammar.Frequencies {
		e.entries[word] = entry{text: word, zipf: zipf}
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

// lowerWords are a text's words in lower case, without punctuation.
func lowerWords(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "’", "'")
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '\'' })
}

// mentions reports whether any word of a text is in a class.
func (e *english) mentions(name class, text string) bool {
	return slices.ContainsFunc(lowerWords(text), func(word string) bool {
		marked := name == negation && strings.HasSuffix(word, "n't") || name == number && strings.ContainsFunc(word, unicode.IsNumber)
		return marked || e.is(word, name)
	})
}

// fixed reports whether a text must never be swapped for another word, nor be doubted for how it fits.
func (e *english) fixed(text string) bool {
	return e.mentions(negation, text) || e.mentions(number, text)
}

// form is a word's first form in a column of the table, or nothing.
func (e *english) form(word string, column int) string {
	line, listed := e.lines[word]
	if !listed {
		return ""
	}
	first, _, _ := strings.Cut(strings.TrimSpace(strings.Split(line, "\t")[1+column]), " ")
	return first
}

// forms are a word and its inflections.
func (e *english) forms(word string) []string {
	forms := []string{word}
	for column := range adjective {
		if form := e.form(word, column); form != "" && !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return forms
}

// frequency is the natural logarithm of the chance of a text's words, each taken alone.
func (e *english) frequency(text string) (sum float64) {
	for _, word := range lowerWords(text) {
		sum += (max(e.entries[word].zipf, unlistedZipf) - 9) * math.Ln10
	}
	return sum
}
