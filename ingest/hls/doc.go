// Package hls is the source that plays an HLS stream at its own speed.
//
// source.go chooses a variant and its sound. A follower (follow.go) loads the segments of each of those playlists
// (playlist.go) over HTTP (fetch.go), segment.go and fmp4.go unpack them, and pace.go gives out their frames in real time.
// gohlslib parses the playlists. Its client is not used, because that stops at a discontinuity or a late segment, and
// leaves out teletext and all sound but AAC.
package hls
