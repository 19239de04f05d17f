package translator

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"signwire/internal/compose"
	pb "signwire/proto/signwire/v1"
)

// A headshake may negate a sign, so the sign is never shown as sure.
const headshakeConfidence = 0.6

// wordOf gives a word without text when the sign is unfit to show. As with spellings, a delicate word appears only
// when it is what was read, and the glossary can allow a swear word.
func (r *resolver) wordOf(sign *pb.Sign) *pb.Word {
	word := &pb.Word{Sign: proto.CloneOf(sign), Confidence: float32(probabilityOf(sign.GetConfidence()))}
	word.Sign.Candidates = slices.DeleteFunc(word.Sign.Candidates, func(c *pb.SignCandidate) bool {
		return c.GetGloss() != sign.GetGloss() && slices.ContainsFunc(keysOf(c.GetGloss()), r.lexicon.isDelicate)
	})
	if _, allowed := r.glossary.terms().find(keyOf(sign.GetGloss())); allowed || !r.lexicon.Swears(sign.GetGloss()) {
		word.Text = compose.Plain(sign.GetGloss())
	}
	if sign.GetHeadshake() {
		word.Confidence = min(word.GetConfidence(), headshakeConfidence)
	}
	return word
}

// Swears reports whether a text holds a swear word or a slur. A nil lexicon knows only the commonest.
func (l *Lexicon) Swears(text string) bool {
	if l == nil {
		l = &Lexicon{words: newTrie(nil)}
	}
	// Half of a compound is read as a word too.
	return slices.ContainsFunc(slices.Concat(keysOf(text), keysOf(strings.ReplaceAll(text, "-", " "))), l.isOffensive)
}

func keysOf(text string) []string {
	keys := wordsOf(text)
	for i, word := range keys {
		keys[i] = keyOf(word)
	}
	return keys
}
