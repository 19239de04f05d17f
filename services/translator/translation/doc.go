// Package translation puts the translator together from its word lists and models, in the same way for a live
// channel and for a file. It holds the rule for what is missing: something that the user named stops the start,
// and a default model only takes its own ability with it. open.go opens the files that a channel names.
package translation
