// Package captioner decides what viewers get of what was read, and lays it out as cues that can be read.
//
// Everything read goes into a [Gate] (gate.go), and only what its [Policy] and the operator's commands (commands.go)
// allow comes out. It keeps an entry for each sentence (entry.go, wording.go), queues the lesser readings (readings.go),
// and airs (airing.go) the cues of a layout (layout.go), which breaks lines by lines.go, times a live screen by
// screen.go and keeps to the caption rules in rules.go. A [Monitor] (monitor.go) gives the notice that viewers see
// when the feed or the captions are down or degraded. A gate can be saved and restored in another process (state.go),
// and check.go keeps out the sentences that it could not use. All are pure: time is passed in.
package captioner
