// Package script follows a bulletin through the text that it is expected to say.
//
// sentences.go cuts a text into sentences, and script.go indexes their words. follower.go finds the sentence that some
// signing is, and keeps the place that the bulletin has reached. A script only chooses among what was seen: only a sign
// that the recogniser already ranks near the top gains from it, and it takes two such words to find a sentence.
package script
