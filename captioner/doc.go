// Package captioner decides what viewers get of what was read, and lays it out as cues that can be read.
//
// Everything read, from a file or a live channel, goes into a [Gate] (gate.go), and only what its [Policy] and the
// operator's commands (commands.go, hold.go, editing.go, picks.go) allow comes out. It keeps an entry for each sentence
// (entry.go, wording.go) and decides its fate (fates.go). It queues signs, spellings and scene words (details.go), and
// finds the signing that gets no caption (omissions.go). It airs
// (airing.go) the cues of a layout (layout.go), which breaks lines by lines.go, times a live screen by screen.go and
// keeps to the caption rules in rules.go. A gate can be saved and restored in another process (state.go), and check.go
// keeps out the sentences that it could not use.
//
// On a live channel, what has passed goes to a [Programme] (programme.go), which hands it to each [Output] (output.go).
// The subpackages viewers, events, hls and broadcast are outputs. subtitle has the file formats, and cea608, teletext and band
// the captions that go with a picture. A [Monitor] (monitor.go) gives the
// notice that viewers see when the feed or the captions are down, and poses.go holds poses back with the picture.
//
// Nothing here reads a clock: time is passed in.
package captioner
