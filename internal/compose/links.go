package compose

import "slices"

// A link is a function word that English needs and Auslan does not sign. Pronouns, modals, and prepositions
// such as "by", "from" and "after" say too much to be links: they must be read.
type link struct {
	text string
	kind linkKind
}

// A linkKind is a list in grammar.json. Those not named here, "and" and the plainest prepositions, have no rule.
type linkKind string

const (
	article  linkKind = "article"
	formOfBe linkKind = "be"
	// These three are links only as auxiliaries.
	formOfDo   linkKind = "do"
	formOfHave linkKind = "have"
	will       linkKind = "will"
	// The empty subject of "it is raining" and "there is a fire".
	subject linkKind = "subject"
)

const maxLinks = 3 // in a row

// A gap is the links since the last word that was read.
type gap struct {
	links []link
	// Whether it begins the sentence.
	opening bool
}

func (g gap) with(next link) gap {
	return gap{append(slices.Clip(g.links), next), g.opening}
}

func (g gap) last() linkKind {
	if len(g.links) == 0 {
		return ""
	}
	return g.links[len(g.links)-1].kind
}

// admitsLink reports whether a link may come next in a gap.
func (v *evidence) admitsLink(g gap, next link) bool {
	if len(g.links) == maxLinks || slices.Contains(g.links, next) || next.kind == will && !v.foretells {
		return false
	}
	switch g.last() {
	case article:
		return false
	case formOfHave:
		return next.text == "been"
	case subject:
		return next.kind == formOfBe || next.kind == formOfHave || next.kind == will
	case formOfDo:
		return v.asks && !g.opening && next.kind == article
	}
	if g.opening && next.text == "and" {
		return false
	}
	// An auxiliary at the front would turn a statement into a question. "Do not run" is no such case.
	auxiliary := next.kind == formOfBe || next.kind == formOfHave || next.kind == will
	return !auxiliary || !g.opening || slices.ContainsFunc(g.links, func(l link) bool { return l.kind == subject })
}

// admitsWord reports whether a word that is no link may end a gap.
func (v *evidence) admitsWord(g gap, next form) bool {
	switch g.last() {
	case formOfHave:
		return next.participle || next.text == "not" || next.text == "never"
	case formOfDo:
		return next.text == "not" || v.asks && !g.opening
	case subject:
		return false
	}
	return true
}

// closes reports whether a gap can be ended by one of the words, at once or after more links.
func (v *evidence) closes(g gap, words []move) bool {
	return slices.ContainsFunc(words, func(word move) bool { return v.admitsWord(g, word.form) }) ||
		slices.ContainsFunc(v.english.links, func(next link) bool {
			return v.admitsLink(g, next) && v.closes(g.with(next), words)
		})
}
