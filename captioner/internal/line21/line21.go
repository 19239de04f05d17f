// Package line21 has the characters and commands of CEA-608, which live captions and SCC files share.
package line21

import (
	"math/bits"
	"slices"
	"unicode/utf8"
)

// Columns is the length of a row.
const Columns = 32

// Pair is the two bytes that one field of a frame carries, each with odd parity.
type Pair [2]byte

func pair(first, second byte) Pair {
	odd := func(b byte) byte { return b | byte(1-bits.OnesCount8(b)%2)<<7 }
	return Pair{odd(first), odd(second)}
}

// Padding is sent when there is nothing to say.
var Padding = pair(0, 0)

// IsControl reports whether a pair is anything but basic characters or padding. A decoder takes a control pair that
// follows its like for a repeat, and ignores it.
func (p Pair) IsControl() bool { return p[0]&0x70 == 0x10 }

// The second bytes of the commands.
const (
	ResumeLoading  = 0x20
	alarmOff       = 0x22 // Decoders ignore it, so it can part two special characters that are alike.
	DeleteToRowEnd = 0x24
	RollUpThree    = 0x26
	EraseDisplayed = 0x2c
	CarriageReturn = 0x2d
	EraseLoaded    = 0x2e
	EndOfCaption   = 0x2f
)

// Command is for the first caption channel of a field: CC1, or CC3 in the second.
func Command(code byte, secondField bool) Pair {
	if secondField {
		return pair(0x15, code)
	}
	return pair(0x14, code)
}

// Address moves the cursor to a row, counted from 0 at the bottom to 3, and a column that is a multiple of 4.
func Address(row, column int) Pair {
	return pair(0x14-byte(row/2), 0x70-byte(row%2)*0x20+byte(column/2))
}

// Tab moves the cursor right by 1 to 3 columns.
func Tab(columns int) Pair { return pair(0x17, 0x20+byte(columns)) }

// The character sets, in the order of their codes. A zero stands where there is no character, or decoders differ.
var (
	basic    = []rune(` !"#$%&'()á+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[é]íóúabcdefghijklmnopqrstuvwxyzç÷Ññ`)
	special  = []rune("®°½¿™¢£♪à\x00èâêîôû")
	extended = []rune("ÁÉÓÚÜü\x00¡*\x00\x00©℠\x00“”ÀÂÇÈÊËëÎÏïÔÙùÛ«»" + "ÃãÍÌìÒòÕõ{}\\^_|~ÄäÖöß¥¤\x00ÅåØø")
)

// standIns has a basic character for each extended one. It is sent first, for decoders that lack the extended sets,
// and the others write over it.
const standIns = `AEOUUu !+  cs ""AACEEEeIIiOUuU""` + `AaIIiOoOo()/'-/-AaOosY$ AaOo`

// Has reports whether CEA-608 can show a character.
func Has(r rune) bool {
	return r != 0 && (slices.Contains(basic, r) || slices.Contains(special, r) || slices.Contains(extended, r))
}

// Spell gives the pairs for the next one or two characters of a text, all of which must pass [Has], and their bytes
// in the text. previous is the last pair that was sent, other than padding.
func Spell(text string, previous Pair) (pairs []Pair, length int) {
	var codes []byte
	for _, r := range text {
		i := slices.Index(basic, r)
		if i < 0 || len(codes) == 2 {
			break
		}
		codes = append(codes, 0x20+byte(i))
		length += utf8.RuneLen(r)
	}
	if length > 0 {
		codes = append(codes, 0)
		return []Pair{pair(codes[0], codes[1])}, length
	}
	r, length := utf8.DecodeRuneInString(text)
	if i := slices.Index(extended, r); i >= 0 {
		return []Pair{pair(standIns[i], 0), pair(0x12+byte(i/32), 0x20+byte(i%32))}, length
	}
	code := pair(0x11, 0x30+byte(slices.Index(special, r)))
	if code == previous {
		return []Pair{Command(alarmOff, false), code}, length
	}
	return []Pair{code}, length
}
