// Package score measures captions against subtitles: how many of the subtitles' content words aired, and how few others.
// `signwire score`, the figures and the trainer's report all use it, so they agree.
//
// score.go compares one video's cues with its subtitles, and tally.go holds the counts and their intervals.
// tokens.go cuts text into words, numbers.go joins number words, english.go finds the content words and their
// inflections, and match.go pairs the aired words with the subtitles'.
package score
