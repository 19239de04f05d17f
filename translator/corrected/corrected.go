// Package corrected works out what an operator's correction teaches: which signing each new word stands for.
//
// A wrong example would put a wrong word on air again and again, so a word is taught only where its place is plain.
// teacher.go follows a channel, and keeps its dictionary in step with the corrections.
package corrected

import (
	"slices"
	"strings"
	"time"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
)

// A lesson says that the signing behind a word that was read means some text.
type lesson struct {
	read *pb.Word
	text string
}

func periodOf(word *pb.Word) (start, end time.Duration) {
	if spelling := word.GetSpelling(); spelling != nil {
		return spelling.GetStart().AsDuration(), spelling.GetEnd().AsDuration()
	}
	return word.GetSign().GetStart().AsDuration(), word.GetSign().GetEnd().AsDuration()
}

func startOf(word *pb.Word) time.Duration {
	start, _ := periodOf(word)
	return start
}

// lessonsOf takes a corrected sentence, and all that was read during it in order, doubtful words too.
func lessonsOf(sentence *pb.DeskSentence, read []*pb.Word, words *english.Words) (lessons []lesson) {
	for _, pick := range sentence.GetPicks() {
		if at := slices.IndexFunc(read, func(w *pb.Word) bool { return startOf(w) == pick.GetStart().AsDuration() }); at >= 0 {
			lessons = append(lessons, lesson{read[at], pick.GetText()})
		}
	}
	if len(sentence.GetPicks()) > 0 {
		return lessons
	}
	e := edit{words: words}
	e.compare(sentence, read)
	return slices.Concat(e.bySecondChoice(), e.byPlace())
}

// An edit is the difference between what was read and what the operator typed.
type edit struct {
	words *english.Words
	// added are the typed words that nothing aired accounts for.
	added []addition
	// unused are the words that were read, and that the typed text does not have.
	unused []unusedWord
}

// An addition is one typed word, or several in a row.
type addition struct {
	texts []string
	// after counts the words before it that the edit left alone.
	after int
}

type unusedWord struct {
	*pb.Word
	after int
	aired bool
}

func (e *edit) compare(sentence *pb.DeskSentence, read []*pb.Word) {
	machine, typed := e.words.Content(sentence.GetMachine()), e.words.Content(sentence.GetText())
	kept := 0
	for _, word := range read {
		text := airedAs(sentence, word)
		aired := e.says(machine, text)
		if aired && e.says(typed, text) {
			kept++
		} else {
			e.unused = append(e.unused, unusedWord{word, kept, aired})
		}
	}
	kept = 0
	follows := false
	for field := range strings.FieldsSeq(sentence.GetText()) {
		field = strings.Trim(field, `.,;:!?…"“”()`)
		isContent := len(e.words.Content(field)) > 0
		isNew := isContent && !e.says(machine, field)
		switch {
		case isNew && follows:
			last := &e.added[len(e.added)-1]
			last.texts = append(last.texts, field)
		case isNew:
			e.added = append(e.added, addition{[]string{field}, kept})
		case isContent:
			kept++
		}
		follows = isNew
	}
}

// airedAs is the text that the desk has for a word that was read, which can be another of its sign's keywords.
func airedAs(sentence *pb.DeskSentence, word *pb.Word) string {
	for _, each := range sentence.GetWords() {
		if each.GetStart() != nil && each.GetStart().AsDuration() == startOf(word) {
			return each.GetText()
		}
	}
	return word.GetText()
}

// says reports whether some words hold all of a text's, in any inflection.
func (e *edit) says(words []string, text string) bool {
	content := e.words.Content(text)
	return len(content) > 0 && !slices.ContainsFunc(content, func(wanted string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return e.words.Alike(word, wanted) })
	})
}

// bySecondChoice pairs each added word with the sign that was most like it, among those that had it as a candidate.
func (e *edit) bySecondChoice() (lessons []lesson) {
	for at := range e.added {
		e.added[at].texts = slices.DeleteFunc(e.added[at].texts, func(text string) bool {
			best, gloss, score := -1, "", float32(0)
			for i, word := range e.unused {
				for _, candidate := range word.GetSign().GetCandidates() {
					if candidate.GetScore() > score && e.says(e.words.Content(text), candidate.GetGloss()) {
						best, gloss, score = i, candidate.GetGloss(), candidate.GetScore()
					}
				}
			}
			if best >= 0 {
				lessons = append(lessons, lesson{e.unused[best].Word, gloss})
				e.unused = slices.Delete(e.unused, best, best+1)
			}
			return best >= 0
		})
	}
	e.added = slices.DeleteFunc(e.added, func(a addition) bool { return len(a.texts) == 0 })
	return lessons
}

// byPlace pairs an addition with the one word that it replaced, or else with the one sign there that was not read.
// Where a sentence has several additions, each must have its own gap between the words that stayed.
func (e *edit) byPlace() (lessons []lesson) {
	for _, added := range e.added {
		alone := len(e.added) == 1
		rivals := slices.DeleteFunc(slices.Clone(e.added), func(other addition) bool { return other.after != added.after })
		near := slices.DeleteFunc(slices.Clone(e.unused), func(word unusedWord) bool { return !alone && word.after != added.after })
		if slices.ContainsFunc(near, func(word unusedWord) bool { return word.aired }) {
			near = slices.DeleteFunc(near, func(word unusedWord) bool { return !word.aired })
		}
		if len(near) > 1 {
			near = slices.DeleteFunc(near, func(word unusedWord) bool { return !word.aired && word.after != added.after })
		}
		if len(rivals) == 1 && len(near) == 1 && len(added.texts) <= longestPhrase && e.isAllOf(near[0], added) {
			lessons = append(lessons, lesson{near[0].Word, strings.Join(added.texts, " ")})
		}
	}
	return lessons
}

// longestPhrase is the most English words that one sign or spelling is taken to stand for.
const longestPhrase = 3

// isAllOf says that one word can be all of an addition. Of several typed words, some may be signs that were not read.
func (e *edit) isAllOf(word unusedWord, added addition) bool {
	return len(added.texts) == 1 || !slices.ContainsFunc(e.unused, func(other unusedWord) bool {
		return other.Word != word.Word && other.after == word.after
	})
}
