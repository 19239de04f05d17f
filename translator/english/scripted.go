package english

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Words is what following a script or a correction needs to know of English. It is safe for concurrent use.
type Words struct {
	english *english
	bases   map[string]string
}

// LoadWords reads the tables among the assets, and no model.
func LoadWords(assets string) (*Words, error) {
	e, err := loadEnglish(assets)
	if err != nil {
		return nil, err
	}
	w := &Words{english: e, bases: map[string]string{}}
	for _, base := range slices.Sorted(maps.Keys(e.lines)) {
		for _, form := range e.forms(base) {
			if e.lines[form] == "" && (w.bases[form] == "" || e.entries[base].zipf > e.entries[w.bases[form]].zipf) {
				w.bases[form] = base
			}
		}
	}
	return w, nil
}

// Content gives those words of a text that take a sign, in lower case.
func (w *Words) Content(text string) []string { return w.english.content(text) }

// Forms gives the words that a sign for one word can stand for.
func (w *Words) Forms(word string) []string { return w.english.signedAlike(word) }

// Alike says that one sign can stand for both of two words.
func (w *Words) Alike(a, b string) bool {
	return slices.Contains(w.Forms(w.Base(a)), b) || slices.Contains(w.Forms(w.Base(b)), a)
}

// Base is the word of which a word is an inflection, unless it is a word in its own right.
func (w *Words) Base(word string) string { return cmp.Or(w.bases[word], word) }

// Share is about how many of all words a text is.
func (w *Words) Share(text string) float64 { return math.Exp(w.english.frequency(text)) }

// Fixed says that a text is a negation or a number, which no other word may stand for.
func (w *Words) Fixed(text string) bool { return w.english.fixed(text) }

var contractions = strings.NewReplacer(
	"can't", "can not", "cannot", "can not", "won't", "will not", "n't", " not", "'ll", " will", "'re", "", "'m", "", "'ve", "", "'s", "", "'d", "",
)

// content leaves out the links, which Auslan does not sign. "Will", "have" and "there" say something, so they stay.
func (e *english) content(text string) []string {
	words := lowerWords(contractions.Replace(strings.Join(lowerWords(text), " ")))
	for at, word := range words {
		words[at] = strings.Trim(word, "'")
	}
	return slices.DeleteFunc(words, func(word string) bool {
		return word == "" || slices.Contains(e.links, word) && !slices.Contains([]string{"will", "have", "has", "had", "there"}, word)
	})
}

// signedAlike is a word's inflections, a pronoun's other case, and a number's digits.
func (e *english) signedAlike(word string) []string {
	if value, isNumber := numberWord(word); isNumber {
		return []string{word, strconv.Itoa(value)}
	}
	if p := e.pronouns[word]; strings.EqualFold(word, p.subject) || word == p.object {
		return []string{strings.ToLower(p.subject), p.object}
	}
	return e.forms(word)
}

// scripted gives the terms in the wording of a script's sentence, or nil. Every word of it but the links must have been
// read, and every term must be in it, so that the script adds no meaning and hides none.
func (e *english) scripted(found evidence, sentence string) *phrase {
	var written phrase
	used := map[*term]bool{}
	shouted := !strings.ContainsFunc(sentence, unicode.IsLower)
	for field := range strings.FieldsSeq(sentence) {
		next := token{text: strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })}
		if next.text == "" {
			continue
		}
		if shouted {
			next.text = e.capitalised(strings.ToLower(next.text))
		}
		for _, word := range e.content(field) {
			next.term = e.termFor(found.terms, word, used)
			if next.term == nil {
				return nil
			}
			used[next.term] = true
		}
		if strings.HasSuffix(field, ",") {
			next.punctuation = ","
		}
		written.tokens = append(written.tokens, next)
	}
	for at := range found.terms {
		// FINISH marks the past, which English shows in its verb.
		if t := &found.terms[at]; !used[t] && !e.is(t.keywords[0], finish) {
			return nil
		}
	}
	if len(used) < 2 || !written.keepsSpellings(found) {
		return nil
	}
	written.tokens[len(written.tokens)-1].punctuation = "."
	if strings.HasSuffix(strings.TrimRight(sentence, `"'”’`), "?") {
		written.tokens[len(written.tokens)-1].punctuation = "?"
	}
	return &written
}

// termFor finds the term that can be a word. It prefers one that is not used yet.
func (e *english) termFor(terms []term, word string, used map[*term]bool) (found *term) {
	for at := range terms {
		t := &terms[at]
		says := slices.ContainsFunc(e.content(strings.Join(t.keywords, " ")), func(keyword string) bool {
			return slices.Contains(e.signedAlike(keyword), word)
		})
		if says && (found == nil || used[found] && !used[t]) {
			found = t
		}
	}
	return found
}

// keepsSpellings says that each spelled word stands in a phrase as it was resolved, whatever its case.
func (p phrase) keepsSpellings(found evidence) bool {
	return !slices.ContainsFunc(p.draft(found).Words, func(word Word) bool {
		at := slices.IndexFunc(found.terms, func(t term) bool { return t.item == word.Item })
		return at >= 0 && found.terms[at].spelled && !strings.EqualFold(word.Text, found.terms[at].keywords[0])
	})
}
