package english

import "slices"

// What the orders that English lacks cost, in nats.
const (
	topicFirstCost = 0.5
	verbLastCost   = 1.5
)

// A clause is one subject with its predicate, on the way from Auslan's order to English.
type clause struct {
	frame
	// The tokens that are not yet accounted for.
	tokens []token
	// The question word with what belongs to it, and the words for when.
	asks []token
	when options
	// The sign FINISH has made it past.
	finished bool
}

// clause writes all of some tokens as one clause. `yesNo` makes it a question even without a question word.
func (e *english) clause(tokens []token, yesNo bool) (all options) {
	c := clause{tokens: tokens, when: just()}
	e.takeTime(&c)
	e.takeQuestion(&c)
	e.takeTime(&c)
	if len(c.tokens) == 0 {
		return nil
	}
	c.inverted = yesNo || len(c.asks) > 0 || e.is(c.tokens[0].word, modal)
	for _, framed := range e.frames(c) {
		written := sequence(e.core(framed), c.when)
		if c.inverted {
			written = written.marked("?")
		}
		all = append(all, written...)
	}
	return all
}

// takeTime takes the words for a time from either end of a clause. They set its tense.
func (e *english) takeTime(c *clause) {
	const longest = 3
	for length := min(longest, len(c.tokens)-1); length > 0 && len(c.when[0].tokens) == 0; length-- {
		for _, from := range []int{0, len(c.tokens) - length} {
			tokens := c.tokens[from : from+length]
			when := e.time(tokens)
			if len(when) == 0 {
				continue
			}
			c.when, c.tokens = when, without(c.tokens, from, from+length)
			if e.mentions(pastTime, wordsIn(tokens)) {
				c.tense = pastTense
			} else if e.mentions(future, wordsIn(tokens)) || tokens[0].word == "in" {
				c.tense = futureTense
			}
			return
		}
	}
}

// time writes tokens that tell a time.
func (e *english) time(tokens []token) options {
	first, last := tokens[0].word, tokens[len(tokens)-1].word
	switch len(tokens) {
	case 1:
		switch {
		case e.is(first, timeAlone):
			return just(tokens...)
		case e.is(first, weekday):
			return just(link("on"), tokens[0])
		case e.is(first, partOfDay):
			return just(link("in"), link("the"), tokens[0])
		}
	case 2:
		if e.is(first, whichTime) && e.is(last, timeWord) && !e.is(last, timeAlone) ||
			(first == "tomorrow" || first == "yesterday") && (e.is(last, partOfDay) || last == "night") {
			return just(tokens...)
		}
		if isNumeral(first) && last == "o'clock" {
			return sequence(links("at"), just(tokens...))
		}
	case 3:
		if isNumeral(first) && e.is(e.singular(tokens[1].word), timeWord) && last == "ago" ||
			first == "in" && e.mentions(number, tokens[1].word) && e.is(e.singular(last), timeWord) {
			return just(tokens...)
		}
	}
	return nil
}

// takeQuestion takes a question word or phrase from the end of a clause, from its start, or from both.
func (e *english) takeQuestion(c *clause) {
	for _, length := range []int{2, 1} {
		for _, atEnd := range []bool{true, false} {
			from := 0
			if atEnd {
				from = len(c.tokens) - length
			}
			if len(c.tokens) <= length {
				continue
			}
			tokens := c.tokens[from : from+length]
			if e.isQuestion(tokens) && (len(c.asks) == 0 || wordsIn(c.asks) == wordsIn(tokens)) {
				c.asks, c.tokens = tokens, without(c.tokens, from, from+length)
			}
		}
	}
}

func (e *english) isQuestion(tokens []token) bool {
	phrases := []string{"how old", "how many", "how much", "how long", "what time"}
	return len(tokens) == 1 && e.is(tokens[0].word, question) || slices.Contains(phrases, wordsIn(tokens))
}

