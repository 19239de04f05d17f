// Package mpegts takes the picture, the sound and the subtitles out of an MPEG transport stream, however that has come.
//
// A [Reader] (reader.go) joins packets into frames. programme.go reads the tables that say what the stream holds, and
// multiplex.go chooses one of its programmes.
package mpegts
