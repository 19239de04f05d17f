package english

import (
	"cmp"
	"context"
	"slices"

	"signwire/translator/llama"
)

// A bond is how closely a word must go with those before it.
type bond int

const (
	anyBond bond = iota
	// What a person is, likes or has can be nearly anything.
	looseBond
	// The object of any other verb, and what a thing is.
	closeBond
	// The second noun of a compound, which must be a well-known one.
	compoundBond
)

// minFit is the least pointwise mutual information, in nats, of a word with those before it. The values were chosen on
// the sentences of testdata/sentences.txt, against the same sentences with one word replaced at random.
func (b bond) minFit() float64 {
	return [...]float64{anyBond: -2.5, looseBond: -1, closeBond: 2, compoundBond: 4}[b]
}

const (
	// In nats, what a function word is forgiven when sentences with different numbers of them are compared.
	linkAllowance = 1.5
	// The pack's say in the wording, where the plain model's is 1.
	packWeight = 0.5
)

// A judged sentence has passed the test for likely English.
type judged struct {
	phrase
	score float64
}

// choose gives the best of the sentences that are likely English, or nil. The plain model picks the words and their
// order. The pack then has its say on the articles and endings.
func (m *Model) choose(ctx context.Context, input Input, sentences options) (*phrase, error) {
	likely, err := m.judge(ctx, sentences)
	if err != nil || len(likely) == 0 {
		return nil, err
	}
	best := slices.MaxFunc(likely, byScore)
	signs := best.signs()
	likely = slices.DeleteFunc(likely, func(j judged) bool {
		return !slices.Equal(j.signs(), signs) || j.score < best.score-maxCostBehind
	})
	if len(likely) == 1 {
		return &best.phrase, nil
	}
	answer, err := m.prompted(ctx, input, signs)
	if err != nil {
		return nil, err
	}
	texts := make([][]string, len(likely))
	for i, j := range likely {
		texts[i] = j.pieces(" ")
	}
	scores, err := m.likelihoods(ctx, answer, texts)
	if err != nil {
		return nil, err
	}
	for i := range likely {
		likely[i].score += packWeight * (sum(scores[i]) + float64(m.manifest.LinkBonus)*float64(len(likely[i].tokens)))
	}
	best = slices.MaxFunc(likely, byScore)
	return &best.phrase, nil
}

func byScore(a, b judged) int { return cmp.Compare(a.score, b.score) }

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// pieces are a phrase's words as a model reads them, and then its final mark. `lead` precedes the first.
func (p phrase) pieces(lead string) []string {
	var pieces []string
	for _, t := range p.tokens {
		pieces = append(pieces, lead+t.text)
		lead = t.punctuation + " "
	}
	return append(pieces, p.tokens[len(p.tokens)-1].punctuation)
}

// judge keeps the sentences whose words all go together. It reads no context, which could make anything seem likely.
func (l *Language) judge(ctx context.Context, sentences options) ([]judged, error) {
	if len(sentences) == 0 {
		return nil, nil
	}
	texts := make([][]string, len(sentences))
	for i, p := range sentences {
		texts[i] = p.withCapital().pieces("")
	}
	scores, err := l.likelihoods(ctx, llama.NewTree(l.opening, l.openingEnd), texts)
	if err != nil {
		return nil, err
	}
	var likely []judged
	for i, p := range sentences {
		score, passes := l.english.weigh(p, scores[i])
		if passes {
			likely = append(likely, judged{p, score})
		}
	}
	return likely, nil
}

// weigh takes the log-probability of each of a sentence's pieces. Its score leaves out how common each word is, so that
// a keyword is not chosen for that alone.
func (e *english) weigh(p phrase, scores []float64) (score float64, passes bool) {
	score, passes = sum(scores)-p.cost, true
	for at, t := range p.tokens {
		if t.term == nil {
			score += linkAllowance
			continue
		}
		score -= e.frequency(t.word)
		// Nothing foretells a first word or a name, and the rules have placed the function words.
		if at > 0 && !e.isName(t) && !e.isFunction(t.word) && scores[at]-e.frequency(t.text) < t.bond.minFit() {
			passes = false
		}
	}
	return score, passes
}
