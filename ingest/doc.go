// Package ingest turns an RTSP feed, a video file or a webcam into H.264 and Opus that a browser can play, on one
// unbroken media clock.
//
// [Run] (run.go) keeps a [Source] going for ever, and [Probe] tries it once. feed.go is the RTSP source, file.go the
// looping file and push.go the webcam. router.go and h264.go decide whether video can pass untouched; the rest goes
// through ffmpeg (transcode.go, flv.go), as does sound that is not Opus (sound.go, matroska.go, ogg.go). output.go
// keeps the sound beside its picture, and [Clock] (clock.go) puts both on the channel's media time.
// A [Standby] (standby.go) reads a feed beside its owner, ready to go on with the next frame.
package ingest
