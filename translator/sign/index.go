package sign

import (
	"math"
	"slices"
)

const (
	// Bonuses are added to an entry's similarity, which runs up to 1.
	// preferredBonus makes a sign of the channel's own language about twice as likely as one of another.
	preferredBonus = 0.04
	// taughtBonus lets a broadcaster give another gloss to a sign that the pack knows.
	taughtBonus = preferredBonus + 0.05
	// taughtTrust undoes the calibration's caution towards strangers, since a station teaches its own signers' signs.
	taughtTrust = 0.15
	// sameSign is the similarity from which an entry of the pack is no rival to a taught one, but the same sign.
	sameSign = 0.8
	// A correction overrules a taught sign only in signing that is about as like the correction.
	overruleSlack = 0.05
	// nearestEntries are those from which a stretch's choices come.
	nearestEntries = 24
	maxChoices     = 8
)

// index is the entries that one channel compares with.
type index struct {
	// signs come first, and the letters after them.
	entries []entry
	signs   int
	bonus   []float32
	// rarity repeats the entries', where the innermost loop can read it quickly.
	rarity []float32
	// examples counts the entries of each sign.
	examples map[string]int
}

// newIndex leaves out the signs of other languages. The first language is preferred.
func newIndex(entries []entry, languages []string) *index {
	x := &index{examples: map[string]int{}}
	var letters []entry
	for _, each := range entries {
		rank := slices.Index(languages, each.language)
		var bonus float32
		switch {
		case len(each.keywords) == 0:
			letters = append(letters, each)
			continue
		case rank < 0:
			continue
		case each.taught:
			bonus = taughtBonus
		case rank == 0:
			bonus = preferredBonus
		}
		x.entries = append(x.entries, each)
		x.bonus = append(x.bonus, bonus)
		x.rarity = append(x.rarity, each.rarity)
		x.examples[each.sign]++
	}
	x.signs = len(x.entries)
	x.entries = append(x.entries, letters...)
	return x
}

// products multiplies a vector with every entry. A stretch's products are the sums of its steps'.
func (x *index) products(vector []float32) []float32 {
	products := make([]float32, len(x.entries))
	for i := range x.entries {
		products[i] = Dot(vector, x.entries[i].embedding)
	}
	return products
}

// A match is an entry beside a stretch.
type match struct {
	*entry
	// score is the similarity with the entry's bonus and rarity.
	similarity, score float32
}

// nearest gives the entries with the highest scores, best first, for a stretch whose embedding has some length.
// rarityWeight says how much an entry's rarity counts.
func (x *index) nearest(products []float32, length, rarityWeight float32) []match {
	found := make([]match, 0, nearestEntries+1)
	least := float32(math.Inf(-1))
	scale := 1 / length
	for i, product := range products[:x.signs] {
		score := product*scale + x.bonus[i] - rarityWeight*x.rarity[i]
		if score <= least {
			continue
		}
		at := len(found)
		for at > 0 && found[at-1].score < score {
			at--
		}
		found = slices.Insert(found, at, match{&x.entries[i], product * scale, score})
		if len(found) >= nearestEntries {
			found = found[:nearestEntries]
			least = found[nearestEntries-1].score
		}
	}
	return found
}

// nearestLetter is the similarity of the fingerspelled letter that is most like a stretch.
func (x *index) nearestLetter(products []float32, length float32) float32 {
	if x.signs == len(products) {
		return 0
	}
	return slices.Max(products[x.signs:]) / length
}

// bestOfEachSign keeps a sign's first match, unless a taught sign has taken its place.
func bestOfEachSign(matches []match) []match {
	kept := make([]match, 0, maxChoices)
	for _, next := range matches {
		sameAsKept := slices.ContainsFunc(kept, func(m match) bool { return m.sign == next.sign })
		if sameAsKept || slices.ContainsFunc(matches, next.replacedBy) {
			continue
		}
		kept = append(kept, next)
		if len(kept) == maxChoices {
			break
		}
	}
	return kept
}

// likeness is the similarity that a confidence rests on. It is higher for a taught sign.
func (m match) likeness() float64 {
	if m.taught {
		return float64(m.similarity + taughtTrust)
	}
	return float64(m.similarity)
}

// replacedBy has a taught sign take the place of the pack's, and an operator's latest correction that of any other.
func (m match) replacedBy(other match) bool {
	overrules := other.taught && !m.taught || other.correction > m.correction && other.sign != m.sign && other.similarity >= m.similarity-overruleSlack
	return overrules && Dot(m.embedding, other.embedding) >= sameSign
}
