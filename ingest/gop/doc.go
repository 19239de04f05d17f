// Package gop keeps a channel's group of pictures: the last keyframe and the frames since, from which a
// newcomer can start decoding at once.
package gop
