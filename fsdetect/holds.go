package fsdetect

import "slices"

const (
	// A hold is at least holdFrames in a row in which the hands never part enough to give a blank of heldBlank.
	holdFrames = 9
	heldBlank  = 0.3
)

// steadied gives all frames of a hold their mean. A held letter that looks a little like another
// is then one doubtful letter, and not the two by turns.
func steadied(span []frame) []frame {
	span = slices.Clone(span)
	for start := 0; start < len(span); {
		end := start
		for end < len(span) && span[end].letters[blank] < heldBlank {
			end++
		}
		if hold := span[start:end]; len(hold) >= holdFrames {
			mean := make([]float32, len(hold[0].letters))
			for i := range hold {
				for label, probability := range hold[i].letters {
					mean[label] += probability / float32(len(hold))
				}
				hold[i].letters = mean
			}
		}
		start = end + 1
	}
	return span
}
