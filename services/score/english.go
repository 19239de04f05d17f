package score

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These lists belong to the measure, and not to the composer, so that a change to the composer cannot move its own score.
const (
	// Auslan has no sign for most of these, and the translator adds them.
	linkWords = "a an the am is are was were be been being and to of in on at for with by from as"
	subjects  = "i you he she we they"
	questions = "who what when where why how which whose"
	// These can stand between an auxiliary and its verb.
	adverbs = "not never ever already just also always still really all both"
	// Each pair differs only in case or number. The table of forms has no pronouns.
	pronounForms = "i/me he/him she/her we/us they/them who/whom this/these that/those"
)

// The columns of forms.tsv.
const (
	baseColumn       = 0
	presentColumn    = 2
	participleColumn = 4
	formsColumns     = 7
)

// English knows the inflections of English words. Several goroutines can use it at once.
type English struct {
	// The words that each form can be an inflection of.
	bases              map[string][]string
	verbs, participles map[string]bool
}

// LoadEnglish reads the table of word forms in the folder of signwire's assets.
func LoadEnglish(assets string) (*English, error) {
	path := filepath.Join(assets, "forms", "forms.tsv")
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("word forms: %w (make build restores them)", err)
	}
	e := &English{bases: map[string][]string{}, verbs: map[string]bool{}, participles: map[string]bool{}}
	for line := range strings.Lines(strings.ToLower(string(table))) {
		columns := strings.Split(line, "\t")
		if len(columns) != formsColumns {
			return nil, fmt.Errorf("word forms: %s is damaged at %.40q (make build restores it)", path, line)
		}
		base := columns[baseColumn]
		for form := range strings.FieldsSeq(line) {
			if form != base {
				e.bases[form] = append(e.bases[form], base)
			}
		}
		e.verbs[base] = columns[presentColumn] != ""
		for form := range strings.FieldsSeq(columns[participleColumn]) {
			e.participles[form] = true
		}
	}
	for pair := range strings.FieldsSeq(pronounForms) {
		base, form, _ := strings.Cut(pair, "/")
		e.bases[form] = append(e.bases[form], base)
	}
	return e, nil
}

// A word is one word of a text, or one number however many words it takes.
type word struct {
	text string
	// Two words that share a key are forms of one word.
	keys    []string
	content bool
}

func (w word) matches(other word) bool {
	return slices.ContainsFunc(w.keys, func(key string) bool { return slices.Contains(other.keys, key) })
}

// wordsOf says which of a clause's words are content words.
func (e *English) wordsOf(tokens []string) []word {
	var words []word
	for at := 0; at < len(tokens); {
		next := word{text: tokens[at], content: e.isContent(tokens[:at], tokens[at], tokens[at+1:])}
		if next.text == "'d" {
			next.text = "would"
		}
		number, length := leadingNumber(tokens[at:])
		if length > 0 {
			next.text = strings.Join(tokens[at:at+length], " ")
			next.keys = []string{number}
		}
		next.keys = slices.Concat(next.keys, []string{next.text}, e.bases[next.text])
		words = append(words, next)
		at += max(length, 1)
	}
	return words
}

func (e *English) isContent(before []string, token string, after []string) bool {
	switch token {
	case "have", "has", "had":
		verb := nextVerb(after)
		inverted := opensQuestion(before) && slices.ContainsFunc(after, e.isOnlyParticiple)
		// Only an auxiliary takes "not": "I haven't."
		return !e.participles[verb] && !inverted && first(after) != "not"
	case "'d":
		return !e.isOnlyParticiple(nextVerb(after))
	case "do", "does", "did":
		asks := len(after) > 0 && opensQuestion(before) || listed(subjects, first(after))
		return !asks && first(after) != "not" && !e.verbs[first(after)]
	case "there":
		// "There is a storm" points nowhere.
		return !listed("is are was were", first(after))
	default:
		return !listed(linkWords, token)
	}
}

// isOnlyParticiple is false for words such as "come", which are also the plain verb.
func (e *English) isOnlyParticiple(token string) bool { return e.participles[token] && !e.verbs[token] }

// nextVerb is the word that an auxiliary would govern.
func nextVerb(after []string) string {
	for _, token := range after {
		if !listed(subjects, token) && !listed(adverbs, token) {
			return token
		}
	}
	return ""
}

// opensQuestion reports whether a verb after these words stands before its subject: "Did Sam…", "What time does…".
func opensQuestion(before []string) bool {
	hasSubject := slices.ContainsFunc(before, func(token string) bool { return listed(subjects+" do does did", token) })
	return len(before) == 0 || listed(questions, before[0]) && !hasSubject
}

func first(tokens []string) string {
	if len(tokens) == 0 {
		return ""
	}
	return tokens[0]
}

func listed(list, token string) bool { return slices.Contains(strings.Fields(list), token) }

// ContentWords gives the words of a text that count towards a score: each as it is written, in lower case, and the
// base that its inflections share.
func (e *English) ContentWords(text string) iter.Seq2[string, string] {
	return func(yield func(written, base string) bool) {
		for _, clause := range clausesOf(text) {
			for _, next := range e.wordsOf(clause.words) {
				if next.content && !yield(next.text, e.baseOf(next)) {
					return
				}
			}
		}
	}
}

// baseOf leaves alone a form that is a word in its own right, such as "building". A number's base is its value.
func (e *English) baseOf(w word) string {
	_, isHeadword := e.verbs[w.text]
	if bases := e.bases[w.text]; len(bases) > 0 && !isHeadword && w.keys[0] == w.text {
		return bases[0]
	}
	return w.keys[0]
}
