// Package hls is the output that serves a programme's picture and sound over HLS (RFC 8216), and it follows a station's
// own HLS so that subtitles can be cut to match.
//
// An [Output] (output.go) gathers frames and sound while there are requests. cutter.go cuts them by media time alone, so
// that every replica gives the same [Segment] (segment.go) under the same number. Segments are fragmented MP4
// (mp4.go), and always have sound, whose holes silence.go fills. playlist.go writes the playlists.
//
// A [Station] (station.go) reads a station's playlist, and timestamp.go the time at which each of its segments starts.
package hls