// frames takes the modal, the negation, FINISH and an adverb such as "always" out of a clause. FINISH can also be its
// verb, so there can be two results. There is none if a negation could belong to something other than the main verb.
func (e *english) frames(c clause) []clause {
	if at := slices.IndexFunc(c.tokens, func(t token) bool { return t.word == "not" || t.word == "never" }); at >= 0 && !e.negatesClause(c.tokens, at) {
		return nil
	}
	c.modal, c.tokens = e.take(c.tokens, modal)
	c.negation, c.tokens = e.take(c.tokens, verbNegation)
	at := slices.IndexFunc(c.tokens, func(t token) bool { return e.is(t.word, beforeVerb) })
	if at >= 0 && len(c.negation) == 0 && !e.isAdjectivePhrase(c.tokens[at:min(at+2, len(c.tokens))]) {
		c.adverb, c.tokens = e.take(c.tokens, beforeVerb)
	}
	if len(c.modal) > 0 && (c.tense == pastTense || len(c.negation) > 0 && e.mentions(negation, c.modal[0].word)) {
		return nil
	}
	marker, rest := e.take(c.tokens, finish)
	if len(marker) == 0 || len(c.modal) > 0 || c.tense == futureTense {
		return []clause{c}
	}
	asMarker := c
	asMarker.tokens, asMarker.tense, asMarker.finished = rest, pastTense, true
	if len(c.asks) == 0 {
		c.tense = pastTense
	}
	if slices.ContainsFunc(rest, func(t token) bool { return e.verb(t) != "" && !e.isNoun(t) }) {
		return []clause{asMarker}
	}
	return []clause{asMarker, c}
}

// take removes the first token of a class, and any copy of it that ends the clause.
func (e *english) take(tokens []token, name class) (taken, rest []token) {
	at := slices.IndexFunc(tokens, func(t token) bool { return e.is(t.word, name) })
	if at < 0 {
		return nil, tokens
	}
	rest = without(tokens, at, at+1)
	if last := len(rest) - 1; last >= 0 && rest[last].word == tokens[at].word {
		rest = rest[:last]
	}
	return tokens[at : at+1], rest
}

// negatesClause reports whether a negation is last, before the predicate, or between a verb and its object.
// In HAPPY NOT SAD and TRY NOT CRY it belongs to what follows, and in NOT ME GO to the subject.
func (e *english) negatesClause(tokens []token, at int) bool {
	if at == 0 {
		return false
	}
	predicates := func(t token) bool { return (e.verb(t) != "" || e.isAdjective(t)) && !e.isNoun(t) }
	if at == len(tokens)-1 || !slices.ContainsFunc(tokens[:at], predicates) {
		return true
	}
	return e.verb(tokens[at-1]) != "" && !slices.ContainsFunc(tokens[at+1:], func(t token) bool { return e.verb(t) != "" })
}

// core writes a clause that has lost its frame: the question word, the subject and the predicate.
func (e *english) core(c clause) options {
	asks := just(c.asks...)
	switch wordsIn(c.asks) {
	case "":
		return e.orders(c)
	case "what", "who":
		return slices.Concat(sequence(asks, e.subjectFirst(c, gap{asked: true})), e.askedSubject(c), e.askedOfNoun(c), e.askedWithNoun(c))
	case "which", "how many", "how much":
		return slices.Concat(e.askedWithNoun(c), e.askedOfNoun(c))
	case "how old":
		return e.askedOfNoun(c)
	}
	return slices.Concat(sequence(asks, e.orders(c)), e.askedOfNoun(c))
}

// orders writes a clause whose object is after its verb, first, or between its subject and its verb. Only a thing can
// be out of place: with two people, nothing but their order says who does what to whom.
func (e *english) orders(c clause) options {
	if len(c.tokens) == 1 && e.is(c.tokens[0].word, weather) {
		return e.withVerb(c.frame, noun{options: links("it")}, c.tokens[0], c.tokens[0].word)
	}
	all := slices.Concat(e.subjectFirst(c, gap{}), e.subjectLast(c))
	for from := range c.tokens {
		for to := from + 1; to < len(c.tokens); to++ {
			moved := c
			moved.tokens = without(c.tokens, from, to)
			object := e.noun(c.tokens[from:to], asObject)
			switch {
			case !object.found() || object.alive:
			case from == 0:
				all = append(all, e.subjectFirst(moved, gap{tokens: c.tokens[:to]}).costing(topicFirstCost)...)
			case from == 1 && e.noun(c.tokens[:1], asSubject).isPronoun():
				all = append(all, e.subjectFirst(moved, gap{tokens: c.tokens[from:to]}).costing(verbLastCost)...)
			}
		}
	}
	return all
}

