// Package captioner lays sentences out as cues that can be read, and says when viewers cannot rely on them.
//
// Sentences go in and cues come out of a [Layout] (layout.go), which breaks lines by lines.go, times a live
// screen by screen.go and keeps to the caption rules in rules.go. A [Monitor] (monitor.go) gives the notice that
// viewers see when the feed or the captions are down or degraded. Both are pure: time is passed in.
package captioner
