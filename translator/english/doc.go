// Package english makes an English caption of the signs and spelled words that were read (input.go).
//
// The language model never writes freely, so every word but a few function words traces to something that was read.
// [Model.Compose] takes four steps:
//
//   - The model says how well each candidate fits its neighbours and the context (fit.go). That settles each word's
//     confidence, and which words are shown (evidence.go). Number signs are joined (numbers.go).
//   - Rules list the English sentences that those words can mean in Auslan's grammar (sentences.go, clauses.go,
//     verbs.go, predicates.go and nouns.go). Their word lists are in grammar.json (english.go, words.go).
//   - The model tests those for likely English, and a pack's LoRA helps to pick the wording (choose.go, prompt.go).
//   - If no sentence passes, the words are given as a fragment (drafts.go).
//
// Where all the words of a script's sentence were read, its wording is taken (scripted.go).
// A channel that allows guesses from video tokens takes guess.go in place of the second and third steps.
package english
