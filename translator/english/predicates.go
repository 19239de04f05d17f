package english

import "slices"

// What the less usual shapes of a predicate cost, in nats.
const (
	// A place is named with no sign for "at".
	barePlaceCost = 1
	// A verb that can have an object has none.
	noObjectCost = 2
	// A last word that could be a noun is more likely the object than a second verb.
	nounAsVerbCost = 1.5
)

// A gap is an object that is not in its place after the verb.
type gap struct {
	tokens []token
	// It is a question word, which the sentence has at its front.
	asked bool
}

func (g gap) open() bool { return g.asked || len(g.tokens) > 0 }

// A verbPhrase is a verb with all that it governs.
type verbPhrase struct {
	// The verb's plain form.
	verb    string
	subject noun
	// The tokens after the verb.
	rest []token
	gap  gap
}

// complements are the ways to write what follows a verb: what it governs, and then where and how.
func (e *english) complements(v verbPhrase) options {
	var all options
	for at := len(v.rest); at >= 0; at-- {
		if adjuncts := e.adjuncts(v.rest[at:], at > 0 || v.gap.open()); len(adjuncts) > 0 {
			core := v
			core.rest = v.rest[:at]
			all = append(all, sequence(e.governed(core), adjuncts)...)
		}
	}
	return all
}

// governed writes a verb's objects, or the verb that follows it.
func (e *english) governed(v verbPhrase) options {
	switch {
	case len(v.rest) > 0 && v.gap.open():
		return e.secondVerb(v)
	case len(v.rest) > 0:
		all := slices.Concat(e.object(v, v.rest), e.twoObjects(v), e.secondVerb(v))
		if e.is(v.verb, takesAdjective) && e.isAdjectivePhrase(v.rest) {
			all = append(all, just(v.rest...)...)
		}
		return all
	case len(v.gap.tokens) > 0:
		return e.object(v, v.gap.tokens)
	case v.gap.asked && e.prepositions[v.verb] != "" && v.verb != "think":
		return links(e.prepositions[v.verb])
	case v.gap.asked && (v.verb == "think" || !e.is(v.verb, intransitive, motion)):
		return just()
	case !v.gap.asked && e.is(v.verb, intransitive):
		return just()
	case !v.gap.asked && e.is(v.verb, objectOptional):
		return just().costing(noObjectCost)
	}
	return nil
}

func (e *english) object(v verbPhrase, tokens []token) options {
	if len(tokens) == 1 && tokens[0].word == "home" && e.is(v.verb, motion, dwelling) {
		if v.verb == "stay" || v.verb == "arrive" || e.is(v.verb, motion) {
			return just(tokens...)
		}
		return sequence(links("at"), just(tokens...))
	}
	if where := e.noun(tokens, asPlace); where.place {
		if e.is(v.verb, motion) {
			return sequence(links("to"), where.options)
		}
		if e.is(v.verb, dwelling) && !where.name {
			return e.at(tokens)
		}
		if e.is(v.verb, dwelling) && e.entries[where.head].place && (!where.alive || e.is(v.verb, intransitive)) {
			return sequence(links("in"), where.options)
		}
	}
	as := asObject
	if e.is(v.verb, liking) {
		as = asKind
	}
	object := e.noun(tokens, as)
	if e.is(v.verb, state, liking) {
		object.options = object.options.bonded(looseBond)
	} else {
		object.options = object.options.bonded(closeBond)
	}
	switch {
	case object.isPronoun() && object.pronoun == v.subject.pronoun:
		return nil
	case e.prepositions[v.verb] != "":
		return sequence(links(e.prepositions[v.verb]), object.options)
	case e.is(v.verb, intransitive):
		return nil
	}
	return object.options
}

// at writes a place with the preposition that says that something is there.
func (e *english) at(tokens []token) options {
	where := e.noun(tokens, asPlace)
	switch {
	case where.name && e.entries[where.head].place && !where.alive:
		return sequence(links("in"), where.options)
	case where.place && !where.name:
		return sequence(links("at", "in"), where.options)
	}
	return nil
}

// twoObjects writes the likes of GIVE ME BOOK.
func (e *english) twoObjects(v verbPhrase) (all options) {
	for at := 1; at < len(v.rest) && e.is(v.verb, takesTwo); at++ {
		receiver, thing := e.noun(v.rest[:at], asObject), e.noun(v.rest[at:], asObject)
		if receiver.alive && !thing.alive {
			all = append(all, sequence(e.object(v, v.rest[:at]), thing.options)...)
		}
	}
	return all
}

