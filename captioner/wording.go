package captioner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

const punctuation = ".,;:?!"

func reaches(word *pb.Word, threshold float32) bool {
	return word.GetConfidence() >= max(threshold, confidence.Showable)
}

func wasRead(word *pb.Word) bool { return word.GetSign() != nil || word.GetSpelling() != nil }

// startOf and endOf give the times of a word's spelling or sign, or nil if it has neither.
func startOf(word *pb.Word) *durationpb.Duration {
	return cmp.Or(word.GetSpelling().GetStart(), word.GetSign().GetStart())
}

func endOf(word *pb.Word) *durationpb.Duration {
	return cmp.Or(word.GetSpelling().GetEnd(), word.GetSign().GetEnd())
}

// sifted leaves out the words under a threshold. English with a hole in it can say the opposite, so what is left
// is a fragment.
func sifted(sentence *pb.Sentence, threshold float32) *pb.Sentence {
	under := func(word *pb.Word) bool { return !reaches(word, threshold) }
	if !slices.ContainsFunc(sentence.GetWords(), under) {
		return sentence
	}
	return fragmentOf(sentence, under)
}

// fragmentOf keeps the words that were read, without those that only joined them and those that are to be left out.
func fragmentOf(sentence *pb.Sentence, leftOut func(*pb.Word) bool) *pb.Sentence {
	rest, composed := proto.CloneOf(sentence), slices.ContainsFunc(sentence.GetWords(), wasRead)
	rest.Words = slices.DeleteFunc(rest.Words, func(word *pb.Word) bool { return leftOut(word) || composed && !wasRead(word) })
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

func textOf(sentence *pb.Sentence) string {
	var texts []string
	for _, word := range sentence.GetWords() {
		texts = append(texts, marked(word, sentence.GetFragment()))
	}
	return strings.Join(texts, " ")
}
