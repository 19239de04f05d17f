// Package visible keeps characters that show nothing from reordering a text, or from standing for one.
package visible

import (
	"strings"
	"unicode"
)

// blankBraille is a symbol by its category, and has no dots.
const blankBraille = '\u2800'

// Text returns a text without bidirectional controls, or nothing if none of it would show. Joiners and variation
// selectors stay, since some scripts and emoji need them.
func Text(text string) string {
	if !strings.ContainsFunc(text, shows) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// shows is false for a mark, which needs a letter to stand on, and for the Hangul fillers, which count as letters.
func shows(r rune) bool {
	blank := r == blankBraille || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	return !blank && !unicode.In(r, unicode.Z, unicode.M, unicode.Cc, unicode.Cf)
}
