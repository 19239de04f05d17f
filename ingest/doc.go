// Package ingest turns an RTSP feed or a video file into H.264 that a browser can play, on one unbroken media clock.
//
// [Run] (run.go) keeps a [Source] going for ever. feed.go is the RTSP source and file.go the looping file.
// h264.go decides whether video can pass untouched; the rest goes through ffmpeg (transcode.go, flv.go).
// [Clock] (clock.go) puts the frames on the channel's media time.
package ingest
