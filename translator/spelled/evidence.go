package spelled

import (
	"math"
	"slices"

	pb "signwire/proto/signwire/v1"
)

// How often letters go wrong in ways that the lattice does not show: the signer's slips, and letters
// that the recogniser never saw. Estimates; TestFigures with -splits train shows what a change does.
const (
	wrongLetterRate   = 0.01
	extraLetterRate   = 0.01
	missingLetterRate = 0.02
	// Signers often make a double letter once, and a held letter is often read twice.
	missingDoubleRate = 0.15
	extraDoubleRate   = 0.02
	swappedRate       = 0.002
	// A word's prior pays for each of its letters, and so has the lattice. This refunds one of the two.
	letterChoices = 26
	// However likely a word is, it must resemble what was read: its misfit may not pass this much, plus so much a letter.
	misfitAllowed, misfitPerLetter = 5.0, 1.0
)

// evidence says how badly any key fits what was read. Costs are negative logs of likelihoods.
type evidence struct {
	slots                  []slot
	missing, missingDouble float32
	swapped                float32
	worstMisfit            float32
	// How sure the recogniser is of the whole reading, and how likely that is right once unseen errors count too.
	certainty, exact float64
}

// A slot holds the costs of finding each symbol, or nothing, at one place.
type slot struct {
	symbol [symbolCount]float32
	empty  float32
}

func costOf(probability float64) float32 { return float32(-math.Log(probability)) }

// probabilityOf trusts no number from the wire.
func probabilityOf(value float32) float64 {
	if value > 0 {
		return min(float64(value), 1)
	}
	return 0
}

// choices are one place's probabilities, with "nothing" last.
type choices [symbolCount + 1]float64

func newEvidence(spelling *pb.Spelling, key string) *evidence {
	places := placesOf(spelling.GetLattice(), key)
	bestPath, expectedErrors := 1.0, 0.0
	for i := range places {
		bestPath *= slices.Max(places[i][:])
		expectedErrors += 1 - slices.Max(places[i][:])
	}
	// A spelling's confidence is the share of its letters that are expected to be right.
	confidence := probabilityOf(spelling.GetConfidence())
	// Doubt that the lattice does not account for is spread over all the letters.
	doubt := max(1-confidence-expectedErrors/float64(len(key)), 0)
	read := &evidence{
		missing:       costOf(missingLetterRate + doubt/4),
		missingDouble: costOf(missingDoubleRate + doubt/4),
		swapped:       costOf(swappedRate),
		worstMisfit:   float32(misfitAllowed + misfitPerLetter*float64(len(key))),
		certainty:     min(confidence, bestPath),
		exact:         bestPath * math.Pow(max(1-doubt-missingLetterRate-wrongLetterRate-extraLetterRate, 0.1), float64(len(key))),
	}
	previous := -1
	for i := range places {
		place := &places[i]
		best := slices.Index(place[:], slices.Max(place[:]))
		empty := (place[symbolCount] + extraLetterRate + doubt/4) / letterChoices
		if best == previous {
			empty += extraDoubleRate
		}
		if best != symbolCount {
			previous = best
		}
		floor := (wrongLetterRate + doubt/2) / letterChoices
		top := max(slices.Max(place[:symbolCount])+floor, empty)
		s := slot{empty: costOf(empty / top)}
		for symbol := range s.symbol {
			s.symbol[symbol] = costOf((place[symbol] + floor) / top)
		}
		read.slots = append(read.slots, s)
	}
	return read
}

// placesOf unpacks a lattice. Without a usable one, the letters as read stand in for it.
func placesOf(lattice []*pb.LetterSlot, key string) []choices {
	var places []choices
	for _, letterSlot := range lattice[:min(len(lattice), 2*longestKey)] {
		var place choices
		for _, choice := range letterSlot.GetChoices() {
			symbol := symbolCount
			if letters := keyOf(choice.GetLetters()); letters != "" {
				symbol = symbolOf(letters[0])
			}
			place[symbol] = min(place[symbol]+probabilityOf(choice.GetProbability()), 1)
		}
		if slices.Max(place[:]) > 1e-3 {
			places = append(places, place)
		}
	}
	if len(places) > 0 {
		return places
	}
	places = make([]choices, len(key))
	for i := range places {
		places[i][symbolOf(key[i])] = 1
	}
	return places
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

// extend fills the row for a prefix from the rows of the shorter ones. It returns a floor for the misfit
// of all keys with that prefix, and the misfit of the prefix as a whole key.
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
	row[0] = above[0] + missing
	least = row[0]
	for i := range e.slots {
		s := &e.slots[i]
		cost := lesser(lesser(above[i]+s.symbol[symbol], above[i+1]+missing), row[i]+s.empty)
		if before >= 0 && i > 0 {
			cost = lesser(cost, t[(length-2)*width+i-1]+e.slots[i-1].symbol[symbol]+s.symbol[before]+e.swapped)
		}
		row[i+1], least = cost, lesser(least, cost)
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
