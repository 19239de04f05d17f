// Package cea608 turns live captions into the byte pairs of CEA-608, which travel with the frames of a video.
//
// Captions roll up in three rows, because a cue's two lines of 37 characters can need three rows of 32. The format
// carries 60 characters a second. A cue's first letters go within three pairs of its time, and the rest follow at
// that rate. Commands are sent once, as the repeats that guarded them in analogue television would only make words late.
package cea608

import (
	"slices"
	"strings"
	"time"

	"signwire/captioner/internal/line21"
	"signwire/captioner/subtitle"
)

const (
	// pairInterval is a frame of NTSC. The format keeps that rate at every frame rate.
	pairInterval = 1001 * time.Second / 30000
	// maxPairs is the most that one frame carries, whatever the gap before it. A/53 has room for 31, of both fields.
	maxPairs   = 15
	windowRows = 3
	// A decoder that tunes in shows nothing until it is told the mode, so that is repeated after this many pairs.
	modeInterval = 30
)

// Pair is the two bytes that one field carries, each with odd parity.
type Pair = line21.Pair

// Padding is sent when there is nothing to say.
var Padding = line21.Padding

// Encoder keeps a decoder's screen in step with the cues. It begins by erasing whatever an earlier sender left there.
// The zero value is ready to use.
type Encoder struct {
	// SecondField sends CC3 in place of CC1, for a video whose first field carries captions already.
	SecondField bool

	begun bool
	// When the next pair is due.
	due   time.Duration
	queue []Pair
	// The last pair that was not padding.
	last Pair
	// How many pairs have gone since the mode was sent.
	sinceMode int
	// The rows that were sent since the screen was erased, as far as they have got. The cursor is in the last.
	typed []row
}

// row is one row of a cue.
type row struct {
	cue   string
	place int
	text  string
	// When the cue leaves the screen, unless it is withdrawn.
	end time.Duration
}

func (r row) is(other row) bool { return r.cue == other.cue && r.place == other.place }

// Pairs returns what the frame at a media time carries, given its cues from a [subtitle.Screen]. It must be called
// for every frame, in the order in which they are shown.
func (e *Encoder) Pairs(now time.Duration, shown []subtitle.Cue) []Pair {
	if !e.begun || e.due > now+maxPairs*pairInterval {
		e.begun, e.due = true, now
		e.queue = append(e.erase(), e.mode()...)
	}
	e.due = max(e.due, now-(maxPairs-1)*pairInterval)
	wanted := rowsOf(shown)
	var pairs []Pair
	for ; e.due <= now; e.due += pairInterval {
		if len(e.queue) == 0 {
			e.queue = e.step(now, wanted)
		}
		next := e.queue[0]
		if next != Padding {
			e.last = next
		}
		e.queue = e.queue[1:]
		e.sinceMode++
		pairs = append(pairs, next)
	}
	return pairs
}

func rowsOf(cues []subtitle.Cue) []row {
	var rows []row
	for _, cue := range cues {
		text := subtitle.Fit(strings.Join(cue.Lines(), " "), line21.Has)
		for place, part := range subtitle.Flow(text, line21.Columns) {
			rows = append(rows, row{cue: cue.ID, place: place, text: part, end: cue.End})
		}
	}
	return rows
}

// step returns the next few pairs that bring the screen nearer to the rows that are wanted.
func (e *Encoder) step(now time.Duration, wanted []row) []Pair {
	// A cue that has run out is left to roll off, since a row cannot be erased alone. One that was withdrawn is not.
	ranOut := func(old row) bool { return old.end <= now && !slices.ContainsFunc(wanted, old.is) }
	for len(e.typed) > windowRows && ranOut(e.typed[0]) {
		e.typed = e.typed[1:]
	}
	matched := 0
	for i, old := range e.typed {
		if ranOut(old) {
			continue
		}
		if matched == len(wanted) || !old.is(wanted[matched]) {
			return e.restart(wanted)
		}
		next := wanted[matched]
		e.typed[i].end = next.end
		switch {
		case old.text == next.text:
			matched++
		case i < len(e.typed)-1:
			return e.restart(wanted)
		case strings.HasPrefix(next.text, old.text):
			return e.extend(next.text)
		default:
			e.typed[i].text = ""
			return []Pair{line21.Address(0, 0), e.command(line21.DeleteToRowEnd)}
		}
	}
	onlyNotice := len(wanted) == 0 || wanted[0].cue == ""
	switch {
	case matched == 0 && len(e.typed) > 0 && onlyNotice:
		return e.erase()
	case matched < len(wanted):
		return e.beginRow(wanted[matched])
	case len(e.typed) == 0 && e.sinceMode >= modeInterval:
		return e.mode()
	}
	return []Pair{Padding}
}

// restart erases the screen. Of the cues before the last, it will type again only what the window can hold.
func (e *Encoder) restart(wanted []row) []Pair {
	pairs := e.erase()
	if len(wanted) > windowRows {
		lastCue := len(wanted) - 1 - wanted[len(wanted)-1].place
		e.typed = slices.Clone(wanted[:min(lastCue, len(wanted)-windowRows)])
	}
	return pairs
}

func (e *Encoder) erase() []Pair {
	e.typed = nil
	return []Pair{e.command(line21.EraseDisplayed)}
}

// mode also moves the cursor to the start of the bottom row.
func (e *Encoder) mode() []Pair {
	e.sinceMode = 0
	return []Pair{e.command(line21.RollUpThree), line21.Address(0, 0)}
}

// beginRow sends a row's first letters with its carriage return, so that two returns never meet and pass for one.
func (e *Encoder) beginRow(next row) []Pair {
	var pairs []Pair
	if e.sinceMode > 2*modeInterval {
		e.sinceMode = 0
		pairs = append(pairs, e.command(line21.RollUpThree))
	}
	pairs = append(pairs, e.command(line21.CarriageReturn))
	e.typed = append(e.typed, row{cue: next.cue, place: next.place, end: next.end})
	return append(pairs, e.extend(next.text)...)
}

// extend types the next letters of the bottom row.
func (e *Encoder) extend(text string) []Pair {
	bottom := &e.typed[len(e.typed)-1]
	pairs, length := line21.Spell(text[len(bottom.text):], e.last)
	bottom.text = text[:len(bottom.text)+length]
	return pairs
}

func (e *Encoder) command(code byte) Pair { return line21.Command(code, e.SecondField) }