// subjectLast writes the likes of COFFEE WANT I. A thing cannot want or like, so the pronoun can only be the subject.
func (e *english) subjectLast(c clause) options {
	verb := len(c.tokens) - 2
	if verb < 1 || !e.is(c.tokens[verb].word, state, liking) || e.is(c.tokens[verb].word, event) {
		return nil
	}
	object, subject := e.noun(c.tokens[:verb], asObject), e.noun(c.tokens[verb+1:], asSubject)
	if !object.found() || object.alive || object.name || object.isPoint() || !subject.isPronoun() {
		return nil
	}
	return e.predicate(c, subject, c.tokens[verb:verb+1], gap{tokens: c.tokens[:verb]}).costing(verbLastCost)
}

func (e *english) subjectFirst(c clause, g gap) (all options) {
	for at := 1; at < len(c.tokens); at++ {
		subject := e.noun(c.tokens[:at], asSubject)
		if subject.found() && (subject.alive || !g.open()) {
			all = append(all, e.predicate(c, subject, c.tokens[at:], g)...)
		}
	}
	return all
}

func (e *english) predicate(c clause, subject noun, tokens []token, g gap) (all options) {
	verb := e.verb(tokens[0])
	if verb != "" && (subject.alive || e.is(verb, event)) {
		rest := e.complements(verbPhrase{verb: verb, subject: subject, rest: tokens[1:], gap: g})
		all = sequence(e.withVerb(c.frame, subject, tokens[0], verb), rest)
	}
	// A modal or FINISH with no verb most likely belongs to one that was missed.
	describes := len(c.asks) == 0 || c.asks[0].word == "why" || c.asks[0].word == "who"
	if describes && !g.open() && !c.finished && (len(c.modal) == 0 || e.isAdjectivePhrase(tokens) && c.modal[0].word != "can") {
		all = append(all, sequence(c.withBe(subject), e.description(subject, tokens))...)
	}
	return all
}

// askedSubject writes the likes of WHO WANT COFFEE.
func (e *english) askedSubject(c clause) options {
	if c.asks[0].word != "who" || len(c.tokens) == 0 {
		return nil
	}
	// In LOVE YOU WHO, the one who loves may have been missed.
	signedLast := c.asks[0].term.item > c.tokens[0].term.item
	if signedLast && slices.ContainsFunc(c.tokens, func(t token) bool { return e.noun([]token{t}, asObject).alive }) {
		return nil
	}
	c.inverted = false
	return e.predicate(c, noun{options: just(c.asks...), alive: true}, c.tokens, gap{})
}

// askedOfNoun writes a question with no verb but "is", such as YOUR NAME WHAT.
func (e *english) askedOfNoun(c clause) options {
	subject := e.noun(c.tokens, asSubject)
	var makesSense bool
	switch wordsIn(c.asks) {
	case "how old", "how":
		makesSense = subject.alive || subject.owner != pronoun{}
	case "who":
		makesSense = subject.alive || subject.isPoint()
	case "where":
		// YOU WHERE has more likely lost its verb.
		makesSense = !subject.isPronoun()
	case "what", "when", "what time", "how much":
		makesSense = !subject.alive
	}
	if !makesSense || c.finished || len(c.modal)+len(c.negation) > 0 {
		return nil
	}
	return sequence(just(c.asks...), c.withBe(subject))
}

// askedWithNoun writes the likes of YOU HAVE CHILDREN HOW-MANY, whose noun is first or last.
func (e *english) askedWithNoun(c clause) (all options) {
	if len(c.tokens) < 3 || c.asks[0].word == "who" {
		return nil
	}
	for _, at := range []int{0, len(c.tokens) - 1} {
		asked, rest := c.tokens[at], c
		if !e.isNoun(asked) {
			continue
		}
		if wordsIn(c.asks) == "how many" {
			asked = e.pluralOf(asked)
		}
		rest.tokens = without(c.tokens, at, at+1)
		all = append(all, sequence(just(c.asks...), just(asked), e.subjectFirst(rest, gap{asked: true}))...)
	}
	return all
}
