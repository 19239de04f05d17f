package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// fragment gives the terms as they were signed, each as the keyword that fits best.
func (e *english) fragment(found evidence) Draft {
	draft := Draft{Fragment: true}
	var texts []string
	for _, t := range found.terms {
		text := t.keywords[t.likeliest]
		// "I" and "me" are one sign.
		if !t.spelled && len(found.terms) > 1 && e.pronouns[strings.ToLower(text)].subject == "I" {
			text = e.inCase(text, texts)
		}
		texts = append(texts, text)
		draft.Words = append(draft.Words, Word{Text: text, Item: t.item, Candidate: t.candidate, Confidence: t.confidence})
		draft.Confidence = found.confidence()
	}
	return draft
}

// draft makes one word of the tokens that stand together for one sign.
func (p phrase) draft(found evidence) Draft {
	draft := Draft{Confidence: found.confidence()}
	if len(found.terms) == 0 {
		draft.Confidence = maxGuessConfidence
	}
	tokens := p.withCapital().tokens
	for at, t := range tokens {
		word := Word{Text: t.text, Punctuation: t.punctuation, Item: NoItem, Confidence: draft.Confidence}
		if t.term != nil {
			word.Item, word.Candidate, word.Confidence = t.term.item, t.term.candidate, t.term.confidence
		}
		if at > 0 && t.term != nil && t.term == tokens[at-1].term && tokens[at-1].punctuation == "" {
			word.Text = draft.Words[len(draft.Words)-1].Text + " " + word.Text
			draft.Words = draft.Words[:len(draft.Words)-1]
		}
		draft.Words = append(draft.Words, word)
	}
	return draft
}

// withCapital gives a sentence its capital, unless it begins with a spelled word.
func (p phrase) withCapital() phrase {
	p.tokens = slices.Clone(p.tokens)
	if first := &p.tokens[0]; first.term == nil || !first.term.spelled {
		first.text = title(first.text)
	}
	return p
}

func title(text string) string {
	letter, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToTitle(letter)) + text[size:]
}
