package english

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is a list of words in grammar.json.
type class string

// Function words, and words for times.
const (
	negation     class = "negation"
	verbNegation class = "verb negation"
	number       class = "number"
	question     class = "question"
	modal        class = "modal"
	finish       class = "finish"
	// The modals that tell someone what to do.
	advice class = "advice"
	// Adverbs such as "always", which stand between the subject and the verb.
	beforeVerb  class = "before verb"
	adverb      class = "adverb"
	location    class = "location"
	degree      class = "degree"
	determiner  class = "determiner"
	quantifier  class = "quantifier"
	counts      class = "counts"
	preposition class = "preposition"
	conjunction class = "conjunction"
	greeting    class = "greeting"
	// Pronouns and the like, which the table of forms lacks.
	closed    class = "closed"
	timeWord  class = "time"
	timeAlone class = "time alone"
	whichTime class = "which time"
	weekday   class = "weekday"
	partOfDay class = "part of day"
	pastTime  class = "past"
	future    class = "future"
)

// Kinds of noun.
const (
	// What a person can be said to be, such as a teacher.
	role     class = "role"
	parent   class = "parent"
	relative class = "relative"
	// Other people, bodies of people, and animals.
	being        class = "being"
	alwaysPlural class = "plural"
	place        class = "place"
	noArticle    class = "no article"
	mass         class = "mass"
	// What a person has one of, such as a name.
	attribute class = "attribute"
	weather   class = "weather"
)

// Kinds of verb.
const (
	// What a thing can do. Any other verb needs a person or an animal as its subject.
	event          class = "event"
	intransitive   class = "intransitive"
	objectOptional class = "object optional"
	motion         class = "motion"
	dwelling       class = "dwelling"
	liking         class = "liking"
	// These take no progressive form.
	state          class = "state"
	takesTo        class = "takes to"
	takesIng       class = "takes ing"
	takesPersonTo  class = "takes person to"
	takesTwo       class = "takes two"
	takesAdjective class = "takes adjective"
	// A whole clause can follow these.
	reports class = "reports"
)

// Corrections to the parts of speech that the tables give.
const (
	alsoAdjective class = "adjective"
	alsoVerb      class = "also a verb"
	notVerb       class = "not a verb"
	notNoun       class = "not a noun"
)

// The table makes a verb of nearly every noun: "to school", "to water". A noun counts as a verb only if its forms
// in -ed and -ing are used this often, as a share of its own uses. Chosen on the training signs' labels.
const minVerbShare = 0.14

// is reports whether a word in lower case is in any of some classes.
func (e *english) is(word string, names ...class) bool {
	return slices.ContainsFunc(names, func(name class) bool { return slices.Contains(e.classes[name], word) })
}

// isFunction reports whether a word has a part in the grammar, and so is no noun, verb or adjective.
func (e *english) isFunction(word string) bool {
	return word == "please" || isNumeral(word) || e.is(word, closed, negation, verbNegation, number, question, modal,
		determiner, quantifier, preposition, conjunction, beforeVerb, degree, timeAlone)
}

func isNumeral(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }

// verb gives the plain form of a token that can be a verb, or nothing.
func (e *english) verb(t token) string {
	word := t.word
	switch {
	case e.isName(t) || e.isFunction(word) || e.is(word, notVerb) || word == "be":
		return ""
	case word == "finished":
		return "finish"
	case e.form(word, present) == "" && e.form(word, plural) == "" && e.form(word, adjective) == "":
		return e.verbs[word]
	case e.form(word, present) == "":
		return ""
	case e.form(word, plural) == "" || e.is(word, alsoVerb):
		return word
	}
	uses := func(text string) float64 { return math.Exp(e.frequency(text)) }
	if uses(e.form(word, past))+uses(e.form(word, progressive)) < minVerbShare*uses(word) {
		return ""
	}
	return word
}

func (e *english) isNoun(t token) bool {
	word := t.word
	if e.isName(t) || e.isFunction(word) || e.is(word, notNoun, greeting) {
		return false
	}
	if e.is(word, mass, being, role, place, noArticle) {
		return true
	}
	if e.isAdjective(t) || e.is(word, adverb) || strings.HasSuffix(word, "ly") && !e.is(word, relative) {
		return false
	}
	// A word with no forms at all is a noun such as "music", or one that the table lacks.
	formless := len(e.forms(word)) == 1 && e.verbs[word] == "" && (t.term.spelled || e.lines[word] != "")
	return e.form(word, plural) != "" || e.singulars[word] != "" || formless
}

func (e *english) isAdjective(t token) bool {
	word := t.word
	if e.is(word, alsoAdjective) {
		return true
	}
	if e.form(word, adjective) == "" || e.isFunction(word) || e.isName(t) || e.is(word, location) {
		return false
	}
	// The table calls "house" and "like" adjectives too. A true one that is also a noun or a verb has a superlative.
	stem := strings.TrimRight(word, "ey")
	superlatives := []string{stem + "est", stem + "iest", word + word[len(word)-1:] + "est"}
	return len(e.forms(word)) == 1 ||
		slices.ContainsFunc(superlatives, func(form string) bool { return e.form(form, plural) == "" && e.entries[form].zipf >= unlistedZipf })
}

// isName reports whether a token names a person, a place or a language. Its capital can come late, as in eBay.
func (e *english) isName(t token) bool {
	return strings.ContainsFunc(t.text, unicode.IsUpper) && t.word != "i" && !e.is(t.word, weekday) && (t.term.spelled || e.form(t.word, adjective) == "" || t.word == "english")
}

// capitalised gives a sign's word the capital that a name has.
func (e *english) capitalised(word string) string {
	if word == "i" {
		return "I"
	}
	if name, _, listed := strings.Cut(e.lines[word], "\t"); listed {
		return name
	}
	if listed := e.entries[word]; listed.place && startsUpper(listed.text) && !e.isFunction(word) {
		return listed.text
	}
	return word
}

func startsUpper(text string) bool {
	letter, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(letter)
}

// personal gives the pronoun that a token is, as in "I" or "me" but not "my".
func (e *english) personal(t token) (pronoun, bool) {
	p, found := e.pronouns[t.word]
	return p, found && (t.word == strings.ToLower(p.subject) || t.word == p.object)
}

// possessive gives the pronoun that a token is, as in "my" or "mine".
func (e *english) possessive(t token) (pronoun, bool) {
	p, found := e.pronouns[t.word]
	_, personal := e.personal(t)
	return p, found && (!personal || t.word == p.possessive)
}

// singular is the noun behind a plural, or the word itself.
func (e *english) singular(word string) string {
	if noun := e.singulars[word]; noun != "" && e.form(word, plural) == "" && !e.is(word, mass) {
		return noun
	}
	return word
}

// isAlive reports whether a noun is a person or an animal.
func (e *english) isAlive(word string) bool {
	return e.is(word, being) || e.is(e.singular(word), role, parent, relative, being)
}

// inCase gives a pronoun the form that it has after some words which were not parsed: "me" after a preposition or
// a verb, and otherwise "I". A first word that can be a noun is taken for one. Any other word stays as it is.
func (e *english) inCase(word string, before []string) string {
	person, personal := e.personal(token{word: strings.ToLower(word)})
	if !personal || word == person.possessive {
		return word
	}
	if len(before) > 0 {
		previous := e.token(strings.ToLower(strings.TrimSpace(before[len(before)-1])), &term{})
		if e.is(previous.word, preposition) || e.verb(previous) != "" && (len(before) > 1 || !e.isNoun(previous)) {
			return person.object
		}
	}
	return person.subject
}
