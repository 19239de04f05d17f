package score

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"signwire/captioner/subtitle"
)

// Result is how one video's cues compare with its subtitles.
type Result struct {
	Tally
	// Wrong aired and is not in the subtitles. Missed is in the subtitles and did not air.
	Wrong  []Word `json:"wrong"`
	Missed []Word `json:"missed"`
	// Sentences are the whole ones that aired. Fragments and lone spelled words are not among them.
	Sentences []Sentence `json:"sentences"`
}

// Word is a content word in lower case, with the second at which its cue or subtitle starts.
type Word struct {
	Text  string  `json:"text"`
	Start float64 `json:"start"`
}

// Sentence is a whole sentence that aired.
type Sentence struct {
	Text  string  `json:"text"`
	Start float64 `json:"start"`
	// Exact means that it has all the content words of one subtitle, or of one sentence of them, and no others.
	Exact bool `json:"exact"`
}

// Compare scores the final cues of one video against its subtitles. Without subtitles, every aired word is wrong.
func (e *English) Compare(cues, subtitles []subtitle.Cue) Result {
	reference := e.referenceOf(subtitles)
	result := Result{Tally: Tally{Cues: len(cues)}, Sentences: []Sentence{}}
	var aired []timedWord
	for _, caption := range joinSentences(cues) {
		words := e.airedWords(caption, reference.links)
		aired = append(aired, words...)
		if !isWholeSentence(caption) {
			continue
		}
		sentence := Sentence{Text: caption.Text, Start: seconds(caption.Start), Exact: reference.claim(words)}
		result.Sentences = append(result.Sentences, sentence)
		result.Exact.Of++
		if sentence.Exact {
			result.Exact.Count++
		}
	}
	pairs := pair(aired, reference.words)
	result.Wrong = leftOver(aired, pairs.ofAired)
	result.Missed = leftOver(reference.words, pairs.ofWanted)
	right := len(aired) - len(result.Wrong)
	result.Recall = Share{right, len(reference.words)}
	result.Precision = Share{right, len(aired)}
	return result
}

// joinSentences puts the cues of a long sentence together again. Their ids are the sentence's, with ".2" and so on.
func joinSentences(cues []subtitle.Cue) []subtitle.Cue {
	var joined []subtitle.Cue
	for _, cue := range cues {
		cue.Text = strings.Join(strings.Fields(cue.Text), " ")
		last := len(joined) - 1
		if last >= 0 && strings.HasPrefix(cue.ID, joined[last].ID+".") {
			joined[last].Text += " " + cue.Text
			joined[last].End = cue.End
		} else {
			joined = append(joined, cue)
		}
	}
	return joined
}

func isWholeSentence(caption subtitle.Cue) bool {
	return !caption.Fragment && strings.TrimRight(caption.Text, ".?!") != caption.Text
}

// airedWords returns a caption's content words. A link word that airs by itself, such as a stray "a", links nothing,
// so it counts too, unless a subtitle near it has that link.
func (e *English) airedWords(caption subtitle.Cue, subtitleLinks []timedWord) []timedWord {
	var aired []timedWord
	for _, clause := range clausesOf(caption.Text) {
		content, links := e.timedWords(clause, caption)
		aired = append(aired, content...)
		if len(content) > 0 {
			continue
		}
		for _, link := range links {
			inSubtitles := slices.ContainsFunc(subtitleLinks, func(other timedWord) bool { return link.near(other.span) && link.matches(other.word) })
			if !inSubtitles {
				aired = append(aired, link)
			}
		}
	}
	return aired
}

func (e *English) timedWords(clause clause, in subtitle.Cue) (content, links []timedWord) {
	for _, next := range e.wordsOf(clause.words) {
		timed := timedWord{next, span{in.Start, in.End}}
		if next.content {
			content = append(content, timed)
		} else {
			links = append(links, timed)
		}
	}
	return content, links
}

// A reference is what the subtitles say.
type reference struct {
	words, links []timedWord
	// The stretches of words that a whole sentence can be: each subtitle, and each sentence of the subtitles.
	stretches []stretch
}

type stretch struct{ from, to int }

func (e *English) referenceOf(subtitles []subtitle.Cue) *reference {
	r := &reference{}
	sentenceFrom := 0
	for _, cue := range slices.SortedStableFunc(slices.Values(subtitles), func(a, b subtitle.Cue) int { return cmp.Compare(a.Start, b.Start) }) {
		from := len(r.words)
		var cueLinks []timedWord
		for _, clause := range clausesOf(cue.Text) {
			content, links := e.timedWords(clause, cue)
			r.words = append(r.words, content...)
			cueLinks = append(cueLinks, links...)
			if clause.endsSentence {
				r.stretches = append(r.stretches, stretch{sentenceFrom, len(r.words)})
				sentenceFrom = len(r.words)
			}
		}
		// A subtitle with nothing but a link word, as for a clip of the sign WITH, asks for that word.
		if len(r.words) == from {
			r.words = append(r.words, cueLinks...)
		} else {
			r.links = append(r.links, cueLinks...)
		}
		r.stretches = append(r.stretches, stretch{from, len(r.words)})
	}
	r.stretches = append(r.stretches, stretch{sentenceFrom, len(r.words)})
	return r
}

// claim reports whether a sentence has exactly the words of a stretch, which no later sentence can then have.
func (r *reference) claim(sentence []timedWord) bool {
	at := slices.IndexFunc(r.stretches, func(s stretch) bool {
		return len(sentence) > 0 && s.to-s.from == len(sentence) && !slices.Contains(pair(sentence, r.words[s.from:s.to]).ofAired, unmatched)
	})
	if at < 0 {
		return false
	}
	taken := r.stretches[at]
	r.stretches = slices.DeleteFunc(r.stretches, func(s stretch) bool { return s.from < taken.to && taken.from < s.to })
	return true
}

func leftOver(words []timedWord, partners []int) []Word {
	left := []Word{}
	for i, next := range words {
		if partners[i] == unmatched {
			left = append(left, Word{Text: next.text, Start: seconds(next.start)})
		}
	}
	return left
}

func seconds(at time.Duration) float64 { return float64(at.Milliseconds()) / 1000 }
