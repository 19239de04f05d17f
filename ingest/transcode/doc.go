// Package transcode has ffmpeg make H.264 and Opus that a browser can play, and AAC for the outputs.
//
// [Video] (video.go) and [Sound] (sound.go, matroska.go) take a feed's frames, and [Run] (ffmpeg.go) reads a file.
// Pictures come back in FLV (flv.go) and sound in Ogg (ogg.go), which both give each frame's time. A file's own
// streams come back in MPEG-TS.
package transcode
