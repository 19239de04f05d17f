// Package captioner lays sentences out as cues that can be read, and serves them with the picture.
//
// Sentences go in and cues come out of a [Layout] (layout.go), which breaks lines by lines.go and keeps to
// the caption rules in rules.go. It is pure: time is passed in.
package captioner
