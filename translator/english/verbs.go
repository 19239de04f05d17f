package english

import "slices"

type tense int

const (
	presentTense tense = iota
	pastTense
	futureTense
)

// A frame is what a clause's signs say about its main verb, wherever they stood.
type frame struct {
	// Each holds one token or none.
	modal, negation, adverb []token
	tense                   tense
	// The auxiliary comes before the subject, as in a question.
	inverted bool
}

// withVerb writes a subject and a token as a verb, in the simple form and, where English has one, in the progressive.
func (e *english) withVerb(f frame, subject noun, t token, verb string) options {
	if len(f.modal) > 0 || f.tense == futureTense {
		return f.arrange(subject, f.modalOrWill(), t.as(verb))
	}
	var all options
	if f.tense == presentTense && len(f.adverb) == 0 && wordsIn(f.negation) != "never" && !e.is(verb, state, liking) {
		all = f.arrange(subject, []token{link(f.be(subject))}, t.as(e.form(verb, progressive)))
	}
	third := !subject.plural && subject.pronoun.subject != "I"
	do, form := "do", verb
	switch {
	case f.tense == pastTense:
		do, form = "did", e.form(verb, past)
	case third:
		do, form = "does", e.form(verb, present)
	}
	switch negated := wordsIn(f.negation); {
	case negated == "don't":
		contracted := f.negation[0].as(do + "n't")
		f.negation = nil
		return f.arrange(subject, []token{contracted}, t.as(verb))
	case negated == "not" || f.inverted:
		return append(f.arrange(subject, []token{link(do)}, t.as(verb)), all...)
	}
	return append(f.arrange(subject, nil, t.as(form)), all...)
}

// withBe writes a subject and the form of "be" that it takes.
func (f frame) withBe(subject noun) options {
	if len(f.modal) > 0 || f.tense == futureTense {
		return f.arrange(subject, f.modalOrWill(), link("be"))
	}
	return f.arrange(subject, []token{link(f.be(subject))})
}

func (f frame) modalOrWill() []token {
	if len(f.modal) > 0 {
		return f.modal
	}
	return []token{link("will")}
}

func (f frame) be(subject noun) string {
	switch {
	case f.tense == pastTense && subject.plural:
		return "were"
	case f.tense == pastTense:
		return "was"
	case subject.plural:
		return "are"
	case subject.pronoun.subject == "I":
		return "am"
	}
	return "is"
}

// arrange puts a subject, an auxiliary, a negation and a verb in English order.
func (f frame) arrange(subject noun, auxiliary []token, verb ...token) options {
	negation := f.negation
	if wordsIn(negation) == "don't" {
		negation = []token{negation[0].as("not")}
	}
	rest := just(slices.Concat(negation, f.adverb, verb)...)
	if f.inverted {
		return sequence(just(auxiliary...), subject.options, rest)
	}
	return sequence(subject.options, just(auxiliary...), rest)
}
