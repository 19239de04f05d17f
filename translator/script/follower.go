package script

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// How a sentence is signed. These are estimates, checked on signing that the script does not hold.
const (
	// scriptedShare of the signs in an interpreted sentence are among its English words.
	scriptedShare = 0.6
	// Each word that no sign was seen for makes a sentence less likely by missedWord, but never by more than
	// partOfSentence in all, since a pause often cuts a long one.
	missedWord     = 0.4
	partOfSentence = 0.05
	// No word is taken to be rarer in signing than rarestSign, which is the recogniser's own rate of chance likenesses.
	rarestSign = 3e-4
	// Signing that leaves the script keeps to its topic, so a word is at least topicShare as common there as in the script.
	// Like leastFound, it was chosen on the dev sentences, with scripts of conversation that lack them.
	topicShare = 0.5
	// A sign stands for one of its other keywords this often, beside its usual one.
	otherKeyword = 0.2
	// A short sentence is taken to have this many words, since its signing has as many signs.
	fewestWords = 4
	// A likeness under faintest says nothing.
	faintest = 0.01
)

// Which sentence is signed.
const (
	// onScript is the share of a bulletin's sentences that are in its script.
	onScript = 0.7
	// No sentence is likelier than one of this many, so that a short script is no bolder than a long one.
	fewestSentences = 150
	// The sentence found last and the nearSentences after it have nearShare of the chance, or followingShare once two in a
	// row have shown that the bulletin keeps to the script's order.
	nearSentences  = 8
	nearShare      = 0.1
	followingShare = 0.6
	// The place is given up after this many sentences in a row that are not found.
	lostAfter = 10
	// A sentence is found from this probability. Its words gain only by that share.
	leastFound = 0.4
)

// A candidate is plain if it has leastSeen, and nearTop of its place's best chance. Only then do its odds rise, by at most
// mostGain times. These were chosen on the dev sentences, with scripts that lack them.
const (
	leastSeen = 0.1
	nearTop   = 0.7
	mostGain  = 30
)

// Seen is one word that a place in the signing may be.
type Seen struct {
	// Keywords are a sign's English words, or a spelled word alone.
	Keywords []string
	Chance   float64
}

// Match is the script's sentence that some signing is.
type Match struct {
	Text string
	// Chosen has, for each place, the candidate that is a word of the sentence, or nil.
	Chosen []*Choice
}

// Choice is a candidate that the script has too.
type Choice struct {
	// Candidate indexes the place's candidates, and Keyword that candidate's keywords.
	Candidate, Keyword int
	// Chance is what the candidate has, given the script. It is never less than it was.
	Chance float64
}

// Follower keeps one channel's place in a script. It is not safe for concurrent use.
type Follower struct {
	script *Script
	// last is the sentence that was found last, if placed.
	last              int
	placed, following bool
	unfound           int
}

// Follow starts with no place in the script.
func (s *Script) Follow() *Follower { return &Follower{script: s} }

// Soon is the text that is expected next. It is empty while the place is unknown.
func (f *Follower) Soon() string {
	if !f.placed {
		return ""
	}
	return f.script.passage(f.last, 1+nearSentences)
}

// A likeness is a candidate at a place that is a word of some sentence.
type likeness struct {
	place, candidate, keyword int
	word                      string
	// usual is the word's share of all signs, and surprise how many times likelier than that it is here.
	usual, surprise float64
	// plain says that it is about the recogniser's own first choice.
	plain bool
}

