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

	showConfidence = 0.5
	sureConfidence = 0.75

	// These marks are part of the text, because WebVTT and SRT carry nothing else to every player.
	fragmentMark  = "…"
	headshakeMark = "(?)"
)
