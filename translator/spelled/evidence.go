package spelled

import (
	"math"

	pb "signwire/proto/signwire/v1"
)

const (
	// However likely a word is, it must resemble what was read: its misfit may not pass this much, plus so much a letter.
	misfitAllowed, misfitPerLetter = 5.0, 1.0
	impossible                     = 1e6
)

// evidence says how badly any key fits what was read. Costs are negative logs of likelihoods.
type evidence struct {
	slots []slot
	// pooled says that the slots are frames. A letter can then last for several, and a double letter needs a gap.
	pooled bool
	// A slot costs refund more when it goes on with the letter of the slot before.
	refund                          float32
	missing, missingDouble, swapped float32
	worstMisfit                     float32
	// sure is the share of the letters as read that the recogniser expects to be right.
	sure float64
	// certainty is how sure the recogniser is of all the letters as read.
	certainty float64
}

// A slot holds the costs of a symbol's start, or of nothing, at one place.
type slot struct {
	symbol [symbolCount]float32
	empty  float32
}

// choices are one place's probabilities, with "nothing" last.
type choices [symbolCount + 1]float64

func newEvidence(spelling *pb.Spelling, key string) *evidence {
	var read *evidence
	sure := probabilityOf(spelling.GetConfidence())
	// Careful spelling differs from its word mostly by the signer's own slips, which are rarer than misreadings.
	if len(spelling.GetFrames()) > 0 && sure < clearCertainty {
		read = evidenceOfFrames(spelling.GetFrames())
	} else {
		read = evidenceOfLattice(placesOf(spelling.GetLattice(), key), key, sure)
	}
	read.worstMisfit = float32(misfitAllowed + misfitPerLetter*float64(len(key)))
	read.sure = sure
	read.certainty = certaintyOf(spelling)
	return read
}

func costOf(probability float64) float32 { return float32(-math.Log(probability)) }

func likelihoodOf(cost float32) float64 { return math.Exp(-float64(cost)) }

// probabilityOf trusts no number from the wire.
func probabilityOf(value float32) float64 {
	if value > 0 {
		return min(float64(value), 1)
	}
	return 0
}

func choicesOf(letterSlot *pb.LetterSlot) (place choices) {
	for _, choice := range letterSlot.GetChoices() {
		symbol := symbolCount
		if letters := keyOf(choice.GetLetters()); letters != "" {
			symbol = symbolOf(letters[0])
		}
		place[symbol] = min(place[symbol]+probabilityOf(choice.GetProbability()), 1)
	}
	return place
}

// A table has a row for each length of a key's prefix, and a column for each number of slots used up.
type table []float32

func (e *evidence) newTable() table {
	t := make(table, (longestKey+1)*(len(e.slots)+1))
	for i := range e.slots {
		t[i+1] = t[i] + e.slots[i].empty
	}
	return t
}

// extend fills the row for a prefix from the rows of the shorter ones. It returns about the least misfit of all keys with
// that prefix, and the misfit of the prefix as a whole key.
func (e *evidence) extend(t table, prefix []byte) (least, whole float32) {
	width, length := len(e.slots)+1, len(prefix)
	row, above := t[length*width:][:width], t[(length-1)*width:][:width]
	symbol, before := symbolOf(prefix[length-1]), -1
	if length > 1 {
		before = symbolOf(prefix[length-2])
	}
	missing := e.missing
	if symbol == before {
		missing = e.missingDouble
	}
	needsGap := e.pooled && symbol == before
	row[0] = above[0] + missing
	least = row[0]
	// held is the cost of the paths on which the last slot holds the prefix's last symbol.
	held := float32(impossible)
	for i := range e.slots {
		s := &e.slots[i]
		start := above[i]
		if needsGap {
			start = impossible
			if i > 0 {
				start = above[i-1] + e.slots[i-1].empty
			}
		}
		held = lesser(start, held+e.refund) + s.symbol[symbol]
		cost := lesser(lesser(held, above[i+1]+missing), row[i]+s.empty)
		if !e.pooled && before >= 0 && i > 0 {
			cost = lesser(cost, t[(length-2)*width+i-1]+e.slots[i-1].symbol[symbol]+s.symbol[before]+e.swapped)
		}
		row[i+1] = cost
		least = lesser(least, cost)
	}
	return least, row[width-1]
}

// lesser is min without its care for NaN, which the search's inner loop cannot afford.
func lesser(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func (e *evidence) misfit(t table, key string) float32 {
	var whole float32
	chars := []byte(key)
	for length := range chars {
		_, whole = e.extend(t, chars[:length+1])
	}
	return whole
}

// anyLetters is the likelihood of what was read under letters that are drawn at random, each with the given chance.
func (e *evidence) anyLetters(chance float64) float64 {
	// holding has the paths whose last slot holds each symbol.
	var holding [symbolCount]float64
	total := 1.0
	stay := likelihoodOf(e.refund)
	for i := range e.slots {
		s := &e.slots[i]
		next := total * likelihoodOf(s.empty)
		for symbol, held := range holding {
			from := total
			if e.pooled {
				from -= held
			}
			holding[symbol] = (from*chance + held*stay) * likelihoodOf(s.symbol[symbol])
			next += holding[symbol]
		}
		total = next
	}
	return total
}
