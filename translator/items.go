package translator

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
	"signwire/translator/sign"
	"signwire/translator/spelled"
)

const (
	maxCandidates = 5
	// A headshake may negate a sign, so the sign is never shown as sure.
	headshakeConfidence = 0.6
	// A lone letter that nothing calls for is taken as something that was not read.
	strayConfidence = 0.25
	// slightSign is a stretch's weighted length in seconds. Running signs last 0.25 s or more.
	slightSign = 0.2
)

// itemsOf gives the word at each place of one sentence, with its calibrated probability.
func (t *Translator) itemsOf(places []*place) []*item {
	shares := 0.0
	for _, p := range places {
		shares += p.share()
	}
	var items []*item
	for _, p := range places {
		neighbours := len(places) - 1
		signs := t.calibrated(p, neighbours, (shares-p.share())/float64(max(neighbours, 1)))
		if p.isSpelled {
			items = append(items, spelledItem(p, signs))
		} else if len(signs) > 0 {
			items = append(items, t.signedItem(p, signs))
		}
	}
	items = t.joinDigits(items)
	for at, each := range items {
		if spelled.IsLoneLetter(each.Word) && !t.calledFor(items, at) {
			each.Confidence = min(each.GetConfidence(), strayConfidence)
		}
	}
	return items
}

// calibrated gives a place's best signs, with their probabilities as their shares.
func (t *Translator) calibrated(p *place, neighbours int, company float64) []sign.Choice {
	signs := slices.Clone(p.signs[:min(len(p.signs), maxCandidates)])
	if p.isSpelled || len(signs) == 0 {
		return signs
	}
	evidence := sign.Evidence{
		Start: p.start.Seconds(), Seconds: p.stretch.Seconds, Crowd: p.stretch.Crowd, Letter: p.stretch.Letter,
		Neighbours: neighbours, Company: company,
	}
	for _, each := range signs {
		candidate := sign.Candidate{Gloss: each.Keywords[0], Share: each.Share, Similarity: each.Similarity, Examples: each.Examples}
		evidence.Candidates = append(evidence.Candidates, candidate)
	}
	for i, chance := range t.spotter.Chances(evidence) {
		// A spelling of the same word, such as FF for father, adds to it. Any other takes its share away.
		signs[i].Share = chance * (1 - p.spelled)
		if p.spelling != nil && means(signs[i], p.spelling) {
			signs[i].Share += p.spelled * max(chance, float64(p.spelling.GetConfidence()))
		}
	}
	slices.SortStableFunc(signs, func(a, b sign.Choice) int { return cmp.Compare(b.Share, a.Share) })
	return signs
}

func means(choice sign.Choice, spelling *item) bool {
	return slices.ContainsFunc(choice.Keywords, func(word string) bool { return strings.EqualFold(word, spelling.GetText()) })
}

// spelledItem is no surer than its share of the paths. A sign that means the same adds to both.
func spelledItem(p *place, signs []sign.Choice) *item {
	word := proto.CloneOf(p.spelling.Word)
	sure, share := float64(word.GetConfidence()), p.spelled
	for _, each := range signs {
		if means(each, p.spelling) {
			sure += (1 - sure) * each.Share
			share += (1 - share) * each.Share
		}
	}
	word.Confidence = float32(min(sure, share))
	return &item{Word: word, start: p.start, end: p.end}
}

func (t *Translator) signedItem(p *place, signs []sign.Choice) *item {
	// The spotter's last step can reach past the last pose.
	end := max(min(p.end, t.pauses.now), p.start)
	seen := &pb.Sign{
		Start: durationpb.New(p.start), End: durationpb.New(end), Headshake: t.read.shookDuring(p.start, end),
		Gloss: signs[0].Keywords[0], Language: signs[0].Language, Confidence: float32(signs[0].Share),
	}
	read := &item{Word: &pb.Word{Sign: seen, Confidence: seen.GetConfidence()}, start: p.start, end: end, slight: p.stretch.Seconds < slightSign}
	if seen.GetHeadshake() {
		read.Confidence = min(read.GetConfidence(), headshakeConfidence)
	}
	for rank, each := range signs {
		// As with spellings, a delicate word appears only when it is what was read.
		if rank > 0 && t.lexicon.IsDelicate(each.Keywords[0]) {
			continue
		}
		seen.Candidates = append(seen.Candidates, &pb.SignCandidate{Gloss: each.Keywords[0], Score: float32(each.Share)})
		confidence := min(float32(each.Share), read.GetConfidence())
		others := append([]string(nil), each.Keywords[1:]...)
		read.candidates = append(read.candidates, english.Candidate{Text: each.Keywords[0], Keywords: others, Confidence: confidence})
	}
	read.Text = t.textOfSign(seen.GetGloss())
	return read
}
