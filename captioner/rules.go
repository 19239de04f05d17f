package captioner

import "time"

// The caption rules, after the BBC's and Ofcom's subtitle guidelines.
const (
	lineLength   = 37
	linesPerCue  = 2
	timePerWord  = time.Minute/180 + 1 // rounded up, to stay within 180 words a minute
	recordLinger = time.Second         // how long a recorded cue outlasts its signing
	liveLinger   = 1500 * time.Millisecond
	shortestGap  = time.Second
	// A cue that could only start this long after its signing ended is skipped, to catch up.
	longestLag = 4500 * time.Millisecond
	// A sentence this far behind the picture, as after an outage, goes into the record but not on screen.
	longestDelay = 10 * time.Second
	// A cue that follows another directly is sent this long before its frame, so that the screen does not blink.
	cueLead = 200 * time.Millisecond
	// With the gap that it closes, that is the most by which a cue comes before its picture.
	longestLead = shortestGap + cueLead

	// Signing that gives no caption for this long is pointed out, so that it is not taken for silence.
	longestUnread = 3 * time.Second
	// A rest this long ends a stretch of signing.
	longestRest = 1500 * time.Millisecond

	// These marks are part of the text, because WebVTT and SRT carry nothing else to every player.
	fragmentMark   = "…"
	headshakeMark  = "(?)"
	correctionMark = "--"
	// This fills the top line of a correction that another caption has come before, so that it is not taken to mend that one.
	earlierMark = correctionMark + " Earlier caption, corrected:"
)