// Find takes the candidates at each place of one signed sentence, and says which of the script's it is, if one is likely.
func (f *Follower) Find(places [][]Seen) (Match, bool) {
	bySentence := f.script.likenesses(places)
	total := 1 - onScript
	best, bestOdds := -1, 0.0
	var bestUsed []likeness
	// A line that the script repeats is one reading of the signing.
	byText := map[string]float64{}
	for _, at := range slices.Sorted(maps.Keys(bySentence)) {
		used, ratio := explain(bySentence[at], f.script.sentences[at].size, len(places))
		if len(used) < 2 {
			continue
		}
		odds := f.prior(at) * ratio
		total += odds
		// One word and a faint likeness are too often chance. Such a sentence is only a rival.
		used = slices.DeleteFunc(used, func(l likeness) bool { return !l.plain })
		if len(used) < 2 {
			continue
		}
		byText[f.script.sentences[at].text] += odds
		if odds > bestOdds {
			best, bestOdds, bestUsed = at, odds, used
		}
	}
	if best < 0 || byText[f.script.sentences[best].text] < leastFound*total {
		f.unfound++
		f.placed = f.placed && f.unfound < lostAfter
		return Match{}, false
	}
	f.following = f.isNear(best)
	f.last, f.placed, f.unfound = best, true, 0

	found := f.script.sentences[best]
	match := Match{Text: found.text, Chosen: make([]*Choice, len(places))}
	for _, each := range bestUsed {
		chance := lifted(places[each.place][each.candidate].Chance, each, found.size, byText[found.text]/total)
		match.Chosen[each.place] = &Choice{Candidate: each.candidate, Keyword: each.keyword, Chance: chance}
	}
	return match, true
}

func (f *Follower) isNear(at int) bool { return f.placed && f.last <= at && at <= f.last+nearSentences }

func (f *Follower) prior(at int) float64 {
	anywhere := onScript / float64(max(len(f.script.sentences), fewestSentences))
	if !f.placed {
		return anywhere
	}
	share := nearShare
	if f.following {
		share = followingShare
	}
	prior := (1 - share) * anywhere
	if f.isNear(at) {
		prior += share * onScript / (1 + nearSentences)
	}
	return prior
}

// likenesses gives each sentence the candidates that are among its words.
func (s *Script) likenesses(places [][]Seen) map[int][]likeness {
	bySentence := map[int][]likeness{}
	for place, candidates := range places {
		least := leastSeen
		for _, seen := range candidates {
			least = max(least, nearTop*seen.Chance)
		}
		for candidate, seen := range candidates {
			if seen.Chance < faintest {
				continue
			}
			for rank, keyword := range seen.Keywords {
				if rank > 0 && (s.words.Fixed(keyword) || s.words.Fixed(seen.Keywords[0])) {
					continue
				}
				saying := s.saying(keyword)
				inTopic := topicShare * float64(len(saying)-1) / float64(max(s.size, fewestSentences*fewestWords))
				usual := max(s.words.Share(seen.Keywords[0]), s.words.Share(keyword), inTopic, rarestSign)
				surprise := seen.Chance / usual
				if rank > 0 {
					surprise *= otherKeyword
				}
				for at := range saying {
					bySentence[at] = append(bySentence[at], likeness{place, candidate, rank, keyword, usual, surprise, seen.Chance >= least})
				}
			}
		}
	}
	return bySentence
}

// explain pairs places with a sentence's words, each at most once. The ratio says how much likelier the signing is if it
// is that sentence than if it is not in the script.
func explain(likenesses []likeness, size, places int) (used []likeness, ratio float64) {
	slices.SortStableFunc(likenesses, func(a, b likeness) int { return cmp.Compare(b.surprise, a.surprise) })
	ratio = 1
	for _, next := range likenesses {
		gain := scriptedShare * next.surprise / float64(max(max(size, fewestWords)-len(used), 2))
		taken := slices.ContainsFunc(used, func(l likeness) bool { return l.place == next.place || l.word == next.word })
		if !taken && gain > 1-scriptedShare {
			used = append(used, next)
			ratio *= gain + 1 - scriptedShare
		}
	}
	ratio *= math.Pow(1-scriptedShare, float64(places-len(used)))
	return used, ratio * max(math.Pow(missedWord, float64(max(size-len(used), 0))), partOfSentence)
}

// lifted is a candidate's chance, given that the signing is a sentence with its word with the chance sure.
func lifted(chance float64, of likeness, size int, sure float64) float64 {
	gain := min(1+scriptedShare/(1-scriptedShare)/float64(max(size, fewestWords))/of.usual, mostGain)
	return sure*gain*chance/(1+(gain-1)*chance) + (1-sure)*chance
}
