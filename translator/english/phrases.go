package english

import (
	"cmp"
	"slices"
	"strings"
)

// maxOptions bounds the ways to write any part of a sentence.
const maxOptions = 24

// A token is one English word.
type token struct {
	// As it is written, and the mark that follows it.
	text, punctuation string
	// As it was read, in lower case, and what it was read from. A function word that was added has neither.
	word string
	term *term
	// How closely it must go with the words before it, for the sentence to be likely English.
	bond bond
}

func (t token) as(text string) token {
	t.text = text
	return t
}

func link(text string) token { return token{text: text} }

// A phrase is English words in order.
type phrase struct {
	tokens []token
	// How unusual the keywords and rules behind it are, in nats.
	cost float64
}

// options are the ways to write something. There are none if it makes no sense.
type options []phrase

// just is the one way to write some tokens, or to write nothing.
func just(tokens ...token) options { return options{{tokens: tokens}} }

// links offers each of some function words. An empty text offers none.
func links(texts ...string) options {
	var all options
	for _, text := range texts {
		if text == "" {
			all = append(all, phrase{})
		} else {
			all = append(all, just(link(text))...)
		}
	}
	return all
}

// sequence writes each part after the one before, in every way.
func sequence(parts ...options) options {
	all := just()
	for _, part := range parts {
		var longer options
		for _, head := range all {
			for _, tail := range part {
				longer = append(longer, phrase{slices.Concat(head.tokens, tail.tokens), head.cost + tail.cost})
			}
		}
		all = longer.cheapest(maxOptions)
	}
	return all
}

func (o options) costing(cost float64) options { return sequence(o, options{{cost: cost}}) }

func (o options) cheapest(limit int) options {
	slices.SortStableFunc(o, func(a, b phrase) int { return cmp.Compare(a.cost, b.cost) })
	return o[:min(len(o), limit)]
}

// marked puts a mark after the last word.
func (o options) marked(mark string) options {
	o = sequence(o)
	for _, p := range o {
		if len(p.tokens) > 0 {
			p.tokens[len(p.tokens)-1].punctuation = mark
		}
	}
	return o
}

// bonded asks that the last word goes at least so closely with those before it.
func (o options) bonded(least bond) options {
	o = sequence(o)
	for _, p := range o {
		last := &p.tokens[len(p.tokens)-1]
		last.bond = max(last.bond, least)
	}
	return o
}

func (p phrase) String() string {
	texts := make([]string, len(p.tokens))
	for i, t := range p.tokens {
		texts[i] = t.text + t.punctuation
	}
	return strings.Join(texts, " ")
}

// signs are the words that were read, in the phrase's order.
func (p phrase) signs() []string {
	var words []string
	for _, t := range p.tokens {
		switch {
		case t.term == nil:
		case t.term.spelled:
			words = append(words, t.text)
		default:
			words = append(words, t.word)
		}
	}
	return words
}

// wordsIn joins the words of some tokens, as they were read.
func wordsIn(tokens []token) string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.word
	}
	return strings.Join(words, " ")
}

// without is some tokens less those from one index up to another.
func without(tokens []token, from, to int) []token { return slices.Concat(tokens[:from], tokens[to:]) }
