package compose

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxGuesses = 24
	// A guess is doubtful however sure the model is.
	bestGuess = 0.45
)

// A sentence is a draft under way. Every sentence that moves can lead to is one that may be shown.
type sentence struct {
	words []Word
	said  said
	gap   gap
	// Whether the last word is a number.
	counting bool
	guesses  int
	ended    bool
}

// A move adds a word or a mark to a sentence.
type move struct {
	form
	word Word // without text for a mark
	link link
	// The sentence's pieces after it.
	said said
}

func (m move) isMark() bool { return m.word.Text == "" }

// written is the move as the model reads it.
func (m move) written() string {
	if m.isMark() {
		return m.text
	}
	return " " + m.text
}

// rules are the moves that some evidence allows.
type rules struct {
	*evidence
	order order
}

func newRules(v *evidence) rules { return rules{v, v.order()} }

func (rules) start() sentence { return sentence{gap: gap{opening: true}} }

// moves lists all that may come next, given words that may be guessed here. There is always a way to an end.
func (r rules) moves(s sentence, guesses []Reading) []move {
	words := r.pieceMoves(s)
	for _, guess := range guesses {
		repeated := slices.ContainsFunc(s.words, func(w Word) bool { return w.Text == guess.Text })
		if s.guesses < maxGuesses && !repeated {
			word := Word{Text: guess.Text, Item: NoItem, Confidence: min(guess.Confidence, bestGuess)}
			words = append(words, move{form: form{text: guess.Text}, word: word, said: s.said})
		}
	}
	// Anything between two numbers would make another quantity of them: "two to three", "twenty, five".
	inNumber := s.counting && slices.ContainsFunc(words, func(m move) bool { return r.english.is(number, m.text) })

	var moves []move
	for _, word := range words {
		if r.admitsWord(s.gap, word.form) && (!inNumber || word.word.Item != NoItem) {
			moves = append(moves, word)
		}
	}
	// The guesses will be others after a link, so it must lead to a piece while any is left.
	if s.said.count() < len(r.pieces) {
		words = r.pieceMoves(s)
	}
	for _, next := range r.english.links {
		if !inNumber && r.admitsLink(s.gap, next) && r.closes(s.gap.with(next), words) {
			word := Word{Text: next.text, Item: NoItem, Confidence: r.confidence}
			moves = append(moves, move{form: form{text: next.text}, word: word, link: next, said: s.said})
		}
	}
	for _, mark := range r.marks(s, len(words) > 0 && !inNumber) {
		moves = append(moves, move{form: form{text: mark}, said: s.said})
	}
	return moves
}

// pieceMoves are the forms of the pieces that may come next.
func (r rules) pieceMoves(s sentence) []move {
	var moves []move
	for _, at := range r.order.next(s.said) {
		for _, reading := range r.pieces[at].readings {
			for _, form := range reading.forms {
				word := Word{Text: form.text, Item: r.pieces[at].item, Reading: reading.index, Confidence: reading.Confidence}
				moves = append(moves, move{form: form, word: word, said: s.said.with(at)})
			}
		}
	}
	return moves
}

func (r rules) marks(s sentence, goesOn bool) []string {
	if len(s.words) == 0 || len(s.gap.links) > 0 || s.words[len(s.words)-1].Punctuation != "" {
		return nil
	}
	var marks []string
	if goesOn {
		marks = append(marks, ",")
	}
	if s.said.count() == len(r.pieces) {
		marks = append(marks, ".")
		if r.asks {
			marks = append(marks, "?")
		}
	}
	return marks
}

func (r rules) apply(s sentence, m move) sentence {
	s.words = slices.Clone(s.words)
	if m.isMark() {
		s.words[len(s.words)-1].Punctuation, s.ended = m.text, m.text != ","
		return s
	}
	s.words, s.said = append(s.words, m.word), m.said
	s.counting = r.english.is(number, m.text)
	switch {
	case m.link != link{}:
		s.gap = s.gap.with(m.link)
	case m.word.Item == NoItem:
		s.gap, s.guesses = gap{}, s.guesses+1
	default:
		s.gap = gap{}
	}
	return s
}

// draft gives an ended sentence its capital, unless it begins with a spelled word.
func (r rules) draft(s sentence) Draft {
	draft := Draft{Words: s.words, Confidence: r.confidence}
	if len(r.pieces) == 0 {
		draft.Confidence = bestGuess
		for i := range draft.Words {
			draft.Words[i].Confidence = min(draft.Words[i].Confidence, bestGuess)
		}
	}
	first := &draft.Words[0]
	if !slices.ContainsFunc(r.pieces, func(p piece) bool { return p.spelled && p.item == first.Item }) {
		letter, size := utf8.DecodeRuneInString(first.Text)
		first.Text = string(unicode.ToTitle(letter)) + first.Text[size:]
	}
	return draft
}
