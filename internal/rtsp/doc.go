// Package rtsp is the only package that uses gortsplib.
//
// [Pull] reads the video of a feed (pull.go), whose packets depacketize.go joins into frames.
// [ServeLoop] serves a file as a feed (loop.go).
package rtsp
