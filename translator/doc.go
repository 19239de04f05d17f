// Package translator turns poses and spellings into sentences. It knows nothing of NATS or of the clock:
// each call takes one message and returns what that message completes.
//
// Poses alone decide where a sentence ends (pauses.go), and readings alone decide its words (runs.go,
// resolver.go), so the final sentences are the same however the two streams interleave. translator.go joins them.
//
// The resolver weighs what was read (evidence.go) against what is likely to be meant: the shared word
// lists (lexicon.go), the channel's glossary (glossary.go), and the scene and recent words (context.go).
package translator
