package spelled

import (
	"slices"

	pb "signwire/proto/signwire/v1"
)

// How often letters go wrong in ways that a lattice does not show: the signer's slips, and letters that the recogniser
// never saw. These are estimates.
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
)

// evidenceOfLattice scores words against one place for each letter. It serves careful spelling, and a run of lone
// letters, which has no frames.
func evidenceOfLattice(places []choices, key string, sure float64) *evidence {
	expectedErrors := 0.0
	for i := range places {
		expectedErrors += 1 - slices.Max(places[i][:])
	}
	// A spelling's confidence is the share of its letters that are expected to be right. The doubt that the lattice does
	// not account for is spread over all the letters.
	doubt := max(1-sure-expectedErrors/float64(len(key)), 0)
	read := &evidence{
		missing:       costOf(missingLetterRate + doubt/4),
		missingDouble: costOf(missingDoubleRate + doubt/4),
		swapped:       costOf(swappedRate),
		refund:        impossible,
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
		next := slot{empty: costOf(empty)}
		for symbol := range next.symbol {
			next.symbol[symbol] = costOf(place[symbol] + floor)
		}
		next.lower(min(slices.Min(next.symbol[:]), next.empty))
		read.slots = append(read.slots, next)
	}
	return read
}

// placesOf unpacks a lattice. Without a usable one, the letters as read stand in for it.
func placesOf(lattice []*pb.LetterSlot, key string) []choices {
	var places []choices
	for _, letterSlot := range lattice[:min(len(lattice), 2*longestKey)] {
		if place := choicesOf(letterSlot); slices.Max(place[:]) > 1e-3 {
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

// plainLetter is about the most that the recogniser gives a letter, since it is trained to keep some doubt. A long name
// could never be clear if that doubt counted.
const plainLetter = 0.9

// certaintyOf is how sure the recogniser is of all of a spelling's letters.
func certaintyOf(spelling *pb.Spelling) float64 {
	bestPath := 1.0
	for _, place := range placesOf(spelling.GetLattice(), "") {
		bestPath *= min(slices.Max(place[:])/plainLetter, 1)
	}
	return min(bestPath, probabilityOf(spelling.GetConfidence()))
}
