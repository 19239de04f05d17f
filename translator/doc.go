// Package translator turns poses, spellings and scene words into sentences. It knows nothing of NATS or of the
// clock: each call takes one message and returns what that message completes.
//
// A [Translator] (translator.go) gives drafts. Poses decide where each ends (pauses.go). Its words are the
// spotter's signs (signs.go) and fsdetect's spellings (runs.go, resolver.go), which meet in timeline.go, and
// rivals.go chooses between two readings of one movement. Only the resolver's context depends on how the
// messages interleave. A [Writer] (writer.go) then has a language model compose each final draft (drafts.go), with the
// context that story.go says still holds. Both can go on from where another replica's left off (resume.go).
//
// The resolver weighs what was read (evidence.go) against what is likely to be meant: the shared word
// lists (lexicon.go), the channel's glossary (glossary.go), and the scene and recent words (context.go).
package translator
