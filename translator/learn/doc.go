// Package learn finds where the words of subtitles are signed and spelled. `signwire learn` makes a dictionary of what
// it finds, and the trainer makes labels of it.
//
// A Video (video.go) is what the product read in some signing, beside its sentences (sentences.go). Align (align.go)
// first finds how far the signing is behind the subtitles (lag.go). That gives each sentence a window, in which its words
// may come in any order. It then looks in the windows for three things:
//
//   - the sentence's names (names.go), among the letters that were read (spelling.go)
//   - signs that the dictionary has for the sentence's words (known.go)
//   - a movement that a word's windows share, and that other signing lacks (discover.go, footage.go, chance.go), unless
//     another word explains it as well (rivals.go)
//
// A wrong example puts a word in a signer's mouth every time that they make the sign, so in doubt nothing is found.
package learn
