// Package gop keeps a channel's groups of pictures, each a keyframe and the frames that follow it, so that a newcomer
// can start decoding at once. It keeps the last, and those before it that a delayed picture has yet to show.
package gop
