// Package translator turns poses, spellings and scene words into sentences. It knows nothing of NATS or of the
// clock: each call takes one message and returns what that message completes.
//
// A [Translator] (translator.go) gives drafts. Poses decide where each ends (pauses.go), and whether it asks
// (brows.go). The spotter's stretches and fsdetect's spellings (runs.go, resolver.go, letters.go) gather in
// timeline.go. search.go makes one lattice of them, with the context's help (signs.go), and items.go gives each word
// on its best path a probability. Only the context depends on how the messages interleave. A [Writer] (writer.go)
// then has a language model weigh and compose each final draft (drafts.go), with the context that story.go says
// still holds. Both can go on from where another replica's left off (resume.go).
//
// The resolver weighs what was read (evidence.go) against what is likely to be meant: the shared word
// lists (lexicon.go), the channel's glossary (glossary.go), and the scene and recent words (context.go).
package translator
