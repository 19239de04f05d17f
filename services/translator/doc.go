// Package translator is the service that turns a channel's poses, spellings and scenes into sentences.
//
// translator.go feeds the core, and writer.go composes and stores sentences apart from it, so that poses never wait for
// the language model. resume.go goes on from the owner before, and operator.go follows the operator's settings.
// picks.go answers requests to mend a sentence, lessons.go takes up the dictionary and the script, and corrections.go
// teaches what the operator corrects. service.go says how it starts on a channel.
package translator
