package english

import (
	"regexp"
	"slices"
)

// What the less usual shapes of a noun phrase cost, in nats.
const (
	modifierAfterCost = 0.5
	compoundCost      = 1
	// A point to a person stands for "my" or "your".
	pointAsOwnerCost = 1.5
	// "The" says that the thing is known, and nothing signed says so.
	definiteCost = 1
)

// A use is the part that a noun phrase has in its clause, which decides its article.
type use int

const (
	asSubject use = iota
	asObject
	// The object of a verb such as "like", which speaks of things in general.
	asKind
	asPlace
	// What the subject is, as in "a teacher".
	asRole
)

// A noun is a noun phrase. It has no options if its tokens make none.
type noun struct {
	options options
	// Its last noun, as it was read.
	head string
	// The pronoun that it is, and the one that it belongs to.
	pronoun, owner pronoun
	plural         bool
	name           bool
	// It is, or may be, a person or an animal.
	alive bool
	place bool
}

func (n noun) found() bool { return len(n.options) > 0 }

func (n noun) isPronoun() bool { return n.pronoun != pronoun{} }

func (n noun) isPoint() bool { return isPoint(n.head) }

// isPoint reports whether a word stands for a thing that is pointed at.
func isPoint(word string) bool { return word == "it" || word == "this" || word == "that" }

// noun reads all of some tokens as one noun phrase.
func (e *english) noun(tokens []token, as use) noun {
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.word == "and" }); at >= 0 {
		first, second := e.noun(tokens[:at], as), e.noun(tokens[at+1:], as)
		return noun{
			options: sequence(first.options, just(tokens[at]), second.options),
			plural:  true, alive: first.alive || second.alive, place: first.place && second.place,
		}
	}
	if len(tokens) == 1 {
		if n := e.pronounOrName(tokens[0], as); n.found() {
			return n
		}
	}
	return e.commonNoun(tokens, as)
}

func (e *english) pronounOrName(t token, as use) noun {
	if person, personal := e.personal(t); personal {
		text := person.object
		if as == asSubject {
			text = person.subject
		}
		third := person.subject == "he" || person.subject == "she"
		return noun{options: just(t.as(text)), pronoun: person, plural: !third && person.subject != "I", alive: true}
	}
	if isPoint(t.word) {
		return noun{options: just(t), head: t.word}
	}
	if e.isName(t) {
		// Many a surname is a suburb too, so only a sign or a well-known place is surely no person.
		const wellKnownZipf = 4
		listed := e.entries[t.word]
		thing := !t.term.spelled && (listed.place || !listed.givenName) || listed.place && !listed.givenName && listed.zipf >= wellKnownZipf
		return noun{options: just(t), head: t.word, name: true, alive: !thing, place: listed.place || !listed.givenName}
	}
	return noun{}
}

// modifiers are the words of a noun phrase beside its nouns.
type modifiers struct {
	determiner, count, adjectives []token
	owner                         pronoun
	cost                          float64
}

// commonNoun reads a noun with its modifiers, which Auslan can put on either side of it.
func (e *english) commonNoun(tokens []token, as use) noun {
	var m modifiers
	if len(tokens) > 1 && as == asSubject {
		last := tokens[len(tokens)-1].word
		if person, personal := e.personal(tokens[0]); personal && e.is(e.singular(last), parent, relative, attribute) {
			m = modifiers{determiner: []token{tokens[0].as(person.possessive)}, owner: person, cost: pointAsOwnerCost}
			tokens = tokens[1:]
		}
	}
	tokens = e.takeModifiers(&m, tokens, true)
	length := 0
	for length < min(2, len(tokens)) && e.isNoun(tokens[length]) {
		length++
	}
	if length == 0 || len(e.takeModifiers(&m, tokens[length:], false)) > 0 || as == asRole && len(tokens) > length {
		return noun{}
	}
	if len(tokens) > length {
		m.cost += modifierAfterCost
	}
	nouns := slices.Clone(tokens[:length])
	head := &nouns[length-1]
	switch {
	case length == 1 || nouns[0].term == head.term:
	case e.isAlive(nouns[0].word) && e.is(head.word, attribute):
		nouns[0].text += "'s"
	default:
		head.bond = compoundBond
		m.cost += compoundCost
	}
	n := noun{head: head.word, owner: m.owner, alive: e.isAlive(head.word), place: e.is(e.singular(head.word), place)}
	n.plural = e.singular(head.word) != head.word || e.is(head.word, alwaysPlural)
	if !n.plural && e.makesPlural(m, head.word) {
		*head, n.plural = e.pluralOf(*head), true
	}
	rest := slices.Concat(m.count, m.adjectives, nouns)
	if len(m.determiner)+len(m.count) > 0 {
		n.options = just(slices.Concat(m.determiner, rest)...)
	} else {
		n.options = e.withArticle(rest, n.plural, as)
	}
	n.options = n.options.costing(m.cost)
	return n
}

