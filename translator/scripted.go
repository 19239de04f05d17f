package translator

import (
	"slices"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
	"signwire/translator/english"
	"signwire/translator/script"
)

// followScript takes up the channel's script when it has changed.
func (t *Translator) followScript() {
	if t.scriptNow == nil || t.scriptNow() == t.script {
		return
	}
	t.script, t.follower = t.scriptNow(), nil
	text := ""
	if t.script != nil {
		t.follower, text = t.script.Follow(), t.script.Text()
	}
	t.resolver.ExpectScript(text)
	t.resolver.ExpectSoon("")
}

// matchScript finds the script's sentence that a final sentence's items are, and makes its signs surer. It returns
// that sentence, or nothing.
func (t *Translator) matchScript(items []*item) string {
	if t.follower == nil || len(items) == 0 {
		return ""
	}
	places := make([][]script.Seen, len(items))
	for at, i := range items {
		for _, candidate := range englishItem(i).Candidates {
			keywords := append([]string{english.Plain(candidate.Text)}, candidate.Keywords...)
			places[at] = append(places[at], script.Seen{Keywords: keywords, Chance: float64(candidate.Confidence)})
		}
	}
	match, found := t.follower.Find(places)
	t.resolver.ExpectSoon(t.follower.Soon())
	if !found {
		return ""
	}
	for at, i := range items {
		choice := match.Chosen[at]
		switch {
		case !i.isSign() || i.GetSign().GetHeadshake():
		case choice != nil && choice.Chance >= confidence.Showable:
			t.choose(i, *choice)
		case !i.wellRead():
			// Its neighbours are now surer, and must not carry it on air.
			i.settled = true
		}
	}
	return match.Text
}

// choose puts first the candidate that the script has, under the script's word for it.
func (t *Translator) choose(i *item, choice script.Choice) {
	chosen := i.candidates[choice.Candidate]
	word := append([]string{chosen.Text}, chosen.Keywords...)[choice.Keyword]
	if t.lexicon.IsDelicate(word) {
		return
	}
	// A sign that would air anyway keeps all its keywords, for the language model to choose among.
	if choice.Candidate == 0 && i.wellRead() {
		word = chosen.Text
	} else {
		chosen.Keywords, i.settled = nil, true
	}
	others := slices.Delete(slices.Clone(i.candidates), choice.Candidate, choice.Candidate+1)
	for at := range others {
		others[at].Confidence *= float32(1-choice.Chance) / max(1-chosen.Confidence, 1e-6)
	}
	chosen = english.Candidate{Text: word, Keywords: chosen.Keywords, Confidence: float32(choice.Chance)}
	i.candidates = append([]english.Candidate{chosen}, others...)
	i.Text, i.Confidence = t.textOfSign(word), chosen.Confidence
	i.Sign.Gloss, i.Sign.Confidence, i.Sign.Candidates = word, chosen.Confidence, nil
	for _, each := range i.candidates {
		i.Sign.Candidates = append(i.Sign.Candidates, &pb.SignCandidate{Gloss: each.Text, Score: each.Confidence})
	}
}