// secondVerb writes the likes of WANT GO, ENJOY SWIM and WANT YOU HELP.
func (e *english) secondVerb(v verbPhrase) (all options) {
	for at, t := range v.rest {
		second := verbPhrase{verb: e.verb(t), subject: v.subject, rest: v.rest[at+1:], gap: v.gap}
		var lead options
		switch {
		case second.verb == "":
			continue
		case at == 0 && e.is(v.verb, takesTo):
			lead = just(link("to"), t.as(second.verb))
		case at == 0 && (e.is(v.verb, takesIng) || v.verb == "go" && e.is(second.verb, intransitive) && !e.isNoun(t)):
			lead = just(t.as(e.form(second.verb, progressive)))
		case at > 0 && e.is(v.verb, takesPersonTo):
			second.subject = e.noun(v.rest[:at], asObject)
			if second.subject.alive {
				lead = sequence(e.object(v, v.rest[:at]), just(link("to"), t.as(second.verb)))
			}
		}
		if e.isNoun(t) && len(second.rest) == 0 && !v.gap.open() {
			lead = lead.costing(nounAsVerbCost)
		}
		if len(lead) > 0 {
			all = append(all, sequence(lead, e.complements(second))...)
		}
	}
	return all
}

// adjuncts writes adverbs, and phrases that begin with a preposition. After an object, a place needs none.
func (e *english) adjuncts(tokens []token, afterObject bool) (all options) {
	if len(tokens) == 0 {
		return just()
	}
	for length := 1; length <= len(tokens); length++ {
		first := e.adjunct(tokens[:length], afterObject)
		if len(first) > 0 {
			all = append(all, sequence(first, e.adjuncts(tokens[length:], false))...)
		}
	}
	return all
}

func (e *english) adjunct(tokens []token, afterObject bool) options {
	last := tokens[len(tokens)-1]
	switch {
	case last.word == "home" && len(tokens) == 1:
		if afterObject {
			return sequence(links("at", ""), just(last))
		}
		return nil
	case e.is(last.word, adverb) && (len(tokens) == 1 || len(tokens) == 2 && e.is(tokens[0].word, degree)):
		return just(tokens...)
	case e.is(tokens[0].word, preposition):
		as := asObject
		if e.noun(tokens[1:], asPlace).place {
			as = asPlace
		}
		return sequence(just(tokens[0]), e.noun(tokens[1:], as).options)
	case afterObject:
		return e.at(tokens).costing(barePlaceCost)
	}
	return nil
}

// description writes what follows "is", which Auslan does not sign. A missed verb must not turn I WANT COFFEE into
// "I am coffee", so a noun is taken only where it is a role, someone's relative or thing, or a name.
func (e *english) description(subject noun, tokens []token) (all options) {
	if len(tokens) == 0 {
		return nil
	}
	if len(tokens) == 2 && e.is(tokens[1].word, degree) {
		tokens = []token{tokens[1], tokens[0]}
	}
	least := closeBond
	if subject.alive || subject.isPoint() {
		least = looseBond
	}
	for at := 1; at <= min(2, len(tokens)); at++ {
		if e.isAdjectivePhrase(tokens[:at]) {
			all = append(all, sequence(just(tokens[:at]...).bonded(least), e.adjuncts(tokens[at:], false))...)
		}
	}
	first, what := tokens[0], e.noun(tokens, asRole)
	switch {
	case len(tokens) == 1 && e.is(first.word, location):
		return just(first)
	case slices.Contains([]string{"in", "at", "on", "from", "near", "under"}, first.word):
		return e.adjunct(tokens, false)
	case isNumeral(first.word) && subject.alive:
		return age(tokens)
	case e.is(subject.head, attribute) && len(tokens) == 1 && (what.name || isNumeral(first.word)):
		return just(first)
	case e.canBe(subject, what):
		return append(all, what.options...)
	}
	return all
}

// canBe reports whether two nouns are likelier to be one and the same than to have lost a verb between them.
func (e *english) canBe(subject, what noun) bool {
	if what.owner == (pronoun{}) {
		agrees := subject.plural == what.plural || subject.pronoun.subject == "you"
		return subject.alive && agrees && e.is(what.head, role)
	}
	if subject.isPronoun() {
		return what.head == "friend" && what.owner != subject.pronoun
	}
	return subject.isPoint() || subject.name && e.is(what.head, role, parent, relative)
}

// age writes the likes of "25 years old".
func age(tokens []token) options {
	switch wordsIn(tokens[1:]) {
	case "years old", "year old":
		return just(tokens[0], tokens[1].as("years"), tokens[2])
	case "old":
		return just(tokens[0], link("years"), tokens[1])
	}
	return nil
}
