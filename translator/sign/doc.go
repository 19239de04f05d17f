// Package sign compares a stream of poses with a dictionary of signs. It decides nothing: it gives every stretch
// that could be a sign, with the signs that it is nearest to, and the translator searches among them.
//
// The encoder (encoder.go) gives a vector for each step of the stream (steps.go), and the embedding of any stretch
// is the sum of its vectors. The spotter (spotter.go) compares each stretch (stretches.go) with the entries of the
// pack's dictionary (entries.go, index.go) and of the broadcaster's (taught.go, embed.go), and watches for headshakes
// (headshake.go). confidence.go turns what the search found into probabilities.
package sign
