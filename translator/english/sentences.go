package english

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// Of the sentences that the rules allow, the language model reads so many, and none this far behind the cheapest.
	maxSentences  = 8
	maxCostBehind = 4
	// So many signs of one sentence may take another keyword than their usual one.
	maxOtherKeywords = 2
	// What it costs, in nats, to take one run of signs for two clauses with nothing to join them.
	twoClausesCost = 2
)

// sentences lists the sentences that all of the terms can make, the most usual first.
func (e *english) sentences(found evidence, input Input) options {
	signed := slices.ContainsFunc(found.terms, func(t term) bool { return !t.spelled })
	if len(found.terms) < 2 || !signed {
		return nil
	}
	var all options
	for _, choice := range keywordChoices(found.terms) {
		if len(all) > 0 && choice.cost > all[0].cost+maxCostBehind {
			break
		}
		written := e.sentence(e.tokens(found.terms, choice.keywords), input.Question).costing(choice.cost)
		all = append(all, slices.DeleteFunc(written, phrase.changesSpelling)...).cheapest(maxOptions)
	}
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(p phrase) bool {
		repeated := seen[p.String()]
		seen[p.String()] = true
		return repeated
	})
	for len(all) > 0 && all[len(all)-1].cost > all[0].cost+maxCostBehind {
		all = all[:len(all)-1]
	}
	return all.cheapest(maxSentences)
}

func (p phrase) changesSpelling() bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool {
		return t.term != nil && t.term.spelled && t.text != t.term.keywords[0]
	})
}

// A keywordChoice gives some terms, by their index, another keyword than their usual one.
type keywordChoice struct {
	keywords map[int]int
	cost     float64
}

// keywordChoices lists the cheapest choices, in order.
func keywordChoices(terms []term) []keywordChoice {
	const limit = 200
	choices := []keywordChoice{{keywords: map[int]int{}}}
	for at, t := range terms {
		for _, earlier := range choices {
			for rank := 1; rank < len(t.keywords) && len(earlier.keywords) < maxOtherKeywords; rank++ {
				keywords := maps.Clone(earlier.keywords)
				keywords[at] = rank
				choices = append(choices, keywordChoice{keywords, earlier.cost + costOfKeyword(rank)})
			}
		}
		slices.SortStableFunc(choices, func(a, b keywordChoice) int { return cmp.Compare(a.cost, b.cost) })
		choices = choices[:min(len(choices), limit)]
	}
	return choices
}

// sentence writes tokens as clauses, with any greeting before them and any "please" or "thank you" around them.
func (e *english) sentence(tokens []token, brows bool) options {
	before := e.courtesy(tokens, false)
	tokens = tokens[len(before):]
	after := e.courtesy(tokens, true)
	tokens = tokens[:len(tokens)-len(after)]
	polite := wordsIn(before) == "please" || wordsIn(after) == "please"

	body := e.askedOrTold(tokens, brows || polite && slices.ContainsFunc(tokens, func(t token) bool { return t.word == "can" }))
	lead := just(before...).marked(",")
	if polite && len(body) == 0 {
		body = e.request(tokens)
		if wordsIn(before) == "please" {
			lead = just(before...)
		}
	}
	var all options
	for _, p := range body {
		mark := cmp.Or(p.tokens[len(p.tokens)-1].punctuation, ".")
		written := options{p}
		if len(after) > 0 {
			written = sequence(written.marked(","), just(after...))
		}
		all = append(all, sequence(lead, written).marked(mark)...)
	}
	return all
}

// askedOrTold decides whether tokens ask for a yes or a no. Brows are a weak sign of that, so the subject counts too.
// Of the short sentences in Auslan-Daily's training subtitles, 1 in 849 about "I" with no modal is such a question,
// and 161 in 442 about "you" are.
func (e *english) askedOrTold(tokens []token, yesNo bool) options {
	told := e.clauses(tokens, false)
	about := func(subject string) func(phrase) bool {
		return func(p phrase) bool { return !p.asks() && e.pronouns[p.tokens[0].word].subject == subject }
	}
	switch {
	case !yesNo && !e.mentions(advice, wordsIn(tokens)):
		return slices.DeleteFunc(told, func(p phrase) bool { return about("you")(p) && p.tokens[0].text == "you" })
	case !yesNo, slices.ContainsFunc(told, about("I")) && !e.mentions(modal, wordsIn(tokens)):
		return told
	}
	return e.clauses(tokens, true)
}

// courtesy finds the likes of "hello" at the start of some tokens, or the likes of "please" at their end.
func (e *english) courtesy(tokens []token, atEnd bool) []token {
	for length := min(2, len(tokens)-1); length > 0; length-- {
		found := tokens[:length]
		if atEnd {
			found = tokens[len(tokens)-length:]
		}
		words := wordsIn(found)
		greets := e.is(words, greeting) || slices.Contains([]string{"good morning", "good afternoon", "good night"}, words)
		if words == "please" || words == "thank you" || greets && !atEnd {
			return found
		}
	}
	return nil
}

// request writes the likes of PLEASE HELP ME. Without "please", a verb that comes first may have lost its subject.
func (e *english) request(tokens []token) options {
	verb := e.verb(tokens[0])
	if verb == "" || e.is(verb, state, liking) {
		return nil
	}
	you := noun{pronoun: e.pronouns["you"], alive: true}
	return sequence(just(tokens[0].as(verb)), e.complements(verbPhrase{verb: verb, subject: you, rest: tokens[1:]}))
}

// clauses writes one clause, or two. The sign for "why" and "because" asks at the end, and answers in the middle.
func (e *english) clauses(tokens []token, yesNo bool) options {
	last := len(tokens) - 1
	if wordsIn(tokens) == "how are you" {
		return just(tokens...).marked("?")
	}
	if tokens[last].word == "because" {
		tokens = slices.Clone(tokens)
		tokens[last].text, tokens[last].word = "why", "why"
	}
	all := e.clause(tokens, yesNo)
	for at := 2; at < last; at++ {
		joint := tokens[at]
		first := e.statement(tokens[:at])
		_, pronounFollows := e.pronouns[joint.word]
		switch {
		case len(first) == 0:
		case joint.word == "why" || joint.word == "because":
			// The brows rise on this "why" though nothing is asked.
			all = append(all, sequence(first, just(joint.as("because")), e.statement(tokens[at+1:]))...)
		case e.is(joint.word, conjunction) && !yesNo:
			all = append(all, sequence(first, just(joint), e.statement(tokens[at+1:]))...)
		case pronounFollows && e.is(tokens[at-1].word, reports) && !yesNo:
			all = append(all, sequence(first, e.statement(tokens[at:]))...)
		case pronounFollows && joint.word == tokens[0].word && !yesNo:
			all = append(all, sequence(first.marked(","), e.statement(tokens[at:])).costing(twoClausesCost)...)
		}
	}
	return all
}

// statement writes a clause that asks nothing.
func (e *english) statement(tokens []token) options {
	return slices.DeleteFunc(e.clause(tokens, false), phrase.asks)
}

func (p phrase) asks() bool { return p.tokens[len(p.tokens)-1].punctuation == "?" }
