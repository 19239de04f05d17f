// Package sign spots a dictionary's signs in a stream of poses.
//
// The encoder (encoder.go) gives a vector for each step of the stream (steps.go), and the embedding of any stretch
// is the sum of its vectors. Every stretch is compared with the entries (entries.go) of the pack's dictionary and
// of the broadcaster's (taught.go). The best stretches that do not overlap (bout.go) become signs (spotter.go),
// each with a confidence (confidence.go) and a mark if the head shook meanwhile (headshake.go).
package sign
