package captioner

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

const (
	maxAlternatives = 5
	punctuation     = ".,;:?!"
)

func reaches(word *pb.Word, threshold float32) bool {
	return word.GetConfidence() >= max(threshold, confidence.Showable)
}

func wasRead(word *pb.Word) bool { return word.GetSign() != nil || word.GetSpelling() != nil }

// sifted leaves out the words under a threshold. English with a hole in it can say the opposite, so what is left
// is a fragment: the words that were read, without those that only joined them.
func sifted(sentence *pb.Sentence, threshold float32) *pb.Sentence {
	under := func(word *pb.Word) bool { return !reaches(word, threshold) }
	if !slices.ContainsFunc(sentence.GetWords(), under) {
		return sentence
	}
	rest, composed := proto.CloneOf(sentence), slices.ContainsFunc(sentence.GetWords(), wasRead)
	rest.Words = slices.DeleteFunc(rest.Words, func(word *pb.Word) bool { return under(word) || composed && !wasRead(word) })
	for _, word := range rest.Words {
		word.Text = strings.TrimRight(word.GetText(), punctuation)
	}
	rest.Fragment = true
	return rest
}

// begunBy cuts a partial down to the words whose signing has begun by a time.
func begunBy(partial *pb.Sentence, at time.Duration) *pb.Sentence {
	count := slices.IndexFunc(spansOf(partial), func(s span) bool { return s.from > at })
	if count < 0 {
		return partial
	}
	return &pb.Sentence{
		Header: partial.GetHeader(), Id: partial.GetId(), Start: partial.GetStart(), End: durationpb.New(at),
		Words: partial.GetWords()[:count], Fragment: partial.GetFragment(),
	}
}

// written makes a final of an operator's text. It lasts at least as long as it takes to read.
func written(id, text string, during span) *pb.Sentence {
	sentence := &pb.Sentence{Id: id, Confidence: 1, Final: true}
	for word := range strings.FieldsSeq(text) {
		sentence.Words = append(sentence.Words, &pb.Word{Text: word, Confidence: 1})
	}
	sentence.Start, sentence.End = durationpb.New(during.from), durationpb.New(max(during.to, during.from+timeToRead(len(sentence.Words))))
	return sentence
}

// moved gives a sentence's words a new id and time, apart from their signing.
func moved(sentence *pb.Sentence, id string, to time.Duration) *pb.Sentence {
	result := written(id, "", span{to, to + timeToRead(len(sentence.GetWords()))})
	result.Fragment = sentence.GetFragment()
	for _, word := range sentence.GetWords() {
		result.Words = append(result.Words, &pb.Word{Text: marked(word, false), Confidence: word.GetConfidence()})
	}
	return result
}

// picked puts another word in one place of a sentence, and keeps the punctuation there.
func picked(sentence *pb.Sentence, place int, text string) *pb.Sentence {
	result := proto.CloneOf(sentence)
	word := result.Words[place]
	bare := strings.TrimRight(word.GetText(), punctuation)
	word.Alternatives = slices.Insert(word.Alternatives, 0, bare)
	word.Text, word.Confidence = text+word.GetText()[len(bare):], 1
	return result
}

// alternatives lists what else a word may be: its other meanings, then other candidates for its letters or its sign.
func (g *Gate) alternatives(word *pb.Word) (others []string) {
	bare, all := strings.TrimRight(word.GetText(), punctuation), slices.Clone(word.GetAlternatives())
	for _, other := range append([]*pb.Alternative{{Letters: word.GetSpelling().GetLetters()}}, word.GetSpelling().GetAlternatives()...) {
		// Most candidates only hold a letter for longer, and a real word among those is one of the meanings.
		alike := func(text string) bool { return undoubled(text) == undoubled(other.GetLetters()) }
		if !alike(bare) && !slices.ContainsFunc(all, alike) {
			all = append(all, casedAs(bare, other.GetLetters()))
		}
	}
	for _, other := range word.GetSign().GetCandidates() {
		all = append(all, casedAs(bare, other.GetGloss()))
	}
	for _, text := range all {
		same := func(other string) bool { return strings.EqualFold(other, text) }
		if len(others) < maxAlternatives && text != "" && !same(bare) && !slices.ContainsFunc(others, same) && !g.swears(text) {
			others = append(others, text)
		}
	}
	return others
}

func undoubled(text string) string { return string(slices.Compact([]rune(strings.ToUpper(text)))) }

// casedAs writes a text in capitals, with one, or without, as a model is written.
func casedAs(model, text string) string {
	if first, _ := utf8.DecodeRuneInString(model); !unicode.IsUpper(first) || text == "" {
		return strings.ToLower(text)
	}
	if len(model) > 1 && model == strings.ToUpper(model) {
		return strings.ToUpper(text)
	}
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + strings.ToLower(text[size:])
}

func textOf(sentence *pb.Sentence) string {
	var texts []string
	for _, word := range sentence.GetWords() {
		texts = append(texts, marked(word, sentence.GetFragment()))
	}
	return strings.Join(texts, " ")
}
