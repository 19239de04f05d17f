package learn

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	// A reading matches a name from this letter accuracy up, with at least minRight letters right.
	minAccuracy = 0.5
	minRight    = 3
	// Spellings within longestBreak of each other may be pieces of one word, and a word has at most maxPieces.
	longestBreak = 700 * time.Millisecond
	maxPieces    = 6
	// Nobody spells a letter in less than quickestLetter.
	quickestLetter = 100 * time.Millisecond
)

// SpelledName is a place where a name of the subtitles was spelled.
type SpelledName struct {
	Span
	Name
	// Read is the letters as the recogniser gave them.
	Read string

	accuracy float64
	right    int
}

// matchNames gives each spelling to at most one name, the best matches first.
func matchNames(names []Name, read []spelling) []SpelledName {
	var found []SpelledName
	for _, run := range runsOf(read) {
		for _, name := range names {
			if match, matches := matchName(name, run); matches {
				found = append(found, match)
			}
		}
	}
	return bestMatches(found)
}

func bestMatches(found []SpelledName) (kept []SpelledName) {
	slices.SortStableFunc(found, func(a, b SpelledName) int {
		return cmp.Or(cmp.Compare(b.accuracy, a.accuracy), cmp.Compare(b.right, a.right))
	})
	for _, match := range found {
		if !slices.ContainsFunc(kept, func(other SpelledName) bool { return match.overlaps(other.Span) }) {
			kept = append(kept, match)
		}
	}
	slices.SortFunc(kept, func(a, b SpelledName) int { return cmp.Compare(a.Start, b.Start) })
	return kept
}

// runsOf gives each spelling, alone and joined to those that closely follow it.
func runsOf(read []spelling) (runs []spelling) {
	for at, run := range read {
		runs = append(runs, run)
		for _, next := range read[at+1 : min(at+maxPieces, len(read))] {
			if next.Start-run.End > longestBreak {
				break
			}
			run.End, run.letters = next.End, run.letters+next.letters
			runs = append(runs, run)
		}
	}
	return runs
}

func matchName(name Name, read spelling) (SpelledName, bool) {
	meant, seen := name.Letters, read.letters
	if 2*len(seen) < len(meant) || 2*len(seen) > 3*len(meant) || read.length() < time.Duration(len(meant))*quickestLetter {
		return SpelledName{}, false
	}
	edits := cheapestEdits(meant, seen)
	match := SpelledName{Span: read.Span, Name: name, Read: seen, right: strings.Count(edits, "=")}
	match.accuracy = 1 - float64(len(edits)-match.right)/float64(len(meant))
	// With two letters missing at an end, the name was shortened or its span was cut. Either way its letters would be wrong.
	cut := strings.HasPrefix(edits, "--") || strings.HasSuffix(edits, "--") ||
		len(meant)-len(seen) > 1 && (strings.HasPrefix(meant, seen) || strings.HasSuffix(meant, seen))
	return match, !cut && match.right >= minRight && match.accuracy >= minAccuracy && (!name.Initials || match.accuracy == 1)
}

// cheapestEdits says of each letter whether it was right (=), misread (x), dropped (-) or added (+).
func cheapestEdits(meant, seen string) string {
	type path struct {
		cost  int
		edits string
	}
	row := make([]path, len(seen)+1)
	for j := range row {
		row[j] = path{j, strings.Repeat("+", j)}
	}
	for i := range len(meant) {
		diagonal := row[0]
		row[0] = path{i + 1, diagonal.edits + "-"}
		for j := range len(seen) {
			best := path{diagonal.cost + 1, diagonal.edits + "x"}
			if meant[i] == seen[j] {
				best = path{diagonal.cost, diagonal.edits + "="}
			}
			if above := row[j+1]; above.cost+1 < best.cost {
				best = path{above.cost + 1, above.edits + "-"}
			}
			if left := row[j]; left.cost+1 < best.cost {
				best = path{left.cost + 1, left.edits + "+"}
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(seen)].edits
}
