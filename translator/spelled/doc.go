// Package spelled finds the word that a fingerspelling means, or that it means none.
//
// A [Resolver] (resolver.go) scores whole words against what the recogniser saw (evidence.go). Its candidates
// (candidates.go) come from the channel's glossary (glossary.go), the scene and recent words (context.go), and the
// word list (lexicon.go), which a trie makes quick to search (trie.go). They compete with the letters as they were
// read, with a word that no list has (lettermodel.go), and with there having been no spelling at all.
//
// shortforms.go expands initials and clipped words, letterbuilt.go knows the signs that are made of letters, and
// offensive.go keeps a misreading from becoming a swear word. [Runs] (runs.go) joins a slow speller's lone letters.
package spelled