// takeModifiers moves leading tokens into m, and returns the rest. `before` says that the noun is still to come.
func (e *english) takeModifiers(m *modifiers, tokens []token, before bool) []token {
	for len(tokens) > 0 {
		t, length := tokens[0], 1
		owner, possessive := e.possessive(t)
		switch {
		case possessive && m.determiner == nil:
			m.determiner, m.owner = []token{t.as(owner.possessive)}, owner
		case before && e.is(t.word, determiner) && m.determiner == nil:
			m.determiner = tokens[:1]
		case m.count == nil && (isNumeral(t.word) || e.is(t.word, quantifier) && (before || t.word != "no")):
			m.count = tokens[:1]
		case len(tokens) > 1 && e.isAdjectivePhrase(tokens[:2]):
			length = 2
			m.adjectives = append(m.adjectives, tokens[:2]...)
		case e.isAdjective(t) && (!before || len(tokens) > 1):
			m.adjectives = append(m.adjectives, t)
		default:
			return tokens
		}
		tokens = tokens[length:]
	}
	return nil
}

// isAdjectivePhrase reports whether tokens are an adjective, with or without a word such as "very" before it.
func (e *english) isAdjectivePhrase(tokens []token) bool {
	if len(tokens) == 2 && e.is(tokens[0].word, degree) {
		tokens = tokens[1:]
	}
	return len(tokens) == 1 && e.isAdjective(tokens[0])
}

func (e *english) makesPlural(m modifiers, head string) bool {
	return slices.ContainsFunc(slices.Concat(m.determiner, m.count), func(t token) bool {
		return isNumeral(t.word) && t.word != "1" || e.is(t.word, counts) || e.is(t.word, quantifier) && !e.is(head, mass, noArticle)
	})
}

func (e *english) pluralOf(t token) token {
	if form := e.form(t.word, plural); form != "" && t.word != "fish" {
		return t.as(form)
	}
	return t
}

// withArticle offers the articles that a noun and its adjectives can take in a use.
func (e *english) withArticle(tokens []token, isPlural bool, as use) options {
	last := len(tokens) - 1
	head, bare := tokens[last], just(tokens...)
	uncounted := isPlural || e.is(head.word, mass) || e.form(head.word, plural) == ""
	definite := sequence(links("the"), bare)
	indefinite := sequence(links(indefiniteArticle(tokens[0].text)), bare)
	switch {
	case last == 0 && e.is(head.word, parent) && as != asRole:
		return just(head.as(title(head.text)))
	case last == 0 && e.is(head.word, noArticle):
		return bare
	case as == asSubject && uncounted:
		return slices.Concat(definite, bare)
	case as == asSubject || as == asPlace:
		return definite
	case uncounted && as == asObject:
		return slices.Concat(bare, definite.costing(definiteCost))
	case uncounted:
		return bare
	case as == asKind:
		general := just(append(slices.Clone(tokens[:last]), e.pluralOf(head))...)
		return slices.Concat(general, definite.costing(definiteCost))
	case as == asRole:
		return indefinite
	}
	return slices.Concat(indefinite, definite)
}

// indefiniteArticle goes by the sound that a word begins with.
func indefiniteArticle(word string) string {
	if vowelSound.MatchString(word) && !consonantSound.MatchString(word) {
		return "an"
	}
	return "a"
}

var (
	vowelSound     = regexp.MustCompile(`(?i)^([aeiou]|hour|honest|honour)`)
	consonantSound = regexp.MustCompile(`(?i)^(eu|one|u[bcfkrst][aeiou]|uni[cfoqtv])`)
)
