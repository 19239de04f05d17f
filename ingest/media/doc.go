// Package media holds what every kind of source has in common.
//
// A source delivers a [Frame] (frame.go) in whatever codec it has, timed by a [Counter] (counter.go). Ingest turns that
// into a [Picture] or a [Sound] (playable.go). h264.go says whether H.264 can pass untouched, aac.go reads ADTS, and
// treatment.go has the words in which operators are told.
package media
