package tracker

import (
	"image"
	"math"
	"time"
)

const (
	// lookInterval is four frames, in which even a slow hand moves by a few cells.
	lookInterval = 150 * time.Millisecond
	// proofAge is how long hands that have been seen to move need no new proof. Looking for one costs as much as a
	// run of the hand model.
	proofAge = 700 * time.Millisecond

	// A cell has changed if it differs by more than noise and a slightly wrong fit can explain: by leastChange or
	// noiseFactor times the median difference, and by the slope of brightness over fitError cells on top.
	leastChange = 8
	noiseFactor = 5
	fitError    = 0.5
	// movedShare is the share of a hand's cells that change when it moves. Training photos and frames that were zoomed,
	// panned, shaken or faded reached 0.11, and 60 training clips of signs reached 0.35 or more.
	movedShare = 0.18

	// A signer is too dim to read under dimContrast, and stays so until clearContrast, so that a word is not read in parts.
	// The darkened test bulletin is misread at 15 and 28 levels of brightness, and those training clips have 114 or more.
	dimContrast   = 36
	clearContrast = 42
)

// legibility judges from the pixels whether a person's hand points can be believed. The hand model is no judge of that:
// it finds ever new shapes in a photo that is zoomed, and wrong ones with full confidence in the dark.
type legibility struct {
	// dim is true while the person's part of the picture has too little contrast.
	dim bool
	// Until liveUntil, the hands are known to move by themselves and not only with the picture.
	liveUntil time.Duration
	// One change can be the next slide of a show. A second one before expectUntil is movement.
	expectUntil time.Duration

	lookedAt time.Duration
	grid     grid
	before   patch
}

// observe takes each frame of a person. Hands that are not followed are nil.
func (l *legibility) observe(picture *image.YCbCr, now time.Duration, of *body, hands [2]*hand) {
	seenBefore := l.before.cells != nil
	if seenBefore && now-l.lookedAt < lookInterval {
		return
	}
	proven := l.liveUntil-now > maxHold-proofAge
	if seenBefore && !proven && hands != [2]*hand{} && l.handsMoved(l.grid.sample(picture), hands) {
		l.liveUntil = l.expectUntil
		l.expectUntil = now + maxHold
	}
	l.lookedAt, l.grid = now, gridAround(of)
	l.before = l.grid.sample(picture)
	contrast := l.before.contrast()
	l.dim = contrast < dimContrast || l.dim && contrast < clearContrast
}

// handsMoved reports whether either hand has changed since the last look in a way that no move of the camera explains.
func (l *legibility) handsMoved(now patch, hands [2]*hand) bool {
	move := fitCameraMove(l.before, now)
	differences, slopes := make([]float64, len(now.cells)), make([]float64, len(now.cells))
	for at := range now.cells {
		difference, slope, _ := move.compare(l.before, now, at)
		differences[at], slopes[at] = math.Abs(difference), slope.length()
	}
	known := sortedNumbers(differences)
	if len(known) == 0 {
		return false
	}
	noise := max(leastChange, noiseFactor*known[len(known)/2])
	for _, found := range hands {
		if found == nil {
			continue
		}
		outline := found.outline()
		var cells, changed float64
		for at, difference := range differences {
			if !outline.holds(l.grid.centre(at%patchSide, at/patchSide)) {
				continue
			}
			cells++
			if difference > noise+fitError*slopes[at] {
				changed++
			}
		}
		if changed > movedShare*cells {
			return true
		}
	}
	return false
}
