// Package rtsp is the source for rtsp:// and rtsps:// addresses, and the only package that uses gortsplib.
//
// [Open] (source.go) gives the source. pull.go reads its picture and sound, after sdp.go has mended its description,
// wherever redirect.go leads it. formats.go says how each codec that an SDP can offer lies in packets, and explain.go
// words the failures. [ServeLoop] serves a file as a feed (loop.go).
package rtsp
