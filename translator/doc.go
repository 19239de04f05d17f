// Package translator turns poses, spellings and scene words into sentences. It knows nothing of NATS or of the
// clock: each call takes one message and returns what that message completes.
//
// A [Translator] (translator.go) gives drafts. Poses decide where each ends (pauses.go), and whether it asks
// (brows.go). The spotter's stretches and fsdetect's spellings (letters.go) gather in
// timeline.go. search.go makes one lattice of them, with the context's help (signs.go), and items.go gives each word
// on its best path a probability. digits.go joins number signs to a spelling, and scripted.go sets a final
// sentence against the script.
//
// Only the context depends on how the messages interleave. A [Writer] (writer.go)
// then has a language model weigh and compose each final draft (drafts.go), with the context that story.go says
// still holds. It composes a sentence again when an operator picks a word (picks.go).
// Both can go on from where another replica's left off (resume.go, joining.go).
//
// The subpackages are sign (the sign spotter), dictionary (taught signs), spelled (from letters to words), script, corrected and
// learn (examples from corrections and from subtitles), english
// (composing), scene (the picture's words), and lattice and llama, which those use.
package translator
